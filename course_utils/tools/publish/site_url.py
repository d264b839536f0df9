"""Derive the site, Colab and Binder URLs from a GitHub repository, the only host Colab opens."""

import re
from dataclasses import dataclass
from urllib.parse import quote

DEFAULT_BRANCH = "gh-pages"
# The site's directory of files for Colab and Binder.
CLOUD_DIRECTORY = "cloud"

_REPOSITORY_URL = re.compile(
    r"(?:(?:https?://)?(?:www\.)?github\.com/|git@github\.com:)"
    r"(?P<owner>[a-z\d][a-z\d-]*)/(?P<name>\.?\w[\w.-]*?)(?:\.git)?"
    r"(?:/tree/(?P<branch>\w[\w.-]*))?/?",
    re.ASCII | re.IGNORECASE,
)


@dataclass(frozen=True)
class SiteRepository:
    """A repository ("OWNER/NAME"), the branch with the site at its root, and its Pages URL."""

    full_name: str
    branch: str
    site_url: str

    @classmethod
    def from_url(cls, url: str) -> "SiteRepository":
        """Parse a repository's web or clone URL."""
        if not (match := _REPOSITORY_URL.fullmatch(url.strip())):
            raise ValueError(
                f"--address {url!r} is not the URL of a GitHub repository, which Colab needs. "
                "Write https://github.com/NAME/REPOSITORY if the site is on its branch "
                f"{DEFAULT_BRANCH}. For another branch, add /tree/BRANCH, with no path after it."
            )
        host = f"{match['owner'].lower()}.github.io"
        path = "" if match["name"].lower() == host else f"{match['name']}/"
        full_name = f"{match['owner']}/{match['name']}"
        return cls(full_name, match["branch"] or DEFAULT_BRANCH, f"https://{host}/{path}")

    def build_launch_urls(self, page: str) -> dict[str, str]:
        """Return the URLs that open the notebook `page` in Colab and Binder, by button label."""
        notebook_path = quote(f"{CLOUD_DIRECTORY}/{page}")
        colab_url = f"https://colab.research.google.com/github/{self.full_name}/blob/{self.branch}"
        binder_url = f"https://mybinder.org/v2/gh/{self.full_name}/{self.branch}"
        # The path is quoted twice: Binder unquotes `urlpath`, and JupyterLab the path in it.
        lab_path = quote(f"lab/tree/{notebook_path}")
        return {
            "Open in Colab": f"{colab_url}/{notebook_path}",
            "Open in Binder": f"{binder_url}?urlpath={lab_path}",
        }
