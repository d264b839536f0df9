"""`evaluate` and its report.

`evaluate` computes records: `metric_results`, `class_results` and `notes`. `conclusions` selects
what the summary states. `summary`, `tables`, `html` and the plot modules only format them.
"""

from course_utils.evaluation.report.evaluate import evaluate
from course_utils.evaluation.report.result import Report

__all__ = ["Report", "evaluate"]
