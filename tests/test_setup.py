import subprocess
import sys

import pytest

from course_utils.data.originals import ORIGINALS, DamagedOriginalError
from support.lessons import run_cells
from support.server import serve_files

LESSON = "from course_utils import load_data, setup\nsetup()\ncalls = load_data('bank_data.csv')"


@pytest.fixture
def empty_data_directory(tmp_path, monkeypatch):
    monkeypatch.setenv("COURSE_DATA_DIR", str(tmp_path))
    return tmp_path


@pytest.mark.originals
def test_setup_prints_nothing_with_the_originals(capsys):
    assert len(run_cells([LESSON]).calls) == 41188
    assert capsys.readouterr() == ("", "")


def test_practice_data_is_reported_by_setup_and_load_data(empty_data_directory, capsys):
    assert len(run_cells([LESSON]).calls) == 40000
    output = capsys.readouterr().out
    assert "working on practice data" in output and "course data" in output
    assert "bank_data.csv is simulated" in output
    assert not list(empty_data_directory.iterdir())


@pytest.mark.slow
def test_download_timeout_falls_back_to_practice_data(empty_data_directory, monkeypatch, capsys):
    monkeypatch.delenv("COURSE_OFFLINE")
    with serve_files({}) as url:
        monkeypatch.setenv("COURSE_MIRROR", f"{url}/hang")
        run_cells([LESSON])
    output = capsys.readouterr().out
    assert "working on practice data" in output and "no answer" in output


@pytest.mark.originals
def test_setup_downloads_only_the_named_tables(tmp_path, monkeypatch, capsys):
    files = {original.file: original.fetch_file().read_bytes() for original in ORIGINALS.values()}
    monkeypatch.setenv("COURSE_DATA_DIR", str(tmp_path))
    monkeypatch.delenv("COURSE_OFFLINE")
    with serve_files(files) as url:
        monkeypatch.setenv("COURSE_MIRROR", url)
        run_cells([LESSON.replace("setup()", "setup('bank_data.csv')")])
        assert {path.name for path in tmp_path.iterdir()} == {ORIGINALS["bank"].file}
        run_cells([LESSON])
    assert len(list(tmp_path.iterdir())) == 3
    assert capsys.readouterr().out == ""


def test_setup_rejects_unknown_table_name():
    with pytest.raises(ValueError, match="'mine.csv'.*bank_data.csv"):
        run_cells([LESSON.replace("setup()", "setup('mine.csv')")])


@pytest.mark.slow
def test_setup_reports_the_file_that_shadows_a_library(tmp_path):
    (tmp_path / "seaborn.py").touch()
    command = [sys.executable, "-c", LESSON]
    result = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
    error = result.stderr.splitlines()[-1]
    assert error.startswith("ValueError") and str(tmp_path / "seaborn.py") in error


def test_corrupt_original_raises_instead_of_using_practice_data(empty_data_directory):
    (empty_data_directory / ORIGINALS["bank"].file).write_text("age;y\n")
    with pytest.raises(DamagedOriginalError):
        run_cells([LESSON])
