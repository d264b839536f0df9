"""Create and update a workspace, the learner's copy of the course, without overwriting work."""

import hashlib
from collections.abc import Iterator
from contextlib import suppress
from itertools import count
from pathlib import Path, PurePosixPath

from course_utils import paths
from course_utils.atomic_write import write_atomically
from course_utils.tools.learner_notebook import build_learner_notebook, serialize_cells
from course_utils.tools.lesson_selection import SELECTION_FILE, Selection, iter_course_files
from course_utils.tools.manifest import (
    DamagedManifestError,
    compute_checksum,
    read_manifest,
    write_manifest,
)

DEFAULT_WORKSPACE_NAME = "my-course"


def find_default_workspace() -> Path:
    """Return the workspace that contains or is in the working directory, or else the default."""
    working_directory = Path.cwd()
    child_directory = working_directory / DEFAULT_WORKSPACE_NAME
    for directory in [working_directory, *working_directory.parents, child_directory]:
        if (directory / paths.WORKSPACE_MANIFEST).is_file():
            return directory
    return paths.ROOT / DEFAULT_WORKSPACE_NAME if paths.IN_CHECKOUT else child_directory


def resolve_workspace(workspace: Path) -> Path:
    """Return the absolute path of `workspace`, which need not exist yet."""
    workspace = workspace.expanduser().resolve()
    if workspace.exists() and not workspace.is_dir():
        raise ValueError(f"{workspace} is a file. Name a directory for your copy of the course.")
    return workspace


def create_numbered_directory(parent: Path, pattern: str) -> tuple[int, Path]:
    """Create the first unused directory for a `pattern` such as "set_{}", safely in a race."""
    parent.mkdir(parents=True, exist_ok=True)
    for number in count(1):
        directory = parent / pattern.format(number)
        with suppress(FileExistsError):
            directory.mkdir()
            break
    return number, directory


def copy_course(workspace: Path, *, include_solutions: bool = False) -> None:
    """Add missing files to `workspace` and update the unmodified ones.

    The update of a file that the learner modified is written under an alternative name.
    """
    workspace = resolve_workspace(workspace)
    if workspace == paths.NOTEBOOKS:
        return
    # The checksums of the copied versions distinguish a learner's edit from a course update.
    manifest_path = workspace / paths.WORKSPACE_MANIFEST
    manifest = _load_copied_checksums(manifest_path)
    written_count, alternative_names = 0, []
    try:
        for name, content in _iter_learner_files():
            is_solution = name.startswith("solutions/")
            if is_solution and not (include_solutions or (workspace / name).exists()):
                continue
            checksums = _compute_checksums(name, content)
            checksum = checksums[0]
            target_name = next(
                candidate
                for candidate in _iter_target_names(name)
                if _is_replaceable(workspace / candidate, {manifest.get(candidate), checksum})
            )
            was_delivered = target_name != name and manifest.get(name) in checksums
            if not was_delivered and checksum not in _read_checksums(workspace / target_name):
                write_atomically(content, workspace / target_name)
                manifest[target_name] = checksum
                written_count += 1
                if target_name != name:
                    alternative_names.append(target_name)
            manifest[name] = checksum
    finally:
        write_manifest(manifest_path, manifest)
    _print_summary(workspace, written_count, alternative_names)


def _print_summary(workspace: Path, written_count: int, alternative_names: list[str]) -> None:
    count_note = f" (new or updated files: {written_count})" if written_count else ""
    print(f"Your course directory is {workspace}{count_note}.")
    if alternative_names:
        print("Files that you changed were kept. Their new versions are saved as:")
        print(*(f"  {name}" for name in alternative_names), sep="\n")


def _iter_learner_files() -> Iterator[tuple[str, bytes]]:
    """Yield the path in the workspace and the content of each selected file."""
    selection = Selection(paths.NOTEBOOKS)
    for path in iter_course_files(paths.NOTEBOOKS):
        name = path.relative_to(paths.NOTEBOOKS).as_posix()
        if name != SELECTION_FILE and selection.is_included(f"notebooks/{name}"):
            content = path.read_bytes()
            if path.suffix == ".ipynb":
                content = build_learner_notebook(content, name)
            yield name, selection.adapt_file(content, f"notebooks/{name}")


def _iter_target_names(name: str) -> Iterator[str]:
    path = PurePosixPath(name)
    yield name
    yield str(path.with_stem(f"{path.stem} (new version)"))
    for number in count(2):
        yield str(path.with_stem(f"{path.stem} (new version {number})"))


def _is_replaceable(path: Path, known_checksums: set[str | None]) -> bool:
    """Return whether `path` is absent or an unmodified copy, so that no work would be lost."""
    if path.is_symlink():
        return False
    return not path.exists() or not known_checksums.isdisjoint(_read_checksums(path))


def _read_checksums(path: Path) -> list[str]:
    return _compute_checksums(path.name, path.read_bytes()) if path.is_file() else []


def _compute_checksums(name: str, content: bytes) -> list[str]:
    """Return the checksum to store for `content`, and the one that earlier releases stored.

    JupyterLab rewrites a notebook that is only opened, so a notebook is identified by its cells.
    """
    significant_content = serialize_cells(content) if name.endswith(".ipynb") else content
    return [compute_checksum(significant_content), hashlib.sha256(content).hexdigest()]


def _load_copied_checksums(manifest_path: Path) -> dict[str, str]:
    try:
        manifest = read_manifest(manifest_path)
    except DamagedManifestError:
        return {}  # Every file that differs then counts as modified, so nothing is lost.
    return {name: checksums[0] for name, checksums in manifest.items() if checksums}
