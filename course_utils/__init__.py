"""Helpers for the course on evaluating machine-learning models."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from course_utils.data.loading import load_data
    from course_utils.data.splitting import prep_data
    from course_utils.evaluation import (
        bootstrap_interval,
        compare_models,
        mean_interval,
        threshold_table,
    )
    from course_utils.evaluation.report.evaluate import evaluate
    from course_utils.exercises import check, progress
    from course_utils.lesson_setup import setup

__all__ = [
    "bootstrap_interval",
    "check",
    "compare_models",
    "evaluate",
    "load_data",
    "mean_interval",
    "prep_data",
    "progress",
    "setup",
    "threshold_table",
]

_MODULE_BY_NAME = {
    "bootstrap_interval": "evaluation",
    "check": "exercises",
    "compare_models": "evaluation",
    "evaluate": "evaluation.report",
    "load_data": "data.loading",
    "mean_interval": "evaluation",
    "prep_data": "data.splitting",
    "progress": "exercises",
    "setup": "lesson_setup",
    "threshold_table": "evaluation",
}


def __getattr__(name: str) -> Any:
    # Imported on first use, so that the `course` command starts without pandas.
    if name not in _MODULE_BY_NAME:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_MODULE_BY_NAME[name]}"), name)


def __dir__() -> list[str]:
    return __all__
