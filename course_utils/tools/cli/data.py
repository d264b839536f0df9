"""Download and verify the original data."""

from argparse import ArgumentParser, Namespace
from pathlib import Path

from course_utils.atomic_write import write_atomically
from course_utils.data.originals import (
    ORIGINALS,
    DamagedOriginalError,
    fetch_originals,
    get_data_directory,
)


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("--export", type=Path, metavar="DIRECTORY", help="save the tables as CSV")


def run_command(options: Namespace) -> int:
    """Fetch the originals, print the status of each, and return the exit status."""
    export_directory = options.export and options.export.expanduser()
    if export_directory:
        _validate_export_directory(export_directory)
    print(f"Data directory: {get_data_directory()}", flush=True)
    errors = fetch_originals()
    for original in ORIGINALS.values():
        if error := errors.get(original):
            status = "damaged" if isinstance(error, DamagedOriginalError) else "missing"
            print(f"  {status:<9}{original.file}\n           {error}")
        else:
            print(f"  verified {original.file} ({original.path.stat().st_size / 1e6:.1f} MB)")
    if export_directory:
        export_tables(
            export_directory, missing_data_sets={original.data_set for original in errors}
        )
    return 1 if errors else 0


def _validate_export_directory(directory: Path) -> None:
    if file := next((path for path in [directory, *directory.parents] if path.is_file()), None):
        raise ValueError(
            f"{file} is a file. --export takes a directory, and saves each table in it."
        )
    if directory.resolve() == get_data_directory().resolve():
        raise ValueError(f"--export names the data directory {directory}. Choose another.")


def export_tables(directory: Path, missing_data_sets: set[str]) -> None:
    """Save each table whose data set is not in `missing_data_sets`."""
    from course_utils.data.tables import TABLE_BUILDERS, TABLE_NAMES, load_table

    names = [
        name
        for name in TABLE_NAMES
        if name not in TABLE_BUILDERS or TABLE_BUILDERS[name][0] not in missing_data_sets
    ]
    contents = {directory / name: load_table(name).to_csv(index=False).encode() for name in names}
    for path, content in contents.items():
        if path.exists() and path.read_bytes() != content:
            raise ValueError(f"{path} exists with other content. Move it, or export elsewhere.")
    for path, content in contents.items():
        write_atomically(content, path)
    print(f"Saved {len(contents)} tables in {directory}. They keep their originals' licences.")
