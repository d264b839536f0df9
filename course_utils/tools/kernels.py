"""Kernel settings: the kernel's name, message encryption and the import order."""

from importlib import metadata
from typing import Any

import zmq
from jupyter_client.kernelspec import NATIVE_KERNEL_NAME, KernelSpec, KernelSpecManager
from packaging.requirements import Requirement

# Every notebook that the course writes names this kernel, so JupyterLab does not ask for one.
KERNELSPEC = {"display_name": "Python 3 (ipykernel)", "language": "python", "name": "python3"}
# IPython searches the working directory first, so a learner's seaborn.py would shadow seaborn.
_WORKING_DIRECTORY_LAST_OPTIONS = [
    "--IPKernelApp.ignore_cwd=True",
    "--IPKernelApp.exec_lines=__import__('sys').path.append('')",
]


def require_lab_extra() -> None:
    """Raise ValueError if the Jupyter packages are older than the `lab` extra, which encrypts."""
    requirements = map(Requirement, metadata.requires("model-evaluation-course") or [])
    outdated = [
        f'"{requirement.name}{requirement.specifier}"'
        for requirement in requirements
        if str(requirement.marker) == 'extra == "lab"'
        and not requirement.specifier.contains(metadata.version(requirement.name), prereleases=True)
    ]
    if outdated:
        raise ValueError(
            "This environment's Jupyter is too old to hide your work from other accounts on the "
            f"machine. Run `pip install {' '.join(outdated)}`, and start again."
        )


def get_transport_encryption() -> str:
    """Return "auto" if pyzmq can encrypt kernel messages, which hides them from other accounts."""
    return "auto" if zmq.has("curve") else "disabled"


class LibrariesFirst(KernelSpecManager):
    """Starts kernels with the working directory last in `sys.path`, after the libraries."""

    def get_kernel_spec(self, kernel_name: str, *args: Any, **options: Any) -> KernelSpec:
        spec = super().get_kernel_spec(kernel_name, *args, **options)
        if kernel_name == NATIVE_KERNEL_NAME:
            spec.argv = [*spec.argv, *_WORKING_DIRECTORY_LAST_OPTIONS]
        return spec
