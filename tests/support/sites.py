"""Build a site, serve it as GitHub Pages does, and check its links."""

import os
import subprocess
import sys
from contextlib import contextmanager
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from threading import Thread
from types import SimpleNamespace
from urllib.parse import unquote, urljoin, urlsplit

from bs4 import BeautifulSoup


class QuietHandler(SimpleHTTPRequestHandler):
    def log_message(self, *_):
        pass


@contextmanager
def publish_site(output_directory, *options, cwd=None):
    """Run `course build` in `cwd` without data, and serve the site on loopback under a subpath."""
    command = [sys.executable, "-m", "course_utils", "build", output_directory, *options]
    env = {name: value for name, value in os.environ.items() if name != "TQDM_DISABLE"}
    env |= {"COURSE_DATA_DIR": str(output_directory.parent / "no data"), "COURSE_OFFLINE": "1"}
    process = subprocess.run(
        command, cwd=cwd, env=env, capture_output=True, text=True, errors="replace"
    )
    assert process.returncode == 0, process.stderr
    handler = partial(QuietHandler, directory=output_directory.parent)
    with ThreadingHTTPServer(("127.0.0.1", 0), handler) as server:
        Thread(target=server.serve_forever, daemon=True).start()
        url = f"http://127.0.0.1:{server.server_port}/{output_directory.name}/"
        yield SimpleNamespace(directory=output_directory, url=url, build_process=process)
        server.shutdown()


def parse_pages(site):
    """Return every page and deck, parsed, by its path in the site."""
    return {
        path.relative_to(site.directory).as_posix(): BeautifulSoup(path.read_bytes(), "html.parser")
        for path in site.directory.rglob("*.html")
        if "_static" not in path.parts
    }


def find_broken_links(site, pages):
    """Return (page, link) for each missing file or anchor, and each external resource."""
    anchors = {name: {tag["id"] for tag in soup(id=True)} for name, soup in pages.items()}
    for name, soup in pages.items():
        anchors[name] |= {f"/{number}" for number, _ in enumerate(soup(class_="slide"), 1)}
    broken_links = []
    for name, soup in pages.items():
        links = {tag["src"] for tag in soup(src=True)} | {
            tag["href"]
            for tag in soup(href=True)
            if not (tag.name == "a" and urlsplit(tag["href"]).scheme)
        }
        for link in (link for link in links if not link.startswith("data:")):
            url = urljoin(site.url + name, link)
            target = urlsplit(url.removeprefix(site.url))
            path, anchor = unquote(target.path), unquote(target.fragment)
            file_exists = url.startswith(site.url) and (site.directory / path).is_file()
            if not file_exists or (anchor and anchor not in anchors[path]):
                broken_links.append((name, link))
    return broken_links
