"""Question templates: functions that return an exercise's text, solution and key."""

import hashlib
import inspect
import re
import runpy
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
from copy import copy
from dataclasses import KW_ONLY, InitVar, dataclass, field, replace
from itertools import islice
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from course_utils.exercises.answer_keys import Choice, Number
from course_utils.exercises.draw_validation import (
    PREFERRED_MISTAKE_DISTANCE,
    compute_min_mistake_distance,
    is_unambiguous,
)
from course_utils.exercises.function_key import Function
from course_utils.exercises.number_parsing import to_number_list

Key = Number | Choice | Function
MAX_DRAW_COUNT = 500
_MAX_CANDIDATE_SEEDS = 40
_MAX_CANDIDATE_SEEDS_WITH_TABLES = 10  # Lower, because each of these draws fits models.
_ROUNDING_WARNING = (
    "A known mistake lies close to this answer, so do not round, even along the way."
)

# The templates that the file being loaded has defined, including those whose name was rebound.
_defined_templates: ContextVar[list["Template"]] = ContextVar("defined_templates")


class _RejectedDrawError(Exception):
    """Raised by `Draw.require` to discard the current draw."""


class Draw(np.random.RandomState):
    """A template's only source of randomness, seeded with the hash of the string `words`.

    NumPy guarantees that the streams of `RandomState` never change.
    """

    def __init__(self, words: str, is_released: bool) -> None:
        super().__init__(np.frombuffer(hashlib.sha256(words.encode()).digest(), "<u4"))
        self.is_released = is_released

    def vary[T](self, released: T, fresh: T) -> T:
        """Return `released` in the course's own notebook, and `fresh` in any other."""
        return released if self.is_released else fresh

    def pick[T](self, released: T, options: Sequence[T]) -> T:
        """Return `released` in the course's own notebook, and one of `options` in any other."""
        return self.vary(released, options[self.randint(len(options))])

    def require(self, condition: object) -> None:
        """Discard this draw and retry with the next one, unless `condition` is true."""
        if not condition:
            raise _RejectedDrawError


@dataclass
class Question:
    """One instance of a template. Its texts may be indented, and its prose wrapped.

    Parameters
    ----------
    text : str
        The question, in Markdown. The attribute `text` also includes `notebook_instruction`.
    name : str
        The variable that holds the answer, or several, as in "low, high".
    solution : str
        Code that assigns the right answer to `name`, or defines the function of that name. It may
        use `np`, `pd`, the tables and `given`.
    explanation : str
        The reasoning, in Markdown.
    key : Number, Choice or Function
    given : str
        Starter code for the learner.
    tables : mapping
        The learner's input tables, by variable name.
    labels : sequence of str
        One distinct plain-text name for each number of a `Number` key, such as "MAE (euros)".
        A quiz shows them beside its answer boxes.
    notebook_instruction : str
        How to write the answer in a notebook, such as "Give a pair, in that order." It is
        appended to `text`, and excluded from `stem`.

    Examples
    --------
    >>> question = Question(
    ...     "What are the minimum and maximum of 4, 1 and 3?", "bounds", "bounds = 1, 4", "",
    ...     Number((1, 4)), labels=("Minimum", "Maximum"), notebook_instruction="Give a pair.",
    ... )
    >>> question.text
    'What are the minimum and maximum of 4, 1 and 3? Give a pair.'
    >>> question.stem
    'What are the minimum and maximum of 4, 1 and 3?'
    """

    text: str
    name: str
    solution: str
    explanation: str
    key: Key
    given: str = ""
    tables: Mapping[str, pd.DataFrame] = field(default_factory=dict)
    _: KW_ONLY
    labels: Sequence[str] = ()
    # An InitVar, so that `dataclasses.replace` does not append it to `text` a second time.
    notebook_instruction: InitVar[str] = ""
    _stem: str | None = field(default=None, init=False, repr=False)

    def __post_init__(self, notebook_instruction: str) -> None:
        if not isinstance(self.key, Key):
            raise ValueError(f"key must be a Number, a Choice or a Function, not {self.key!r}.")
        self.text = _unwrap_paragraphs(self.text)
        self.explanation = _unwrap_paragraphs(self.explanation)
        self.solution = remove_indentation(self.solution)
        self.given = remove_indentation(self.given)
        if self.labels:
            _validate_labels(self.labels, self.key)
        if notebook_instruction:
            self._stem = self.text
            self.text = _append_sentence(self.text, _unwrap_paragraphs(notebook_instruction))

    @property
    def stem(self) -> str:
        """The text without `notebook_instruction`, for a form that has its own answer boxes."""
        return self.text if self._stem is None else self._stem

    def append_paragraph(self, paragraph: str) -> None:
        """Append `paragraph` to both `text` and `stem`."""
        self.text += f"\n\n{paragraph}"
        if self._stem is not None:
            self._stem += f"\n\n{paragraph}"

    def to_csv_files(self, prefix: str = "") -> dict[str, bytes]:
        """Return the tables as CSV files, by file name."""
        return {
            f"{prefix}{name}.csv": rows.to_csv(index=False, lineterminator="\n").encode()
            for name, rows in self.tables.items()
        }

    def build_loading_code(self, prefix: str = "", *, opener: str = "") -> str:
        """Return the code that reads the files of `to_csv_files(prefix)`. It may be empty.

        `opener` is the name of a function that the code calls to open each file.
        """
        source = f"{opener}({{}})" if opener else "{}"
        return "\n".join(
            f"{name} = pd.read_csv({source.format(f'"{prefix}{name}.csv"')})"
            for name in self.tables
        )


@dataclass(frozen=True, kw_only=True)
class Template:
    """An exercise. `template` describes the fields."""

    id: str
    build_question: Callable[..., Question]
    title: str
    kind: str
    minutes: int
    by_hand: bool
    section: str = ""
    hint: str = ""
    next_hint: str = ""
    why: str = ""

    @property
    def is_randomized(self) -> bool:
        """Whether each seed gives a new question."""
        return bool(inspect.signature(self.build_question).parameters)

    @property
    def section_reference(self) -> str:
        return self.section and f"See “{self.section}” in lesson {self.id.partition('.')[0]}."

    def question(self, seed: int | str | None = None) -> Question:
        """Return the question for `seed`. None gives the one in the course's own notebook."""
        question = copy(self._draw_question(seed) if self.is_randomized else self.build_question())
        if isinstance(question.key, Number):
            question.key = replace(question.key, by_hand=self.by_hand)
            # A fixed question's key may depend on the data in use, and its text must not.
            if self.is_randomized and question.key.is_narrowed:
                question.append_paragraph(_ROUNDING_WARNING)
        return question

    def select_best_separated_question(self, seeds: Iterable[str]) -> tuple[str, Question]:
        """Return the first seed whose mistakes all differ from the key by 3%, and its question.

        If no candidate in `seeds` qualifies, return the one whose nearest mistake is farthest.
        """
        candidates: list[tuple[str, Question]] = []
        for seed in islice(seeds, _MAX_CANDIDATE_SEEDS):
            candidates.append((seed, question := self.question(seed)))
            if (
                compute_min_mistake_distance(question.key) >= PREFERRED_MISTAKE_DISTANCE
                or (question.tables and len(candidates) == _MAX_CANDIDATE_SEEDS_WITH_TABLES)
                or not self.is_randomized
            ):
                break
        return max(candidates, key=lambda candidate: compute_min_mistake_distance(candidate[1].key))

    def _draw_question(self, seed: int | str | None) -> Question:
        for attempt in range(MAX_DRAW_COUNT):
            try:
                question = self.build_question(Draw(f"{self.id} {seed} {attempt}", seed is None))
            except _RejectedDrawError:
                continue
            if is_unambiguous(question.key):
                return question
        raise ValueError(
            f"Template {self.id} found no unambiguous question in {MAX_DRAW_COUNT} draws. Each "
            "`require` must hold, and the right answer and all mistakes must differ in their first "
            "three digits."
        )


def template(template_id: str, **details: Any) -> Callable[[Callable[..., Question]], Template]:
    """Return a decorator that turns a function that returns a `Question` into an exercise.

    A function that takes a `Draw` gives different numbers for each seed. One without parameters
    is a fixed exercise.

    Parameters
    ----------
    template_id : str
        Such as "04.1".
    **details
        `title`, `kind` ("by hand", "find the flaw"...) and `minutes` make the heading. `by_hand`
        means that paper and a calculator are enough. `section` is the lesson's heading to read
        again. `hint` is shown for an unrecognised wrong answer, the more specific `next_hint` for
        every wrong attempt after the first, and `why` for the right answer. All must hold for
        every seed.

    Examples
    --------
    >>> @template("quiz.1", title="Recall", kind="by hand", minutes=2, by_hand=True)
    ... def recall(draw):
    ...     tp, ill = draw.pick(30, range(10, 35)), draw.pick(40, range(40, 90))
    ...     return Question(
    ...         text=f"A test finds {tp} of {ill} ill people. What is its recall?",
    ...         name="recall",
    ...         solution=f"recall = {tp} / {ill}",
    ...         explanation="Divide by all who are ill.",
    ...         key=Number(tp / ill, {"That is the share missed.": 1 - tp / ill}),
    ...     )
    >>> recall.question().key.right
    0.75
    """

    def register_template(function: Callable[..., Question]) -> Template:
        new_template = Template(id=template_id, build_question=function, **details)
        _defined_templates.get([]).append(new_template)
        return new_template

    return register_template


@contextmanager
def wrap_template_errors(template: Template) -> Iterator[None]:
    """Convert any exception from the code of `template` into a ValueError that names its id."""
    try:
        yield
    except Exception as error:
        cause = f"{type(error).__name__}: {error}"
        raise ValueError(f"Template {template.id} raised {cause}") from error


def load_templates(path: Path | str) -> dict[str, Template]:
    """Run a Python file, the course's or a teacher's, and return its templates by id."""
    if not Path(path).is_file():
        raise FileNotFoundError(
            f"There is no file {path}. Give the path of a Python file that defines templates."
        )
    defined_templates: list[Template] = []
    token = _defined_templates.set(defined_templates)
    try:
        namespace = runpy.run_path(str(path))
    except Exception as error:
        raise ValueError(f"{path} raised {type(error).__name__}: {error}") from error
    finally:
        _defined_templates.reset(token)
    candidates = [value for value in namespace.values() if isinstance(value, Template)]
    candidates += [
        candidate
        for candidate in defined_templates
        if candidate.build_question.__module__ == namespace["__name__"]
    ]
    templates: dict[str, Template] = {}
    for candidate in candidates:
        if templates.setdefault(candidate.id, candidate) is not candidate:
            raise ValueError(f"Two templates have the id {candidate.id!r} in {path}. Change one.")
    if not templates:
        raise ValueError(f"{path} defines no template. Put `@template(...)` above each function.")
    return templates


def remove_indentation(text: str) -> str:
    """Remove the first line's indentation from every line that has it.

    Unlike `textwrap.dedent`, this allows unindented lines, such as an interpolated table's.
    """
    text = text.lstrip("\n")
    indent_width = len(text) - len(text.lstrip(" "))
    return re.sub(f"(?m)^ {{0,{indent_width}}}", "", text).strip()


def _validate_labels(labels: Sequence[str], key: Key) -> None:
    """Raise ValueError unless `labels` has one distinct name for each number of `key`."""
    if not isinstance(key, Number):
        raise ValueError(f"labels needs a Number key, but key is a {type(key).__name__}.")
    if isinstance(labels, str) or not all(isinstance(x, str) and x.strip() for x in labels):
        raise ValueError(
            f"labels must be a tuple of non-empty strings, such as ('TP', 'FN'), not {labels!r}."
        )
    if len(labels) != (number_count := len(to_number_list(key.right))):
        raise ValueError(
            f"labels={labels!r} has length {len(labels)}, but the key's answer has length "
            f"{number_count}. Give one label for each number."
        )
    if len(set(labels)) != len(labels):
        raise ValueError(f"labels={labels!r} has a duplicate. Give each number its own label.")


def _append_sentence(text: str, sentence: str) -> str:
    """Continue the last paragraph, or start a new one after a table, list, code or quotation."""
    last_block = text.rpartition("\n\n")[2]
    is_paragraph = "\n" not in last_block and not last_block.startswith(">")
    return f"{text} {sentence}" if is_paragraph else f"{text}\n\n{sentence}"


def _unwrap_paragraphs(text: str) -> str:
    """Join each paragraph's lines, so that a number at a line start cannot begin a list."""
    blocks = re.split(r"(?s)(```.*?```|\n\n+)", remove_indentation(text))
    verbatim_pattern = re.compile(r"(?ms)\A\s*\Z|^(```|\||- )|^1\. .*^2\. ")
    return "".join(
        block if verbatim_pattern.search(block) else re.sub(r"(?<=.)\n(?=.)", " ", block)
        for block in blocks
    )
