"""Time `course build`, and compare the size of each exercise page with its lesson's.

To compare the time with other versions of the course, pass their checkouts as arguments.
"""

import os
import shutil
import subprocess
import sys
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory
from urllib.parse import urlsplit
from urllib.request import url2pathname

from playwright.sync_api import Browser, sync_playwright

from benchmarks.timing import print_header, print_row
from course_utils import paths


def time_build(checkout: Path, output_directory: Path) -> float:
    """Return the CPU seconds of a build, which depend less on load than wall time does."""
    start_times = os.times()
    command = [sys.executable, "-m", "course_utils", "build", str(output_directory)]
    subprocess.run(command, cwd=checkout, capture_output=True, check=True)
    return sum(os.times()[2:4]) - sum(start_times[2:4])


def measure_megabytes(browser: Browser, path: Path) -> float:
    """Return the uncompressed size of all that a browser with an empty cache loads for `path`."""
    with browser.new_context(viewport={"width": 390, "height": 760}) as context:
        urls = set()
        context.on("request", lambda request: urls.add(request.url))
        page = context.new_page()
        page.goto(path.as_uri())
        page.evaluate("document.fonts.ready.then(() => null)")
    files = {url2pathname(urlsplit(url).path) for url in urls if url.startswith("file:")}
    return sum(Path(file).stat().st_size for file in files) / 1e6


def main() -> None:
    with TemporaryDirectory() as temporary_directory, sync_playwright() as playwright:
        print_header("Checkout", "CPU seconds to build")
        for index, checkout in enumerate([paths.ROOT, *map(Path, sys.argv[1:])]):
            seconds = time_build(checkout, Path(temporary_directory, str(index)))
            print_row(checkout.name, f"{seconds:.1f}")

        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        pages_directory = Path(temporary_directory, "0", "notebooks")
        size_pairs = [
            (
                measure_megabytes(browser, page),
                measure_megabytes(browser, pages_directory / page.name),
            )
            for page in pages_directory.glob("exercises/[0-9]*.html")
        ]
        print_header("Loaded", "Median", "Largest")
        for name, sizes in {
            "Exercise page, MB": [exercises for exercises, _ in size_pairs],
            "Lesson's page, MB": [lesson for _, lesson in size_pairs],
            "Exercise page / its lesson's": [
                exercises / lesson for exercises, lesson in size_pairs
            ],
            "Front page, MB": [measure_megabytes(browser, pages_directory.parent / "index.html")],
        }.items():
            print_row(name, f"{median(sizes):.2f}", f"{max(sizes):.2f}")


if __name__ == "__main__":
    main()
