"""The original data files: their directory, checksum verification and download."""

import hashlib
import os
import tomllib
from collections.abc import Collection
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

from platformdirs import user_cache_path

from course_utils import paths
from course_utils.data.download import DownloadError, Source, download_file

DEFAULT_TIMEOUT = 30.0


class MissingOriginalError(FileNotFoundError):
    """An original is not in the data directory and could not be downloaded."""


class DamagedOriginalError(ValueError):
    """A file has an original's name, but its checksum does not match."""


def get_data_directory() -> Path:
    """Return the directory that contains the originals."""
    if directory := os.environ.get("COURSE_DATA_DIR"):
        return Path(directory).expanduser().absolute()
    return paths.DATA / "raw" if paths.IN_CHECKOUT else user_cache_path("model-evaluation-course")


@dataclass(frozen=True, eq=False)
class Original:
    """One entry of `data/sources.toml`."""

    file: str
    title: str
    checksums: tuple[str, ...]
    sources: tuple[Source, ...]
    data_set: str = ""

    @property
    def path(self) -> Path:
        return get_data_directory() / self.file

    def fetch_file(self, timeout: float = DEFAULT_TIMEOUT) -> Path:
        """Return the path of the verified file, downloading it first if it is missing."""
        if not self.path.exists():
            self._download_file(timeout)
        if hashlib.sha256(self.path.read_bytes()).hexdigest() not in self.checksums:
            raise DamagedOriginalError(
                f"{self.path} is damaged or was edited: its checksum is not the original's. "
                f"Move it out of that directory, then run `{paths.COMMAND} data` to download it "
                "again."
            )
        return self.path

    def _download_file(self, timeout: float) -> None:
        sources = self.sources
        if mirror := os.environ.get("COURSE_MIRROR"):
            sources = (Source(f"{mirror.rstrip('/')}/{self.file}"),)
        try:
            if os.environ.get("COURSE_OFFLINE", "").lower() not in ("", "0", "false", "no"):
                raise DownloadError("COURSE_OFFLINE forbids downloads")
            download_file(sources, self.path, self.checksums, timeout)
        except DownloadError as error:
            raise MissingOriginalError(
                f"{self.file} is not in {get_data_directory()}, and {error}. "
                f"Run `{paths.COMMAND} data` when you are online, or set COURSE_DATA_DIR to a "
                "directory that contains the file."
            ) from error


ORIGINALS = {
    name: Original(
        entry["file"],
        entry["title"],
        tuple(entry["sha256"]),
        tuple(Source(**source) for source in entry["sources"]),
        entry.get("data_set", name),
    )
    for name, entry in tomllib.loads((paths.DATA / "sources.toml").read_text("utf-8")).items()
}
DATA_SETS = tuple(dict.fromkeys(original.data_set for original in ORIGINALS.values()))
CORE_DATA_SETS = ("covid", "bank", "melbourne")


def list_originals(data_sets: Collection[str]) -> list[Original]:
    return [original for original in ORIGINALS.values() if original.data_set in data_sets]


def fetch_originals(
    data_sets: Collection[str] = DATA_SETS, timeout: float = DEFAULT_TIMEOUT
) -> dict[Original, BaseException]:
    """Fetch the originals of `data_sets` concurrently, and return the error of each failure."""
    with ThreadPoolExecutor(len(ORIGINALS)) as pool:
        futures = {
            original: pool.submit(original.fetch_file, timeout)
            for original in list_originals(data_sets)
        }
    return {
        original: error for original, future in futures.items() if (error := future.exception())
    }
