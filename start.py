"""Install the course into .venv beside this file, then run it.

python start.py            open the course in JupyterLab
python start.py test       run the tests; other arguments go to pytest
python start.py dev        install the tools for contributors, and run nothing
python start.py COMMAND    run `course COMMAND`, such as practice, case, data or build
"""

# Any Python that a learner has must run this file, so it uses no recent syntax.
from __future__ import annotations

import hashlib
import importlib.util
import os
import signal
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parent
VENV = ROOT / ".venv"
PYTHON = VENV / ("Scripts/python.exe" if os.name == "nt" else "bin/python")
# CleverCSV has no wheels for Python 3.15, and few learners have a compiler.
PYTHON_VERSION = (ROOT / ".python-version").read_text().strip()
EXTRA_BY_COMMAND = {"test": "test", "dev": "dev", "build": "build", "refresh": "build"}

# An editable install adds ROOT to sys.path through a .pth file. iCloud flags all files in a
# dot directory as hidden, and Python skips hidden .pth files, but it still imports this module.
# PYTHONPATH cannot name ROOT itself, because a learner's random.py there would shadow Python's.
SITECUSTOMIZE_PATH = VENV / "startup" / "sitecustomize.py"
SITECUSTOMIZE_CODE = f"""import sys

if sys.prefix == {str(VENV)!a} and {str(ROOT)!a} not in sys.path:
    sys.path.append({str(ROOT)!a})
"""


def main(arguments: list[str]) -> int:
    if arguments[:1] in (["-h"], ["--help"]):
        print(__doc__)
        return 0
    if not arguments or arguments[0].startswith("-"):
        arguments = ["lab", *arguments]
    install_course(EXTRA_BY_COMMAND.get(arguments[0], ""))
    if arguments[0] == "dev":
        return 0
    if arguments[0] == "test":
        pytest_options = ["-q", "-n", "auto", "--maxprocesses=4", *arguments[1:]]
        return run_module(["pytest", *pytest_options], directory=ROOT)
    return run_module(["course_utils", *arguments])


def install_course(extra: str) -> None:
    """Install the course with `extra`, unless that is done, so that later starts work offline."""
    names = ("pyproject.toml", "constraints.txt", ".python-version")
    requirements = b"".join((ROOT / name).read_bytes() for name in names)
    fingerprint = hashlib.sha256(requirements + os.fsencode(ROOT)).hexdigest()
    stamp = VENV / f".installed-{extra or 'course'}"
    if PYTHON.exists() and stamp.exists() and stamp.read_text() == fingerprint:
        return
    print(f"Installing the course in {VENV}. This takes a minute or two, once.", flush=True)
    if not (ROOT / ".uv" / "uv").is_dir():
        install_uv()
    if not has_required_python():
        run_installer(
            ["uv", "--quiet", "venv", "--seed", "--clear", "--python", PYTHON_VERSION, ".venv"],
            f"create {VENV}",
            f"If Python {PYTHON_VERSION} cannot be downloaded, install it yourself. ",
        )
    options = ["--python", str(PYTHON), "--compile-bytecode", "--constraints", "constraints.txt"]
    project = f".[{extra}]" if extra else "."
    run_installer(
        ["uv", "--quiet", "pip", "install", *options, "--editable", project],
        "install the course's packages",
    )
    SITECUSTOMIZE_PATH.parent.mkdir(exist_ok=True)
    SITECUSTOMIZE_PATH.write_text(SITECUSTOMIZE_CODE)
    # Every extra includes the course itself, and dev includes the other extras.
    included_extras = EXTRA_BY_COMMAND.values() if extra == "dev" else ()
    for name in {extra or "course", "course", *included_extras}:
        (VENV / f".installed-{name}").write_text(fingerprint)


def install_uv() -> None:
    """Install uv into .uv with the user's pip, which knows their package mirror and proxy."""
    if importlib.util.find_spec("pip") is None:
        sys.exit(
            f"{sys.executable} has no pip, which the first start needs. Install it with\n"
            f'    "{sys.executable}" -m ensurepip\n'
            "or, on Debian and Ubuntu, with\n"
            "    sudo apt install python3-pip\n"
            "Then start again."
        )
    # The Microsoft Store's Python sets pip's `user` option, which conflicts with --target.
    options = ["--quiet", "--disable-pip-version-check", "--no-user", "--target", ".uv"]
    run_installer(["pip", "install", *options, "--constraint", "constraints.txt", "uv"], "fetch uv")


def has_required_python() -> bool:
    if not PYTHON.exists():
        return False
    output = subprocess.run([str(PYTHON), "--version"], capture_output=True, text=True).stdout
    return output.startswith(f"Python {PYTHON_VERSION}.")


def run_installer(module_and_arguments: list[str], goal: str, hint: str = "") -> None:
    """Run pip or uv. If it fails, exit with a message that names `goal` and gives `hint`."""
    # pip's `require-virtualenv` protects the user's packages, and --target does not touch those.
    overrides = {"PYTHONPATH": str(ROOT / ".uv"), "PIP_REQUIRE_VIRTUALENV": "false"}
    command = [sys.executable, "-m", *module_and_arguments]
    if subprocess.run(command, cwd=ROOT, env={**os.environ, **overrides}).returncode:
        sys.exit(
            f"{module_and_arguments[0]} could not {goal}; its message is above. {hint}"
            "If it names a network error, connect to the internet and start again. "
            "docs/install.md lists other causes."
        )


def run_module(module_and_arguments: list[str], directory: Path | None = None) -> int:
    """Run a module in the course's environment, and return its exit status."""
    search_path = filter(None, [str(SITECUSTOMIZE_PATH.parent), os.environ.get("PYTHONPATH")])
    environment = {**os.environ, "PYTHONPATH": os.pathsep.join(search_path)}
    # -P prevents a learner's random.py in the current directory from shadowing Python's.
    command = [str(PYTHON), "-P", "-m", *module_and_arguments]
    child = subprocess.Popen(command, cwd=directory, env=environment)
    # Ctrl+C reaches the child too, and JupyterLab asks before it stops.
    signal.signal(signal.SIGINT, lambda *_: None)
    signal.signal(signal.SIGTERM, lambda *_: child.terminate())
    return child.wait()


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
