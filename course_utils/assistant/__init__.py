"""Recording of an assistant's answers, and the example assistant that lesson 23 tests."""

from course_utils.assistant.recording import read_answers, record_answers
from course_utils.paths import DATA

# The directory with the help centre, its questions and the recorded answers.
EXAMPLE = DATA / "assistant"

__all__ = ["EXAMPLE", "read_answers", "record_answers"]
