"""The configuration in docs/hub.md, on a real hub with a dummy authenticator and spawner."""

import re
import secrets
import shutil
import socket
import sys

import pytest

from course_utils import paths
from course_utils.data.originals import ORIGINALS
from support.browser import (
    LAB_SETTINGS,
    launch_chromium,
    run_all_cells,
    run_command,
    wait_until_idle,
)
from support.lessons import read_notebook
from support.processes import ACTIVATED_PATH, start_server

pytestmark = [pytest.mark.heavy, pytest.mark.originals]

LESSON_BY_USER = {
    "learner1": "04_bank_random_forest.ipynb",
    "learner2": "07_regression_metrics.ipynb",
}


def find_free_url():
    with socket.create_server(("127.0.0.1", 0)) as server:
        return f"http://127.0.0.1:{server.getsockname()[1]}"


def write_config(directory, url, password):
    (documented_config,) = re.findall(
        r"```python\n(.*?)```", (paths.DOCS / "hub.md").read_text(), re.S
    )
    arguments = ["--allow-root", "--LabApp.expose_app_in_browser=True", *LAB_SETTINGS]
    test_settings = f"""
c.JupyterHub.authenticator_class = "dummy"
c.DummyAuthenticator.password = {password!r}
c.JupyterHub.spawner_class = "simple"
c.SimpleLocalProcessSpawner.home_dir_template = {str(directory / "{username}")!r}
c.Spawner.args += {arguments}
c.Spawner.http_timeout = 120
c.JupyterHub.port = {url.rpartition(":")[2]}
c.JupyterHub.hub_bind_url = {find_free_url()!r}
c.ConfigurableHTTPProxy.api_url = {find_free_url()!r}
"""
    config = documented_config.replace("/srv/course-data", str(directory / "data")) + test_settings
    (directory / "jupyterhub_config.py").write_text(config)


def sign_in(browser, url, user, password):
    page = browser.new_page()
    page.set_default_timeout(180_000)
    page.goto(url)
    page.fill("#username_input", user)
    page.fill("#password_input", password)
    page.click("#login_submit")
    page.wait_for_url(f"**/user/{user}/lab/tree/00_start_here.ipynb*")
    wait_until_idle(page)
    return page


def test_two_users_run_lesson_and_their_edits_persist(tmp_path):
    data = tmp_path / "data"
    data.mkdir()
    for original in ORIGINALS.values():
        shutil.copy(original.path, data)
    data.chmod(0o555)
    initial_mtime = data.stat().st_mtime_ns
    url, password = find_free_url(), secrets.token_hex(16)
    write_config(tmp_path, url, password)
    hub = [sys.executable, "-m", "jupyterhub", "-f", "jupyterhub_config.py"]

    with launch_chromium() as browser:
        with start_server(hub, tmp_path, "JupyterHub is now running", PATH=ACTIVATED_PATH):
            pages = {user: sign_in(browser, url, user, password) for user in LESSON_BY_USER}
            for user, page in pages.items():
                page.goto(f"{url}/user/{user}/lab/tree/{LESSON_BY_USER[user]}?reset")
                wait_until_idle(page)
                run_command(page, "notebook:insert-cell-below")
                run_command(page, "notebook:replace-selection", text=f"print('I am', {user!r})")
                run_all_cells(page)
                run_command(page, "docmanager:save")
                page.close()
        with start_server(hub, tmp_path, "JupyterHub is now running", PATH=ACTIVATED_PATH):
            sign_in(browser, url, "learner1", password).close()

    for user, lesson in LESSON_BY_USER.items():
        saved = read_notebook(tmp_path / user / "my-course" / lesson)
        counts = [cell.execution_count for cell in saved.cells if cell.cell_type == "code"]
        assert counts == list(range(1, len(counts) + 1))
        assert f"I am {user}" in str(saved) and "Practice data" not in str(saved)
        (other,) = set(LESSON_BY_USER) - {user}
        assert f"I am {user}" not in str(read_notebook(tmp_path / other / "my-course" / lesson))
    assert data.stat().st_mtime_ns == initial_mtime
