"""Random terms, played through the commands and a fake platform against a model of the grades."""

import copy
import os
import random
import time
from dataclasses import dataclass, field

import pytest

from support.course_driver import BY_HAND_OPTIONS, find_answer_cell
from support.fake_platforms import FakeBlackboard, FakeCanvas, FakeMoodle
from support.platforms import PEOPLE
from support.students import update_record

SEED_COUNT = int(os.environ.get("COURSE_TERM_SEEDS", 3))
QUESTION_COUNT, EVENT_COUNT = 3, 45


@dataclass
class StudentModel:
    """`files` holds the graded files as (time, is_from_platform, points by question)."""

    files: list = field(default_factory=list)
    overrides: dict = field(default_factory=dict)
    was_edited: bool = False
    manual_grade: float | None = None

    def get_points(self):
        best = None
        for _, is_from_platform, points in sorted(self.files):
            if is_from_platform or best is None or sum(points) >= sum(best):
                best = points
        return best

    def get_total(self):
        if not self.files and not self.was_edited:
            return None
        points = self.get_points() or [0] * QUESTION_COUNT
        return sum(self.overrides.get(index, earned) for index, earned in enumerate(points))


class TermSimulation:
    def __init__(self, course, platform_type, seed, monkeypatch):
        self.course, self.rng, self.now = course, random.Random(seed), time.time()
        monkeypatch.setattr(time, "time", lambda: self.now)
        self.platform = platform_type(PEOPLE, self.rng.choice([3, 10, 50, 1000]))
        assert (
            course.create_assignment(self.platform.export_gradebook(), *BY_HAND_OPTIONS, "05.1")
            == 0
        )
        self.platform.upload_feedback()  # The handouts go out as feedback files.
        self.ids = dict(zip(PEOPLE, course.list_directories(), strict=True))
        self.solved = {person: course.solve_handout(self.ids[person]) for person in PEOPLE}
        self.models = {person: StudentModel() for person in PEOPLE}
        self.on_platform, self.mailed = {}, []
        self.totals = None  # Those of the last run of `grade`.
        self.unexported_changes = set()
        self.upload_count = 0

    def run_events(self):
        events = [
            self.submit_on_platform,
            self.send_mail,
            self.edit_question_points,
            self.set_grade,
            self.run_grading,
        ]
        for event in self.rng.choices(events, [4, 2, 2, 1.5, 4], k=EVENT_COUNT):
            self.now += 600
            event(self.rng.choice(PEOPLE))

    def write_notebook(self, person, path, is_from_platform):
        """Save a notebook with random answers, or now and then with its outputs cleared."""
        notebook, has_outputs = copy.deepcopy(self.solved[person]), self.rng.random() < 0.85
        points = [int(has_outputs and self.rng.random() < 0.6) for _ in range(QUESTION_COUNT)]
        for number, is_correct in enumerate(points, 1):
            cell = find_answer_cell(notebook, number)
            update_record(cell, time=self.now, **({} if is_correct else {"value": [-0.5]}))
            cell["outputs"] *= has_outputs
        self.course.submit_notebook(notebook, path)
        return self.now * has_outputs, is_from_platform, points

    def submit_on_platform(self, person):
        self.on_platform[person] = self.write_notebook(person, self.platform.get_path(person), True)

    def send_mail(self, person):
        path = self.course.root / "mail" / str(self.now) / "assignment.ipynb"
        self.mailed.append((path, person, self.write_notebook(person, path, False)))

    def edit_question_points(self, person):
        index, model = self.rng.randrange(QUESTION_COUNT), self.models[person]
        if self.totals is not None:
            earned = (model.get_points() or [0] * QUESTION_COUNT)[index]
            points = self.rng.choice([0, 0.5, 1])
            self.course.edit_points(self.ids[person], **{f"q{index + 1}": str(points)})
            if points != model.overrides.get(index, earned):
                model.was_edited = True
                model.overrides.pop(index, None)
                model.overrides |= {index: points} if points != earned else {}
            self.run_grading(person, source=())

    def set_grade(self, person):
        """Give a grade that no total scales to or, to a student without any, the 0."""
        model = self.models[person]
        if self.totals and self.totals[person] is None and model.manual_grade is None:
            self.platform.set_grade(person, 0)
        else:
            model.manual_grade = self.rng.randrange(int(self.platform.maximum)) + 0.07
            self.platform.set_grade(person, model.manual_grade)
            self.unexported_changes.add(person)

    def choose_source(self):
        """Return one mailed file or all that are on the platform, and add them to the model."""
        if self.mailed and self.rng.random() < 0.5:
            path, person, file = self.mailed.pop(self.rng.randrange(len(self.mailed)))
            self.models[person].files.append(file)
            return [path]
        for person, file in self.on_platform.items():
            self.models[person].files.append(file)
        return [self.course.submission_directory]

    def needs_gradebook_export(self, totals):
        """Moodle protects a manual grade by itself, unless that student's points have changed."""
        if isinstance(self.platform, FakeMoodle) and self.totals:
            return any(totals[person] != self.totals[person] for person in self.unexported_changes)
        return bool(self.unexported_changes)

    def run_grading(self, _, source=None):
        arguments = [*(self.choose_source() if source is None else source)]
        totals = {person: model.get_total() for person, model in self.models.items()}
        if self.needs_gradebook_export(totals) or self.rng.random() < 0.5:
            arguments += self.course.write_sheet(self.platform.export_gradebook())
            os.utime(arguments[-1], (self.now, self.now))
            self.unexported_changes.clear()
        assert self.course.run_grade(*arguments) == 0
        self.totals = totals
        assert [float(row["total"]) for row in self.course.read_rows()] == [
            total or 0 for total in totals.values()
        ]
        if self.rng.random() < 0.75:
            self.upload_grades()

    def upload_grades(self):
        self.now += 300
        before = dict(self.platform.grades)
        self.platform.upload_grades(self.course.directory)
        self.platform.upload_feedback()
        self.upload_count += 1
        for person, model in self.models.items():
            if (expected := model.manual_grade) is None and self.totals[person] is not None:
                expected = round(self.platform.maximum * self.totals[person] / QUESTION_COUNT, 2)
            elif expected is None:
                expected = before.get(person)
            assert self.platform.grades.get(person) == expected, person


@pytest.mark.slow
@pytest.mark.parametrize("seed", range(SEED_COUNT))
@pytest.mark.parametrize("platform_type", [FakeMoodle, FakeCanvas, FakeBlackboard])
def test_platform_grades_match_model_after_every_upload(course, platform_type, seed, monkeypatch):
    term = TermSimulation(course, platform_type, f"{platform_type.__name__} {seed}", monkeypatch)
    term.run_events()
    assert term.upload_count >= 3
