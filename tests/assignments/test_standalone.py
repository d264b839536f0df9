"""The modules that a handout holds, pasted into one scope."""

import ast
from collections import Counter

from course_utils.tools.assignments.standalone import build_tools_code


def list_defined_names(statement):
    if isinstance(statement, ast.FunctionDef | ast.ClassDef):
        return [statement.name]
    names = (node for node in ast.walk(statement) if isinstance(node, ast.Name))
    return [node.id for node in names if isinstance(node.ctx, ast.Store)]


def test_inlined_modules_define_no_duplicate_names():
    statements = ast.parse(build_tools_code(include_case=True)).body[0].body
    counts = Counter(name for statement in statements for name in list_defined_names(statement))
    assert {"AnswerSheet", "Notice", "hand_in"} <= counts.keys()
    assert [name for name, count in counts.items() if count > 1] == []
