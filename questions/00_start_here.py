"""A first taste of `check`"""

from course_utils.exercises import Number, Question, template


@template(
    "00.1",
    title="Tomorrow's emails",
    kind="by hand",
    minutes=2,
    by_hand=True,
    section="A fair test",
    hint="Which emails were new to the filter, and what share of those did it get right?",
    next_hint="Leave out the training emails. Divide the right test answers by the 50 test emails.",
    why="Only the emails that were new to the filter say how it will do tomorrow.",
)
def expected_accuracy() -> Question:
    return Question(
        text="""
            A spam filter is right on 95 of its 100 training emails and on 35 of its 50 test
            emails. **What accuracy should we expect on tomorrow's emails?**""",
        name="answer",
        solution="answer = 35 / 50",
        explanation="Tomorrow's emails will be new to the filter, as the test emails were.",
        key=Number(
            35 / 50,
            {
                "That is the score on the training rows, which the filter has already seen.": 95
                / 100,
                "You added the training rows to the test rows, which flatters the filter.": 130
                / 150,
                "That is the share of mistakes. Accuracy is the share of right answers.": 15 / 50,
            },
        ),
    )


@template(
    "00.2",
    title="A rule that reads nothing",
    kind="by hand",
    minutes=2,
    by_hand=True,
    section="Better than guessing?",
    hint="Go through the 50 test emails. For how many is “not spam” the right answer?",
    next_hint="The rule is right on every test email that is not spam. Divide their number by 50.",
    why="A rule that reads nothing beats the filter's 0.7. Always ask for the baseline.",
)
def baseline_accuracy() -> Question:
    return Question(
        text="""
            Of the spam filter's 50 test emails, 10 are spam. **What is the accuracy of a
            baseline that always answers "not spam"?**""",
        name="answer",
        solution="answer = 40 / 50",
        explanation="The rule is right on the 40 emails that are not spam.",
        key=Number(
            40 / 50,
            {
                "That is the accuracy of tossing a coin. This rule always gives one answer.": 1 / 2,
                "That is the share of spam: the emails that this rule gets wrong.": 10 / 50,
            },
        ),
    )
