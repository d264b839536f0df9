"""Fixtures for built sites, and a browser page that fails its test on any error."""

import pytest

from support.browser import TIMEOUT_SECONDS, launch_chromium
from support.sites import publish_site
from support.small_course import build_small_course, install_course


@pytest.fixture(scope="session")
def site(tmp_path_factory):
    """The small course's site."""
    directory = tmp_path_factory.mktemp("small")
    install_course(directory, build_small_course())
    with publish_site(directory / "course", cwd=directory) as site:
        yield site


@pytest.fixture(scope="session")
def whole_site(tmp_path_factory):
    """The real course's site."""
    with publish_site(tmp_path_factory.mktemp("pages") / "course") as site:
        yield site


@pytest.fixture(params=["http", "file"])
def base_url(request, site):
    """The site's root URL, on the server and in the file system."""
    return site.url if request.param == "http" else f"{site.directory.as_uri()}/"


# Session scope would stop other tests from starting Playwright while this instance runs.
@pytest.fixture(scope="module")
def browser():
    with launch_chromium() as browser:
        yield browser


@pytest.fixture
def page(browser, site):
    """A page that fails its test on a script error, a missing file or an external request."""
    errors = []

    def block_request(route):
        errors.append(f"external request: {route.request.url}")
        route.abort()

    def check_status(response):
        if response.status >= 400:
            errors.append(f"{response.status}: {response.url}")

    with browser.new_context() as context:
        context.set_default_timeout(TIMEOUT_SECONDS * 1000)
        context.route(lambda url: not url.startswith((site.url, "file:", "blob:")), block_request)
        context.on("response", check_status)
        context.on("weberror", lambda error: errors.append(str(error.error)))
        yield context.new_page()
    assert not errors
