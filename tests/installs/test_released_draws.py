"""Practice sets and assignments store only seeds, so each seed must draw the same question."""

import json

import pytest

from support.lessons import run_cells
from support.released import SECOND_RELEASE, THIRD_RELEASE, run_release, unpack_release

pytestmark = pytest.mark.heavy

DRAW_QUESTIONS = """
import hashlib, json
from course_utils import paths
from course_utils.exercises import get_templates

drawn = {}
for lesson in sorted(path.name[:2] for path in paths.NOTEBOOKS.glob("exercises/*.ipynb")):
    for name, template in get_templates(lesson).items():
        for seed in [None, *range(3 if template.question().tables else 60)]:
            question = template.question(seed)
            tables = "".join(table.to_csv(index=False) for table in question.tables.values())
            rows = hashlib.sha256(tables.encode()).hexdigest()
            values = [question.key.right, *question.key.mistakes.values()]
            drawn[f"{name} {seed}"] = repr([question.solution, values, rows])
"""


def test_each_seed_generates_same_question_in_every_release(tmp_path):
    actual = run_cells([DRAW_QUESTIONS]).drawn
    released_script = DRAW_QUESTIONS.replace("get_templates", "templates_of")
    for commit in (SECOND_RELEASE, THIRD_RELEASE):
        release = unpack_release(commit, tmp_path / commit)
        expected = json.loads(
            run_release(release, "-c", f"{released_script}\nprint(json.dumps(drawn))")
        )
        assert len(expected) > 3000
        assert [name for name in expected if actual[name] != expected[name]] == []
