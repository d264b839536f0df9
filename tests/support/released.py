"""Earlier releases, from the repository's history. Only tests marked heavy may need them."""

import io
import subprocess
import sys
import tarfile

from course_utils import paths

FIRST_RELEASE, SECOND_RELEASE, THIRD_RELEASE = "b41f96b", "fa78c90", "eb027ee"
RELEASES = [FIRST_RELEASE, SECOND_RELEASE, THIRD_RELEASE]


def unpack_release(commit, directory):
    process = subprocess.run(["git", "archive", commit], cwd=paths.ROOT, capture_output=True)
    assert not process.returncode, (
        f"This test needs a clone with the whole history: {process.stderr}"
    )
    with tarfile.open(fileobj=io.BytesIO(process.stdout)) as archive:
        archive.extractall(directory, filter="data")
    return directory


def run_release(release, *arguments):
    """Run Python in an unpacked release, where its own package comes first."""
    process = subprocess.run(
        [sys.executable, *arguments], cwd=release, capture_output=True, text=True
    )
    assert not process.returncode, process.stderr
    return process.stdout
