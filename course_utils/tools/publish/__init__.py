"""Publish the stored notebooks as slides and a site."""

import sys
from importlib.util import find_spec
from pathlib import Path
from tempfile import TemporaryDirectory

from tqdm import tqdm

from course_utils import paths
from course_utils.tools.publish.content import SOURCE_DIRECTORIES, SiteContent
from course_utils.tools.publish.output_directory import update_output_directory
from course_utils.tools.publish.site_url import SiteRepository

__all__ = ["build_course"]

_BUILD_EXTRA_MODULES = [
    "myst_nb",
    "sphinx_book_theme",
    "sphinx_revealjs",
    "sphinx-mathjax-offline",
    "vl_convert",
]
_PROGRESS_FORMAT = "{desc:<7}{percentage:3.0f}%|{bar}| {elapsed}"


def build_course(
    output_directory: Path, *, include_solutions: bool = False, repository_url: str | None = None
) -> None:
    """Write the site, and a deck for each lesson, from the stored notebooks.

    No notebook is run and no network is needed.

    Parameters
    ----------
    output_directory : Path
        The directory to write to. An earlier build in it is replaced; other files are kept.
    include_solutions : bool, default False
        Whether to publish the solutions to the exercises.
    repository_url : str, optional
        The URL of the GitHub repository that will hold the site. Notebooks then open in Colab
        and Binder.

    Raises
    ------
    ValueError
        If the ``build`` extra is missing, a notebook is damaged, ``repository_url`` is not
        a repository URL, or the build would overwrite the user's files in ``output_directory``.

    Examples
    --------
    >>> build_course(Path("_build"))  # doctest: +SKIP
    """
    output_directory = output_directory.expanduser().resolve()
    _validate_output_directory(output_directory)
    repository = None if repository_url is None else SiteRepository.from_url(repository_url)
    if not all(find_spec(module) for module in _BUILD_EXTRA_MODULES):
        raise ValueError(
            "The slides and the site need the 'build' extra. In the course's checkout, run "
            '`python start.py build`, which installs it, or `pip install ".[build]"`.'
        )
    from course_utils.tools.publish.assets import write_assets
    from course_utils.tools.publish.cloud import write_cloud_files
    from course_utils.tools.publish.site import write_site
    from course_utils.tools.publish.slides import write_deck

    content = SiteContent(paths.ROOT, include_solutions=include_solutions, repository=repository)
    # Sphinx reads and then writes each page. The last step updates `output_directory`.
    step_count = len(content.deck_paths) + 2 * len(content.pages) + 1
    with (
        TemporaryDirectory() as temporary_directory,
        tqdm(desc="Slides", total=step_count, bar_format=_PROGRESS_FORMAT) as progress_bar,
    ):
        staging_directory = Path(temporary_directory, "staging")
        write_assets(staging_directory / "_static")
        for page in content.deck_paths:
            write_deck(content, page, staging_directory)
            progress_bar.update()
        progress_bar.set_description_str("Site")
        sphinx_warnings = write_site(
            content, staging_directory, Path(temporary_directory), progress_bar.update
        )
        if repository:
            write_cloud_files(content, repository, staging_directory)
        # Without this file, GitHub Pages hides the directories that start with an underscore.
        (staging_directory / ".nojekyll").touch()
        try:
            update_output_directory(output_directory, staging_directory)
        except OSError as error:
            raise ValueError(
                f"Cannot write to {output_directory}: {error}. Name another directory."
            ) from error
        progress_bar.set_description_str("Done")
        progress_bar.update()
    for warning in content.warnings + sphinx_warnings:
        print(warning, file=sys.stderr)
    index_path = output_directory / "index.html"
    print(f"Open {index_path} in a browser. It links to every lesson and its slides.")
    if repository:
        print(
            "Its Colab and Binder buttons work once this directory is the branch "
            f"{repository.branch} of the public repository {repository.full_name}, "
            f"and GitHub Pages serves it at {repository.site_url}"
        )


def _validate_output_directory(path: Path) -> None:
    if path.exists() and not path.is_dir():
        raise ValueError(f"{path} is a file. Name a directory to build into, such as _build.")
    source_directories = [paths.ROOT / name for name in SOURCE_DIRECTORIES]
    if path == paths.ROOT or any(map(path.is_relative_to, source_directories)):
        raise ValueError(
            f"{path} holds the course's sources. Name another directory, such as _build."
        )
