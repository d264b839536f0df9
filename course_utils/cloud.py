"""Set up a notebook on Colab or Binder, after its first cell has installed the package."""

from collections.abc import Sequence
from http.client import HTTPException
from pathlib import Path
from urllib.parse import quote, urljoin
from urllib.request import urlopen

from course_utils.atomic_write import write_atomically
from course_utils.data.originals import DEFAULT_TIMEOUT
from course_utils.explorers import display


def connect(site: str, *, folder: str = "", files: Sequence[str] = ()) -> None:
    """Load the explorers' Vega script from `site`, and download the notebook's `files`.

    Parameters
    ----------
    site : str
        The URL of the published site, ending in a slash.
    folder : str, optional
        The notebook's directory on the site, ending in a slash.
    files : sequence of str, optional
        Paths relative to `folder`. Existing files are kept, because the learner may have
        edited them.
    """
    display.vega_url = f"{site}_static/vega.js"
    for name in files:
        if not Path(name).exists():
            url = urljoin(site, quote(folder + name))
            try:
                with urlopen(url, timeout=DEFAULT_TIMEOUT) as response:
                    write_atomically(response.read(), Path(name))
            except (OSError, HTTPException) as error:
                raise FileNotFoundError(
                    f"{name} could not be fetched from {url}: {error}. Run this cell again, "
                    f"or open the newest version of this notebook from {site}."
                ) from None
    print("The course is ready. There is no need to restart.")
