"""After launch"""

import numpy as np
import pandas as pd
from scipy.special import expit
from sklearn.metrics import roc_auc_score

from course_utils.exercises import Draw, Number, Question, template
from course_utils.exercises.writing import listed, outcomes, run, table


@template(
    "21.1",
    title="Have the visitors changed?",
    kind="by hand",
    minutes=6,
    by_hand=True,
    section="PSI: has a column moved?",
    hint="The two rows have different totals. Turn each into shares first.",
    next_hint="For each device, multiply the change in its share by the natural logarithm of new "
    "over old. Add the three results.",
    why="Every term is positive, so a share that falls cannot cancel one that rises.",
)
def psi_of_devices(draw: Draw) -> Question:
    phone, tablet = draw.pick(40, range(30, 51)), draw.pick(10, range(8, 20))
    phone_increase, tablet_decrease = draw.pick(25, range(10, 30)), draw.pick(5, range(2, 7))
    old = np.array([phone, 100 - phone - tablet, tablet]) / 100
    new = old + np.array([phone_increase, tablet_decrease - phone_increase, -tablet_decrease]) / 100
    old_counts, new_counts = np.rint(2000 * old).astype(int), np.rint(500 * new).astype(int)
    terms = (new - old) * np.log(new / old)
    count_table = table(
        ["", "Phone", "Computer", "Tablet"], ["Training", *old_counts], ["This week", *new_counts]
    )
    return Question(
        text=f"""
            A shop's model uses the visitor's device. Here are the visits in its training rows, and
            this week's.

            {count_table}

            What is the **PSI** of the device? Use the natural logarithm, and take the shares as
            they are, with no smoothing.""",
        name="device_psi",
        solution=f"""
            old = np.array({old_counts.tolist()}) / 2000
            new = np.array({new_counts.tolist()}) / 500
            device_psi = np.sum((new - old) * np.log(new / old))
            print(f"{{device_psi:.4f}}")""",
        explanation=f"""
            The three devices add {listed(terms.round(4))}. The sum says how far the visitors have
            moved. It does not say whether the model has suffered: for that, score it on this
            week's labels, device by device.""",
        key=Number(
            terms.sum(),
            {
                "You used the logarithm to base 10. PSI uses the natural one.": (
                    terms.sum() / np.log(10)
                ),
                "You weighted by the new share. Weight by the change in the share.": (
                    np.sum(new * np.log(new / old))
                ),
                "That is the mean of the three terms. Add them up.": terms.mean(),
                "You used the counts. Turn them into shares first.": (
                    np.sum((new_counts - old_counts) * np.log(new_counts / old_counts))
                ),
            },
        ),
    )


@template(
    "21.2",
    title="The parcels that nobody opened",
    kind="by hand",
    minutes=4,
    by_hand=True,
    section="Labels only for those who were called",
    hint="The lottery stands for all the parcels that the model passed.",
    next_hint="Multiply the lottery's share of bad parcels by the number passed. Those are the "
    "model's misses.",
    why="A small share of a large pile can be most of the cases, and only a lottery finds it.",
)
def recall_from_random_audit(draw: Draw) -> Question:
    flagged, tp = draw.pick(800, range(500, 1000, 50)), draw.pick(240, range(120, 320, 10))
    passed, opened = draw.pick(20_000, range(15_000, 40_000, 1000)), 1000
    audit_positives = draw.pick(18, range(12, 35))
    fn = passed * audit_positives / opened
    return Question(
        text=f"""
            A model flags {flagged} parcels at a border. Officers open them all, and {tp} hold
            banned goods. The model passes {passed:,} other parcels. Officers open {opened:,} of
            those, chosen by lottery, and {audit_positives} hold banned goods.
            Estimate the model's **recall**.""",
        name="recall",
        solution=f"""
            missed = {passed} * {audit_positives} / {opened}
            recall = {tp} / ({tp} + missed)
            print(f"{{recall:.3f}}")""",
        explanation=f"""
            The model missed about {fn:.0f} bad parcels, and found {tp}. Counting only the
            opened parcels would give a recall of {tp / (tp + audit_positives):.0%}. The estimate
            rests on just {audit_positives} finds in the lottery, so report it with an interval.""",
        key=Number(
            tp / (tp + fn),
            {
                "You counted only the opened parcels. Scale the lottery up to all that passed.": (
                    tp / (tp + audit_positives)
                ),
                "That is the precision of the flags.": tp / flagged,
                "That is the share of bad parcels that the model missed.": fn / (tp + fn),
                "Divide by all the bad parcels, both found and missed.": tp / fn,
            },
        ),
    )


@template(
    "21.3",
    title="Read a trial",
    kind="by hand",
    minutes=5,
    by_hand=True,
    section="A randomised trial",
    hint="Each arm's standard error is its standard deviation over the square root of its size.",
    next_hint="Add the two squared standard errors, take the square root, and multiply by 1.96.",
    why="Both arms have their own luck, so the difference is less sure than either mean.",
)
def ab_test_difference_and_margin(draw: Draw) -> Question:
    old_mean, difference = draw.pick(120, range(80, 200)) / 10, draw.pick(15, range(4, 30)) / 10
    old_std, new_std = draw.pick(30, range(22, 36)), draw.pick(32, range(24, 40))
    old_size, new_size = (
        draw.pick(3600, range(3000, 6000, 100)),
        draw.pick(1600, range(900, 2000, 100)),
    )
    old_error, new_error = old_std / np.sqrt(old_size), new_std / np.sqrt(new_size)
    margin, new_mean = 1.96 * np.hypot(old_error, new_error), round(old_mean + difference, 1)
    verdict = (
        "lies above zero, so luck is a poor explanation for the lead"
        if difference > margin
        else "includes zero. The trial has not shown a gain, and it has not ruled one out"
    )
    arm_table = table(
        ["Arm", "Customers", "Mean spending (€)", "Standard deviation (€)"],
        ["Old model", old_size, old_mean, old_std],
        ["New model", new_size, new_mean, new_std],
    )
    return Question(
        text=f"""
            A shop gave each customer to one of two models by lottery.

            {arm_table}

            What is the **lead**, the new model's mean minus the old one's? And what is the 95%
            **margin** of that difference, which is 1.96 standard errors?""",
        notebook_instruction="Give a pair: `(lead, margin)`.",
        labels=("Lead of the new model (euros)", "95% margin of the lead (euros)"),
        name="trial",
        solution=f"""
            standard_error = np.sqrt({old_std}**2 / {old_size} + {new_std}**2 / {new_size})
            trial = ({new_mean:g} - {old_mean:g}, 1.96 * standard_error)
            print(f"{{trial[0]:.2f}} ± {{trial[1]:.3f}}")""",
        explanation=f"""
            The lead is €{difference:.2f} a customer, give or take €{margin:.2f}. The interval
            {verdict}.""",
        key=Number(
            (difference, margin),
            {
                "You added the two margins. Add the squared standard errors.": (
                    (difference, 1.96 * (old_error + new_error))
                ),
                "That is the margin of the new arm alone.": (difference, 1.96 * new_error),
                "That is the standard error. The margin is 1.96 times as large.": (
                    (difference, margin / 1.96)
                ),
            },
        ),
    )


@template(
    "21.4",
    title="Read the log",
    kind="run an evaluation",
    minutes=10,
    by_hand=False,
    section="Scores by window",
    hint="Count the missing labels in each month first. Then score one month at a time.",
    next_hint='Keep the months with no missing label, loop over `groupby("month")`, and give '
    "`roc_auc_score` the forecasts as they are.",
    why="A score by window, on complete labels, measures the choice that is really being made.",
)
def mean_monthly_auc(draw: Draw) -> Question:
    month = np.repeat(np.arange(1, 6), 250)
    season, risk = np.linspace(-2, 0.5, 5)[month - 1], draw.normal(size=len(month))
    has_left = outcomes(draw, season + draw.uniform(0.3, 1.1) * risk)
    is_known = (month < 5) | ((has_left == 1) & (draw.rand(len(month)) < 0.3))
    log = pd.DataFrame(
        {
            "month": month,
            "forecast": expit(season + 0.7 * risk).round(3),
            "left": np.where(is_known, has_left, np.nan),
        }
    )
    complete = log[log["month"] < 5]

    def compute_monthly_aucs(rows: pd.DataFrame) -> np.ndarray:
        months = rows.groupby("month")
        return np.array([roc_auc_score(part["left"], part["forecast"]) for _, part in months])

    aucs, pooled_auc = (
        compute_monthly_aucs(complete),
        roc_auc_score(complete["left"], complete["forecast"]),
    )
    draw.require(pooled_auc > aucs.mean() + 0.02)
    return Question(
        text="""
            Each month, a gym offers a discount to the members who are most likely to leave. The
            simulated table `gym_log` holds the `month`, the model's `forecast`, and whether the
            member `left`. That column is empty where the answer is not known yet.

            Compute the AUC of each month **whose labels have all arrived**. What is the mean of
            those AUCs?""",
        tables={"gym_log": log},
        name="monthly_auc",
        solution="""
            from sklearn.metrics import roc_auc_score

            aucs = [
                roc_auc_score(rows["left"], rows["forecast"])
                for _, rows in gym_log.groupby("month")
                if rows["left"].notna().all()
            ]
            monthly_auc = np.mean(aucs)
            print(f"{monthly_auc:.3f}")""",
        explanation=f"""
            The four complete months score {listed(aucs.round(2))}, where guessing gets 0.5. Scored
            together they would give {pooled_auc:.2f}, with credit for telling months apart. In
            month 5 only some who left are known so far: labels that come early are not a random
            sample.""",
        key=Number(
            aucs.mean(),
            {
                "You scored the complete months together. Score each by itself.": pooled_auc,
                "You scored all the known labels together. Score each complete month.": (
                    roc_auc_score(has_left[is_known], log["forecast"][is_known])
                ),
                "You counted an unknown label as a member who stayed.": (
                    compute_monthly_aucs(log.fillna(0)).mean()
                ),
                "You turned the forecasts into labels. AUC needs them as they are.": (
                    compute_monthly_aucs(
                        complete.assign(forecast=complete["forecast"] >= 0.5)
                    ).mean()
                ),
            },
        ),
    )


@template(
    "21.5",
    title="The cheapest retraining",
    kind="run an evaluation",
    minutes=12,
    by_hand=False,
    section="When to retrain",
    hint="For a window that begins at `start`, which 2,000 labels are the newest to have arrived?",
    next_hint="The updated rule gives `y[start - 4000 : start - 2000].mean()`. Collect one "
    "probability for each call, and then take the mean of the squared differences.",
    why="A replay is honest only if each forecast uses the labels that had arrived by then.",
)
def brier_of_updated_base_rate() -> Question:
    given_code = """
        from course_utils import load_data

        y = (load_data("bank_data.csv")["y"] == "yes").to_numpy(int)
        launch = len(y) * 2 // 3
        starts = range(launch, len(y), 2000)  # The first call of each window."""
    y, launch = run(given_code, "y, launch")

    def compute_errors(window_lag: int) -> tuple[np.ndarray, np.ndarray]:
        starts = np.arange(launch, len(y), 2000) - 2000 * window_lag
        updated = np.repeat([y[start : start + 2000].mean() for start in starts], 2000)
        return y[:launch].mean() - y[launch:], updated[: len(y) - launch] - y[launch:]

    def compute_briers(window_lag: int) -> tuple[float, ...]:
        return tuple(np.square(compute_errors(window_lag)).mean(axis=1))

    return Question(
        text="""
            Before you retrain a model, try updating one number. Two rules give every client of
            a window the same probability:

            - the **frozen** rule gives the share of yes in all the calls before the launch;
            - the **updated** rule gives the share of yes in the newest 2,000 calls whose labels
              have arrived. The 2,000 calls just before the window have no labels yet.

            Replay both on the windows of 2,000 calls that the next cell defines. Score each on
            all the calls after the launch with the **Brier score**: the mean squared difference
            between the probability and the outcome. Give a pair, `(frozen, updated)`.""",
        given=given_code,
        name="briers",
        solution="""
            rates = [y[start - 4000 : start - 2000].mean() for start in starts]
            updated = np.repeat(rates, 2000)[: len(y) - launch]
            briers = [np.mean((p - y[launch:]) ** 2) for p in (y[:launch].mean(), updated)]
            print(f"frozen {briers[0]:.4f}, updated {briers[1]:.4f}")""",
        explanation="""
            The updated rule has the lower Brier score. It even beats the lesson's frozen
            model, although it knows nothing about any client. So this is the baseline for a
            retrained model's probabilities. It cannot say whom to call first, though: within a
            window, its AUC is 0.5.""",
        key=Number(
            compute_briers(2),
            {
                "You used the window just before, whose labels have not arrived.": (
                    compute_briers(1)
                ),
                "You used each window's own labels, which come from the future.": compute_briers(0),
                "You did not square the differences.": (
                    tuple(np.abs(compute_errors(2)).mean(axis=1))
                ),
            },
        ),
    )
