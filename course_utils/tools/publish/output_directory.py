"""Replace an earlier build in the output directory, and preserve the user's files there."""

from pathlib import Path

from course_utils.atomic_write import remove_partial_files, write_atomically
from course_utils.messages import join_words
from course_utils.tools.manifest import compute_checksum, read_manifest, write_manifest

BUILD_MANIFEST = ".course-build.json"


def update_output_directory(output_directory: Path, staging_directory: Path) -> None:
    """Copy `staging_directory` into `output_directory`, and remove an earlier build's other files.

    A manifest of checksums distinguishes the build's files from the user's. If a file of the
    user's would be replaced or removed, nothing is changed.
    """
    manifest_path = output_directory / BUILD_MANIFEST
    new_manifest = {
        path.relative_to(staging_directory).as_posix(): [compute_checksum(path.read_bytes())]
        for path in sorted(staging_directory.rglob("*"))
        if path.is_file()
    }
    old_manifest = read_manifest(manifest_path)
    merged_manifest = {
        name: old_manifest.get(name, []) + new_manifest.get(name, [])
        for name in sorted(old_manifest | new_manifest)
    }
    conflicts = [
        name
        for name, checksums in merged_manifest.items()
        if _has_conflict(output_directory, name, checksums)
    ]
    if conflicts:
        raise ValueError(
            f"The build would replace or remove files in {output_directory} that you created or "
            f"edited: {join_words(conflicts, max_count=6)}. Move them, or name another directory. "
            "Nothing was changed."
        )
    remove_partial_files(output_directory)
    # The manifest lists both builds during the copy, so the next build can finish after a crash.
    write_manifest(manifest_path, merged_manifest)
    for name in old_manifest.keys() - new_manifest.keys():
        _remove_file_and_empty_parents(output_directory, name)
    for name in new_manifest:
        write_atomically((staging_directory / name).read_bytes(), output_directory / name)
    write_manifest(manifest_path, new_manifest)


def _has_conflict(output_directory: Path, name: str, checksums: list[str]) -> bool:
    """Return whether writing or removing `name` would affect a file that no build wrote."""
    path = output_directory / name
    if path.resolve() != path or not path.is_relative_to(output_directory):
        return True
    if any(parent.is_file() for parent in path.parents):
        return True
    return path.exists() and not (
        path.is_file() and compute_checksum(path.read_bytes()) in checksums
    )


def _remove_file_and_empty_parents(output_directory: Path, name: str) -> None:
    (output_directory / name).unlink(missing_ok=True)
    for parent in Path(name).parents[:-1]:
        directory = output_directory / parent
        if directory.is_dir() and not any(directory.iterdir()):
            directory.rmdir()
