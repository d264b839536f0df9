"""Which method is better?"""

import numpy as np
from scipy import stats

from course_utils.exercises import Choice, Draw, Number, Question, template
from course_utils.exercises.writing import listed, run, table


@template(
    "22.1",
    title="Correct the margin",
    kind="by hand",
    minutes=5,
    by_hand=True,
    section="The corrected interval",
    hint="How many differences are there in all? And how many test rows for each training row?",
    next_hint="Add 1 / (folds × repeats) and 1 / (folds − 1). Multiply the root of that sum by "
    "the standard deviation and by t.",
    why="With this sum you can check a paper that gives only the mean and spread of its folds.",
)
def corrected_margin(draw: Draw) -> Question:
    k, repeats = draw.pick(10, [4, 5, 8, 10]), draw.pick(5, range(2, 7))
    std, difference = draw.pick(42, range(15, 90)) / 1000, draw.pick(21, range(8, 50)) / 1000
    count = k * repeats
    t = round(stats.t.ppf(0.975, count - 1), 2)
    margin, naive_margin = t * std * np.sqrt(1 / count + 1 / (k - 1)), t * std / np.sqrt(count)
    draw.require(abs(difference - margin) > 0.002)
    verdict = "lies above zero" if difference > margin else "holds zero, so the question is open"
    return Question(
        text=f"""
            Two methods meet the same {repeats} repeats of {k}-fold cross-validation. Their
            differences in accuracy have a mean of {difference:g} and a standard deviation of
            {std:g}. What is the **margin**, or half the width, of Nadeau and Bengio's
            corrected 95% interval? Their correction adds the ratio of test rows to training rows
            to the usual 1 / (number of differences). Take $t$ = {t:g}, and answer as a decimal.""",
        name="margin",
        solution=f"""
            margin = {t:g} * {std:g} * np.sqrt(1 / {count} + 1 / {k - 1})
            print(f"{{margin:.3g}}")""",
        explanation=f"""
            The lead is {difference:g} ± {margin:.3g}. That interval {verdict}. The naive margin
            would have been only {naive_margin:.3g}.""",
        key=Number(
            margin,
            {
                "That is the naive margin, which takes the folds to be independent.": naive_margin,
                "That divides the test rows by all rows. Divide them by the training rows.": (
                    t * std * np.sqrt(1 / count + 1 / k)
                ),
                "That counts the differences of one repeat only.": (
                    t * std * np.sqrt(1 / k + 1 / (k - 1))
                ),
                "That is the corrected standard error. Multiply it by t.": margin / t,
            },
        ),
    )


@template(
    "22.2",
    title="Read the appendix",
    kind="by hand",
    minutes=4,
    by_hand=True,
    section="The best of five seeds",
    hint="Which score would you expect from each network, with a seed that nobody has tried?",
    next_hint="Take the mean of each row, and subtract the old network's from the new one's.",
    why="A reader who trains the network again gets an ordinary seed, and not your best one.",
)
def mean_difference_over_seeds(draw: Draw) -> Question:
    base_score = draw.pick(840, range(700, 900))
    old, new = (
        (base_score + draw.randint(-25, 26, 5)) / 10,
        (base_score + draw.randint(-15, 46, 5)) / 10,
    )
    difference, claimed_difference = new.mean() - old.mean(), new.max() - old[0]
    draw.require(difference > 0.2 and claimed_difference > difference + 1)
    return Question(
        text=f"""
            A paper says that its new network beats the old one by {claimed_difference:.1f} points.
            Its appendix has the test accuracy of every run, in per cent:

            {table(["Run", 1, 2, 3, 4, 5], ["Old", *old], ["New", *new])}

            Estimate the new network's **lead with a fresh seed**, on average, in points.""",
        name="seed_lead",
        solution=f"""
            old = {old.tolist()}
            new = {new.tolist()}
            seed_lead = np.mean(new) - np.mean(old)
            print(f"{{seed_lead:.2f}}")""",
        explanation=f"""
            The means are {new.mean():.2f} and {old.mean():.2f}, so the lead is {difference:.2f}
            points. The paper set its best run against the old network's first. Even the honest lead
            needs an interval, and it describes only this split of the rows.""",
        key=Number(
            difference,
            {
                "That is the paper's claim: the best new run against the first old one.": (
                    claimed_difference
                ),
                "That compares the two luckiest runs. Use all of them.": new.max() - old.max(),
                "That is the best new run against the old mean. Treat both alike.": (
                    new.max() - old.mean()
                ),
                "That is old minus new. Subtract the other way round.": -difference,
            },
        ),
    )


@template(
    "22.3",
    title="Wins on many data sets",
    kind="compute",
    minutes=5,
    by_hand=False,
    section="The sign test",
    hint="Each data set with a winner is one toss of a coin. How many tosses are there?",
    next_hint="Give `scipy.stats.binomtest` the wins, and the wins plus the losses.",
    why="For a claim about methods in general, the evidence is counted in data sets.",
)
def sign_test(draw: Draw) -> Question:
    losses, ties = draw.pick(4, range(2, 13)), draw.pick(2, range(1, 5))
    wins = losses + draw.pick(7, range(3, 13))
    total, p_value = wins + losses + ties, stats.binomtest(wins, wins + losses).pvalue
    verdict = "a poor" if p_value < 0.05 else "still a fair"
    return Question(
        text=f"""
            Two methods are cross-validated on {total} data sets, with 50 folds on each. By its
            mean score, the new method wins on {wins} and loses on {losses}. The rest are ties,
            which you leave out. What is the **p-value** of the exact, two-sided sign test?""",
        name="p_value",
        solution=f"""
            from scipy.stats import binomtest

            p_value = binomtest({wins}, {wins} + {losses}).pvalue
            print(f"{{p_value:.3g}}")""",
        explanation=f"""
            A fair coin splits {wins + losses} tosses at least this unevenly with a chance of
            {p_value:.3g}. By the custom of 0.05, luck is {verdict} explanation. The number of
            folds plays no part: they only help to find the winner on each data set.""",
        key=Number(
            p_value,
            {
                "That counts one direction only. Either method could have led.": p_value / 2,
                "That counts the ties as losses. Leave them out.": (
                    stats.binomtest(wins, total).pvalue
                ),
                "That counts the ties as wins. Leave them out.": (
                    stats.binomtest(wins + ties, total).pvalue
                ),
                "That is the share of wins, not a p-value.": wins / (wins + losses),
            },
        ),
    )


@template(
    "22.4",
    title="As good, and cheaper",
    kind="choose and defend",
    minutes=4,
    by_hand=True,
    section="Better, equal or open?",
    hint="Look at both ends of each interval, and not at its middle.",
    next_hint="Which interval lies wholly between −1.5 and +1.5?",
    why="Failing to find a difference is easy with few rows. Showing that it is small is not.",
)
def equivalent_method() -> Question:
    differences = {
        "P": (0.0, -3.1, 3.1),
        "Q": (0.7, 0.2, 1.2),
        "R": (0.5, -0.9, 1.9),
        "S": (3, 1.8, 4.2),
    }
    rows = [[name, *numbers] for name, numbers in differences.items()]
    names = listed((f'`"{name}"`' for name in differences), last="or")
    return Question(
        text=f"""
            Your team's method is slow. You agreed beforehand that a difference of less than 1.5
            points of accuracy does not matter. Here is its lead over four fast methods, in
            points, with the ends of the corrected 95% interval:

            {table(["Fast method", "Lead", "From", "To"], *rows)}

            Which one is **shown to be as good**, within that equivalence margin: {names}?
            Say what you
            would write about each of the others.""",
        name="as_good",
        solution='as_good = "Q"',
        explanation="""
            Q is a little worse, since its interval leaves out zero, but the whole interval is
            too small to matter. For P and R the question is open. S is worse by enough to
            matter.""",
        key=Choice(
            "Q",
            {
                "Its lead is zero, but a difference of 3 points fits the data too.": "P",
                "Its interval holds zero, but it also reaches beyond the equivalence margin.": "R",
                "Its whole interval lies beyond the equivalence margin: it is clearly worse.": "S",
            },
            fillers=["fast", "method"],
        ),
    )


@template(
    "22.5",
    title="A chapter on wines",
    kind="run an evaluation",
    minutes=12,
    by_hand=False,
    section="The corrected interval",
    hint="Score both methods with `cv=folds`, and subtract fold by fold. How many folds has one "
    "repeat?",
    next_hint="With `d` the 30 differences, the margin is "
    "`stats.t.ppf(0.975, 29) * d.std(ddof=1) * np.sqrt(1 / 30 + 1 / 9)`.",
    why="These few lines are the whole comparison, and they work for any two methods.",
)
def corrected_interval_on_wine_data() -> Question:
    given_code = """
        from scipy import stats
        from sklearn.datasets import load_wine
        from sklearn.model_selection import RepeatedStratifiedKFold, cross_val_score
        from sklearn.neighbors import KNeighborsClassifier
        from sklearn.pipeline import make_pipeline
        from sklearn.preprocessing import StandardScaler
        from sklearn.tree import DecisionTreeClassifier

        X, y = load_wine(return_X_y=True)
        neighbours = make_pipeline(StandardScaler(), KNeighborsClassifier())
        tree = DecisionTreeClassifier(random_state=1234)
        folds = RepeatedStratifiedKFold(n_splits=10, n_repeats=3, random_state=1234)"""
    X, y, folds, cross_val_score, *methods = run(
        given_code, "X, y, folds, cross_val_score, neighbours, tree"
    )
    scores_a, scores_b = (cross_val_score(method, X, y, cv=folds) for method in methods)
    difference, scale = (
        np.mean(scores_a - scores_b),
        stats.t.ppf(0.975, 29) * np.std(scores_a - scores_b, ddof=1),
    )
    margin = scale * np.sqrt(1 / 30 + 1 / 9)
    return Question(
        text="""
            Do nearest neighbours beat a decision tree at naming the vine of 178 wines? Compare
            their accuracy on the given folds.

            Give a pair, `(lead, margin)`: neighbours minus tree, and half the width of Nadeau
            and Bengio's corrected 95% interval. Use Student's $t$, and `ddof=1` for the standard
            deviation. Then write the sentence for a thesis, with a baseline.""",
        given=given_code,
        name="wine_lead",
        solution="""
            a = cross_val_score(neighbours, X, y, cv=folds)
            b = cross_val_score(tree, X, y, cv=folds)
            d = a - b
            margin = stats.t.ppf(0.975, 29) * d.std(ddof=1) * np.sqrt(1 / 30 + 1 / 9)
            wine_lead = (d.mean(), margin)
            baseline = np.bincount(y).max() / len(y)
            print(f"neighbours {a.mean():.3f}, tree {b.mean():.3f}, baseline {baseline:.3f}")
            print(f"lead {d.mean():.4f} ± {margin:.4f}")""",
        explanation=f"""
            For the thesis: "With default settings, nearest neighbours led a tree by
            {difference:.3f} in accuracy (corrected 95% interval {difference - margin:.3f} to
            {difference + margin:.3f}). Both were far above the baseline of 0.40." With only 178
            wines the margin is nearly as large as the lead, so the evidence is weak and the size of
            the lead very unsure.""",
        key=Number(
            (difference, margin),
            {
                "That is tree minus neighbours. Subtract the other way round.": (
                    -difference,
                    margin,
                ),
                "That is the naive margin, which takes the folds to be independent.": (
                    (difference, scale / np.sqrt(30))
                ),
                "That is the correction for five folds. Here one repeat has ten.": (
                    (difference, scale * np.sqrt(1 / 30 + 1 / 4))
                ),
                "That takes k to be 30. It is the number of folds in one repeat.": (
                    (difference, scale * np.sqrt(1 / 30 + 1 / 29))
                ),
            },
        ),
    )
