"""What `course build --address` adds for Colab and Binder."""

import re
import subprocess
from io import BytesIO
from urllib.parse import parse_qs, unquote, urlsplit
from zipfile import ZipFile

import nbformat
import pytest
from nbformat.v4 import new_code_cell

from course_utils import cloud, paths
from course_utils.explorers import display, explore_threshold
from course_utils.tools.cli import main
from course_utils.tools.lesson_selection import Selection, iter_course_files
from course_utils.tools.links import find_link_urls
from course_utils.tools.publish.site_url import SiteRepository
from course_utils.tools.publish.wheel import build_wheel
from support.lessons import read_notebook
from support.server import serve_files
from support.sites import parse_pages, publish_site
from support.small_course import (
    build_markdown_cell,
    build_question_file,
    build_small_course,
    install_course,
    write_files,
)

SITE_URL = "https://lecturer.github.io/Stats/"


@pytest.mark.parametrize(
    ("url", "full_name", "branch", "site_url"),
    [
        ("https://github.com/Lecturer/Stats", "Lecturer/Stats", "gh-pages", SITE_URL),
        (" github.com/Lecturer/Stats.git/ ", "Lecturer/Stats", "gh-pages", SITE_URL),
        ("git@github.com:Lecturer/Stats.git", "Lecturer/Stats", "gh-pages", SITE_URL),
        ("https://github.com/Lecturer/Stats/tree/v1.0/", "Lecturer/Stats", "v1.0", SITE_URL),
        ("github.com/a/A.github.io/tree/main", "a/A.github.io", "main", "https://a.github.io/"),
    ],
)
def test_repository_url_is_parsed(url, full_name, branch, site_url):
    assert SiteRepository.from_url(url) == SiteRepository(full_name, branch, site_url)


@pytest.mark.parametrize(
    "url",
    [
        "",
        SITE_URL,
        "https://github.com/lecturer",
        "https://gitlab.com/lecturer/stats",
        "https://github.com/lecturer/..",
        "https://github.com/lecturer/stats/tree/main/docs",
        "https://github.com/lecturer/stats/blob/main/README.md",
        'https://github.com/lecturer/stats"; echo',
    ],
)
def test_invalid_url_is_rejected_before_anything_is_written(url, tmp_path, capsys):
    assert main(["build", str(tmp_path / "site"), "--address", url]) == 1
    message = capsys.readouterr().err
    assert f"--address {url!r}" in message and "https://github.com/NAME/REPOSITORY" in message
    assert not (tmp_path / "site").exists()


def test_wheel_contains_the_course_data_but_no_originals():
    names = ZipFile(BytesIO(build_wheel(Selection(paths.NOTEBOOKS))[1])).namelist()
    packed_names = {name.partition("/content/data/")[2] for name in names} - {""}
    data_names = {path.relative_to(paths.DATA).as_posix() for path in iter_course_files(paths.DATA)}
    expected = {name for name in data_names if not name.startswith("raw/")} - {"README.md"}
    assert packed_names == expected


def test_explorer_html_escapes_labels(monkeypatch):
    monkeypatch.setattr(display, "vega_url", f"{SITE_URL}vega.js")
    explorer = explore_threshold()
    explorer.spec["description"] = "</script><!--"
    html = explorer._repr_mimebundle_()[0]["text/html"]
    assert html.count("</script>") == 1 and "<!--" not in html


def test_connect_preserves_existing_file_and_reports_missing_file(tmp_path, monkeypatch):
    monkeypatch.setattr(display, "vega_url", "")
    monkeypatch.chdir(write_files(tmp_path, {"edited.csv": "mine"}))
    with serve_files({"edited.csv": b"theirs", "new.csv": b"theirs"}) as server_url:
        cloud.connect(f"{server_url}/", files=["edited.csv", "new.csv"])
        for name in ["gone.csv", "cut/new.csv"]:
            with pytest.raises(FileNotFoundError, match=name):
                cloud.connect(f"{server_url}/", files=[name])
    texts = {path.name: path.read_text() for path in tmp_path.iterdir()}
    assert texts == {"edited.csv": "mine", "new.csv": "theirs"}


@pytest.fixture(scope="module")
def cloud_site(tmp_path_factory):
    directory = tmp_path_factory.mktemp("cloud")
    custom_lesson = [
        build_markdown_cell(
            "# 40 · Ours\n\nSee [recall](01_first.ipynb#Recall) and [below](#The-end)."
        ),
        new_code_cell("import helpers\nload_data('our data.csv'), load_data('marks.csv')"),
        build_markdown_cell("## The end"),
    ]
    extra_files = {
        "chosen_lessons.txt": "01, 15, 40, cases, project",
        "40_our café.ipynb": custom_lesson,
        "notes.md": "# Notes\n\n[Data](<our data.csv>) and [code](helpers.py)",
        "our data.csv": "a\n1\n",
        "helpers.py": "",
        "solutions/01_first.ipynb": [build_markdown_cell("# Solutions")],
        "../questions/02_left_out.py": build_question_file("02"),
        "../questions/40_our café.py": build_question_file("40"),
        "../data/marks.csv": "never linked",
    }
    install_course(directory, build_small_course() | extra_files)
    options = ["--address", "https://github.com/Lecturer/Stats/tree/site"]
    with publish_site(directory / "course", *options, cwd=directory) as site:
        site.pages = parse_pages(site)
        yield site


def find_launch_urls(soup):
    return {a.text: a["href"] for a in soup("a") if a.text in ("Open in Colab", "Open in Binder")}


@pytest.mark.heavy
def test_colab_and_binder_buttons_link_to_published_notebooks(cloud_site):
    downloads = cloud_site.directory / "_sources"
    notebooks = [path.relative_to(downloads) for path in downloads.rglob("*.ipynb")]
    assert len(notebooks) == 6
    for notebook in notebooks:
        urls = find_launch_urls(cloud_site.pages[notebook.with_suffix(".html").as_posix()])
        name = f"cloud/{notebook.as_posix()}"
        colab = f"https://colab.research.google.com/github/Lecturer/Stats/blob/site/{name}"
        assert unquote(urls["Open in Colab"]) == colab
        binder, _, query = urls["Open in Binder"].partition("?")
        assert binder == "https://mybinder.org/v2/gh/Lecturer/Stats/site"
        assert unquote(parse_qs(query)["urlpath"][0]) == f"lab/tree/{name}"
        assert (cloud_site.directory / name).is_file()
    wheel_path = (cloud_site.directory / ".binder/requirements.txt").read_text().strip()
    assert (cloud_site.directory / wheel_path).exists()


@pytest.mark.heavy
def test_binder_and_conda_use_the_pinned_python_version(cloud_site):
    version = (paths.ROOT / ".python-version").read_text().strip()
    assert (cloud_site.directory / ".binder/runtime.txt").read_text() == f"python-{version}\n"
    assert f"- python={version}\n" in (paths.ROOT / "environment.yml").read_text()


@pytest.mark.heavy
def test_build_without_url_has_no_cloud_files_or_buttons(site):
    assert not any(find_launch_urls(soup) for soup in parse_pages(site).values())
    assert not (site.directory / "cloud").exists() and not (site.directory / ".binder").exists()


@pytest.mark.heavy
def test_cloud_notebook_has_no_outputs_and_only_absolute_links(cloud_site):
    links = []
    for path in cloud_site.directory.glob("cloud/**/*.ipynb"):
        notebook = read_notebook(path)
        nbformat.validate(notebook)
        assert f"%pip install --quiet --requirement {SITE_URL}" in notebook.cells[0].source
        for cell in notebook.cells:
            assert not cell.get("outputs") and not cell.get("attachments")
            if cell.cell_type == "markdown":
                links += find_link_urls(cell.source)
                assert ("answer" in cell.metadata.get("tags", [])) == ("Show the" in cell.source)
    assert sum(link.startswith("data:image/png;base64,") for link in links) == 1
    for link in (link for link in links if not link.startswith("data:")):
        assert link.startswith(SITE_URL)
        target = urlsplit(link.removeprefix(SITE_URL))
        assert (cloud_site.directory / unquote(target.path)).is_file()
        assert not target.fragment or cloud_site.pages[unquote(target.path)].find(
            id=target.fragment
        )
    assert sum("#" in link for link in links) == 2


@pytest.mark.heavy
def test_only_linked_files_and_selected_questions_are_published(cloud_site):
    setup_code = (
        read_notebook(cloud_site.directory / "cloud/notebooks/40_our café.ipynb").cells[0].source
    )
    assert "helpers.py" in setup_code and "our data.csv" in setup_code
    assert "marks.csv" not in setup_code
    assert re.search("WARNING.*40_our.*notebooks/marks.csv", cloud_site.build_process.stderr)
    (wheel,) = cloud_site.directory.glob("cloud/*.whl")
    packed_names = [name for name in ZipFile(wheel).namelist() if "/content/" in name]
    assert [name.rpartition("/")[2] for name in packed_names] == ["40_our café.py", "sources.toml"]
    assert not [*cloud_site.directory.rglob("marks.csv"), *cloud_site.directory.rglob("solutions")]


@pytest.mark.heavy
def test_cloud_files_are_reproducible(cloud_site):
    """Otherwise each build would add a wheel to the site's git history."""

    def read_cloud_files():
        return {
            path: path.read_bytes()
            for path in cloud_site.directory.glob("cloud/**/*")
            if path.is_file()
        }

    files_before = read_cloud_files()
    subprocess.run(cloud_site.build_process.args, cwd=cloud_site.directory.parent, check=True)
    assert read_cloud_files() == files_before
