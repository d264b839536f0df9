import shutil
import subprocess
import sys

import nbformat
import pandas as pd
import pytest

from course_utils import load_data
from course_utils.data.originals import ORIGINALS
from course_utils.data.tables import TABLE_NAMES
from course_utils.tools.cli import main
from support.browser import write_notebook


def test_help_imports_no_heavy_library():
    command = [sys.executable, "-X", "importtime", "-m", "course_utils", "--help"]
    result = subprocess.run(command, capture_output=True, text=True, check=True)
    imported = {line.rpartition("|")[2].strip() for line in result.stderr.splitlines()}
    assert "lab" in result.stdout and "argparse" in imported
    assert not imported & {"pandas", "seaborn", "sklearn", "numpy", "matplotlib"}


def test_data_command_reports_missing_and_corrupt_files(tmp_path, monkeypatch, capsys):
    monkeypatch.setenv("COURSE_DATA_DIR", str(tmp_path))
    (tmp_path / "melb_data.csv").write_text("edited")
    assert main(["data"]) == 1
    output = capsys.readouterr().out
    assert "missing  covid_19_data.csv" in output and "damaged  melb_data.csv" in output


@pytest.mark.originals
@pytest.mark.filterwarnings("ignore:Column")  # The originals have stray spaces and capitals.
@pytest.mark.slow
def test_exported_tables_round_trip(tmp_path, capsys):
    assert main(["data", "--export", str(tmp_path)]) == 0
    assert capsys.readouterr().out.count("verified") == len(ORIGINALS)
    for name in TABLE_NAMES:
        exported, table = load_data(tmp_path / name), load_data(name)
        assert exported.shape == table.shape
        if name == "gsm8k_solutions.csv":
            continue  # Its answers are numbers kept as text, which a CSV cannot record.
        columns = table.columns.difference(["Last Update"])  # Dates, in several spellings.
        pd.testing.assert_frame_equal(exported[columns], table[columns])


@pytest.mark.originals
@pytest.mark.slow
def test_export_does_not_overwrite_files(tmp_path, capsys):
    (tmp_path / "iris.csv").write_text("mine")
    assert main(["data", "--export", str(tmp_path)]) == 1
    assert str(tmp_path / "iris.csv") in capsys.readouterr().err
    assert [path.read_text() for path in tmp_path.iterdir()] == ["mine"]


@pytest.mark.parametrize("target", ["tables.csv", "tables.csv/inside"])
def test_export_to_file_path_reports_cause(tmp_path, target, capsys):
    (tmp_path / "tables.csv").write_text("mine")
    assert main(["data", "--export", str(tmp_path / target)]) == 1
    error = capsys.readouterr().err
    assert str(tmp_path / "tables.csv") in error and "--export" in error


@pytest.mark.originals
def test_export_saves_the_tables_whose_originals_exist(tmp_path, monkeypatch):
    (tmp_path / "data").mkdir()
    shutil.copy(ORIGINALS["covid"].path, tmp_path / "data")
    monkeypatch.setenv("COURSE_DATA_DIR", str(tmp_path / "data"))
    assert main(["data", "--export", str(tmp_path / "out")]) == 1
    assert {path.name for path in tmp_path.glob("out/*")} == {"covid_19_data.csv", "iris.csv"}


@pytest.mark.slow
def test_refresh_rejects_practice_data(tmp_path, monkeypatch, capsys):
    monkeypatch.setenv("COURSE_DATA_DIR", str(tmp_path))
    write_notebook(tmp_path / "a.ipynb", "from course_utils import setup\nsetup()")
    assert main(["refresh", str(tmp_path / "a.ipynb")]) == 1
    assert "practice data" in capsys.readouterr().err
    assert nbformat.read(tmp_path / "a.ipynb", 4).cells[0].outputs == []


@pytest.mark.originals
@pytest.mark.slow
def test_refresh_output_is_deterministic(tmp_path):
    path = tmp_path / "a.ipynb"
    write_notebook(path, "print(6 * 7)")
    assert main(["refresh", str(path)]) == 0
    first = path.read_bytes()
    main(["refresh", str(path)])
    assert b"42" in first and path.read_bytes() == first


@pytest.mark.originals
@pytest.mark.parametrize("code", ["1 / 0", "import warnings; warnings.warn('careful')"])
@pytest.mark.slow
def test_refresh_does_not_overwrite_a_notebook_that_fails_or_warns(tmp_path, code, capsys):
    path = tmp_path / "a.ipynb"
    write_notebook(path, code)
    before = path.read_bytes()
    assert main(["refresh", str(path)]) == 1
    assert path.name in capsys.readouterr().err
    assert path.read_bytes() == before
