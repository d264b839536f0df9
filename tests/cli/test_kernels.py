import tomllib

import nbformat
import pytest
from jupyter_client.manager import AsyncKernelManager
from nbclient import NotebookClient

from course_utils import paths
from course_utils.tools.kernels import LibrariesFirst, get_transport_encryption, require_lab_extra


def test_kernel_imports_libraries_before_the_working_directory(tmp_path):
    (tmp_path / "tqdm.py").write_text("import tqdm\ntqdm.tqdm([])")
    (tmp_path / "my_helpers.py").write_text("answer = 42")
    code = "from tqdm import trange\nimport my_helpers\nprint(my_helpers.answer)"
    notebook = nbformat.v4.new_notebook(cells=[nbformat.v4.new_code_cell(code)])
    manager = AsyncKernelManager(
        kernel_spec_manager=LibrariesFirst(), transport_encryption=get_transport_encryption()
    )
    NotebookClient(notebook, km=manager).execute(cwd=str(tmp_path), cleanup_kc=True)
    assert notebook.cells[0].outputs[0].text == "42\n"


def test_kernel_starts_without_pyzmq_curve_support(monkeypatch):
    monkeypatch.setattr("zmq.has", lambda feature: False)
    AsyncKernelManager(transport_encryption=get_transport_encryption())
    with pytest.raises(Exception, match="Curve"):
        AsyncKernelManager(transport_encryption="auto")


def test_require_lab_extra_reports_the_outdated_package(monkeypatch):
    require_lab_extra()
    monkeypatch.setattr("importlib.metadata.version", lambda name: "7.4.9")
    monkeypatch.setattr("importlib.metadata.requires", lambda name: declared)
    project = tomllib.loads((paths.ROOT / "pyproject.toml").read_text())["project"]
    declared = [f"{name}; extra == 'lab'" for name in project["optional-dependencies"]["lab"]]
    with pytest.raises(ValueError, match="jupyter-client>=8.9"):
        require_lab_extra()
