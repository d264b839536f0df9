"""Chromium and a private JupyterLab, for tests and benchmarks that work as a learner does.

with launch_chromium() as browser, serve_jupyterlab(directory) as lab:
    page = lab.open_notebook(browser, "lesson.ipynb")
    run_all_cells(page)
"""

import json
import os
import re
import secrets
import shutil
import socket
import subprocess
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any
from urllib.parse import urlsplit

import nbformat

TIMEOUT_SECONDS = 120  # Generous, because shared runners are slow

CHROMIUM_ARGUMENTS = [
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
    "--disable-quic",
]
LAB_SETTINGS = [
    "--LabApp.news_url=None",
    "--LabApp.check_for_updates_class=jupyterlab.NeverCheckForUpdate",
    "--LabApp.extension_manager=readonly",
]
NOTEBOOK = "window.jupyterapp?.shell.currentWidget"
KERNEL_IS_IDLE = f"{NOTEBOOK}?.sessionContext?.session?.kernel?.status === 'idle'"


@contextmanager
def launch_chromium() -> Iterator[Any]:
    """Yield a Playwright browser: the system's Chromium, or else Playwright's own."""
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(
            executable_path=shutil.which("chromium"), args=CHROMIUM_ARGUMENTS
        )
        try:
            yield browser
        finally:
            browser.close()


@dataclass
class Lab:
    url: str
    token: str

    def open_notebook(
        self, browser: Any, path: str, *, width: int = 1280, height: int = 800
    ) -> Any:
        """Open a notebook in a new page, and return the page once the kernel is ready."""
        page = browser.new_page(viewport={"width": width, "height": height})
        page.set_default_timeout(TIMEOUT_SECONDS * 1000)
        # A new workspace, so that the tabs of an earlier page are not restored.
        page.goto(f"{self.url}lab/workspaces/{secrets.token_hex(4)}/tree/{path}?token={self.token}")
        wait_until_idle(page)
        page.locator("#jupyterlab-splash").wait_for(state="detached")
        return page


@contextmanager
def serve_jupyterlab(directory: Path | str, *, env: dict[str, str] | None = None) -> Iterator[Lab]:
    """Serve `directory` on loopback with a token, isolated from the user's Jupyter settings."""
    with TemporaryDirectory(ignore_cleanup_errors=True) as temporary_directory:
        state_directory = Path(temporary_directory)
        token = secrets.token_hex(16)
        jupyter_directories = {
            name: str(state_directory / name)
            for name in [
                "JUPYTER_CONFIG_DIR",
                "JUPYTER_DATA_DIR",
                "JUPYTER_RUNTIME_DIR",
                "IPYTHONDIR",
            ]
        }
        settings = (
            state_directory / "JUPYTER_CONFIG_DIR/lab/user-settings/@jupyterlab/apputils-extension"
        )
        settings.mkdir(parents=True)
        (settings / "notification.jupyterlab-settings").write_text('{"fetchNews": "false"}')
        command = [sys.executable, "-m", "jupyterlab", "--no-browser", "--allow-root"]
        command += ["--ip=127.0.0.1", "--port=0", "--expose-app-in-browser", *LAB_SETTINGS]
        with (state_directory / "log").open("w") as log:
            server = subprocess.Popen(
                command,
                cwd=directory,
                env={**os.environ, **jupyter_directories, "JUPYTER_TOKEN": token, **(env or {})},
                stdout=log,
                stderr=subprocess.STDOUT,
            )
        try:
            yield Lab(_wait_for_url(server, state_directory), token)
        finally:
            server.terminate()
            server.wait(TIMEOUT_SECONDS)


def _wait_for_url(server: subprocess.Popen, state_directory: Path) -> str:
    deadline = time.monotonic() + TIMEOUT_SECONDS
    while server.poll() is None and time.monotonic() < deadline:
        log = (state_directory / "log").read_text()
        if "is running at" in log:
            (info,) = (state_directory / "JUPYTER_RUNTIME_DIR").glob("jpserver-*.json")
            url = json.loads(info.read_text())["url"]
            wait_until_listening(url)
            return url
        time.sleep(0.1)
    raise RuntimeError(f"JupyterLab did not start:\n{(state_directory / 'log').read_text()}")


def wait_until_listening(url: str) -> None:
    """JupyterLab prints its URL before it accepts connections, so poll the port."""
    deadline = time.monotonic() + TIMEOUT_SECONDS
    while time.monotonic() < deadline:
        with socket.socket() as probe:
            if probe.connect_ex(("127.0.0.1", urlsplit(url).port)) == 0:
                return
        time.sleep(0.1)
    raise RuntimeError(f"No server accepts connections at {url}.")


def write_notebook(path: Path, *sources: str) -> None:
    """Save a notebook with one code cell for each source."""
    notebook = nbformat.v4.new_notebook(cells=[nbformat.v4.new_code_cell(s) for s in sources])
    notebook.metadata.kernelspec = {"name": "python3", "display_name": "Python 3"}
    nbformat.write(notebook, path)


def wait_until_idle(page: Any) -> None:
    page.wait_for_function(KERNEL_IS_IDLE)


def run_command(page: Any, command: str, **arguments: object) -> None:
    """Run a JupyterLab command, as a menu does, and wait for it to finish."""
    page.evaluate(
        "async ([name, args]) => { await window.jupyterapp.commands.execute(name, args) }",
        [command, arguments],
    )


def run_all_cells(page: Any) -> None:
    run_command(page, "notebook:run-all-cells")
    wait_until_idle(page)


def locate_cell(page: Any, index: int) -> Any:
    """Scroll to a cell of the open notebook and return its locator."""
    page.evaluate(f"index => {NOTEBOOK}.content.scrollToItem(index)", index)
    return page.locator(f".jp-Notebook .jp-Cell[data-windowed-list-index='{index}']")


def move_each_slider(explorer: Any) -> None:
    """Press an arrow key on each slider of an explorer, and assert that its numbers change."""
    from playwright.sync_api import expect

    figure, sliders = explorer.locator("svg.marks"), explorer.get_by_role("slider")
    sliders.first.wait_for()
    for slider in sliders.all():
        previous_text = figure.text_content()
        slider.press("ArrowRight")
        expect(figure).not_to_have_text(previous_text, timeout=TIMEOUT_SECONDS * 1000)
        expect(figure).not_to_contain_text(re.compile("NaN|undefined|null"))
        expect(slider).to_be_focused()
        expect(slider).to_be_in_viewport(ratio=0.9)
