"""Leakage and honest splits"""

import numpy as np
import pandas as pd
from sklearn.feature_selection import SelectKBest
from sklearn.model_selection import (
    GroupKFold,
    TimeSeriesSplit,
    cross_val_score,
    cross_validate,
)
from sklearn.naive_bayes import GaussianNB
from sklearn.pipeline import make_pipeline
from sklearn.tree import DecisionTreeRegressor

from course_utils.exercises import Choice, Draw, Function, Number, Question, template
from course_utils.exercises.writing import measurements, run


@template(
    "11.1",
    title="Will it be sent back?",
    kind="find the flaw",
    minutes=4,
    by_hand=True,
    section="A feature from the future",
    hint="Stand at the checkout. Which of the four values does not exist yet?",
    why="A leak is defined by when a value becomes known, not by how strong it is.",
)
def leaking_feature() -> Question:
    return Question(
        text="""
            A clothes shop wants to predict, **at the checkout**, whether an order will be
            returned.

            | Column | Meaning | AUC alone |
            | --- | --- | --- |
            | `earlier_returns` | how many orders the customer had returned before that day | 0.81 |
            | `sizes_ordered` | how many sizes of the same item are in the basket | 0.72 |
            | `review_stars` | the stars that the customer gave this order, if any | 0.66 |
            | `promised_days` | the delivery time shown on the order page | 0.54 |

            Which column must go? Give its name in quotes.""",
        name="leak",
        solution='leak = "review_stars"',
        explanation="""
            The review is written after the parcel arrives, often after the decision to return
            it. It is not the strongest column, so a ranking by AUC would have accused the
            wrong one. `earlier_returns` is fine as defined. Counted over the customer's whole
            history, this order included, it would leak too.""",
        key=Choice(
            "review_stars",
            {
                "Strong is not the same as leaking: earlier returns are known at the checkout.": (
                    "earlier_returns"
                ),
                "The promise is made at the checkout. The real delivery time would be a leak.": (
                    "promised_days"
                ),
                "Two sizes hint at a return, but the shop sees them in the "
                "basket.": "sizes_ordered",
            },
        ),
    )


@template(
    "11.2",
    title="One shop at the airport",
    kind="by hand",
    minutes=5,
    by_hand=True,
    section="Which rows carry the error?",
    hint="An MAE times its number of rows is a total error, and totals can be subtracted.",
    next_hint="Take the airport's total error from the total of all. Divide by the rows left.",
    why="One mean described neither the ordinary shops nor the airport. Report both.",
)
def mae_without_one_group(draw: Draw) -> Question:
    days, mae = draw.pick(40, range(20, 70, 5)), draw.pick(12, range(9, 25))
    airport_mae = draw.pick(93, range(4 * mae, 9 * mae))
    rows, total_error, airport_error = 10 * days, 10 * days * mae, days * airport_mae
    other_error = total_error - airport_error
    return Question(
        text=f"""
            A bakery chain predicts daily sales in ten shops, holding out one shop at a time. Over
            all {rows} rows the MAE is {mae} loaves. On the {days} rows of the airport shop, far
            busier than any other, it is {airport_mae} loaves.

            What is the **MAE of the other nine shops**, in loaves?""",
        name="other_mae",
        solution=f"other_mae = ({rows} * {mae} - {days} * {airport_mae}) / ({rows} - {days})",
        explanation=f"""
            The errors add up to {total_error:,} loaves, of which {airport_error:,} belong to the
            airport. That leaves {other_error:,} over {rows - days} rows, or
            {other_error / (rows - days):.3g} loaves a day. The model serves an ordinary new shop
            far better. For the airport it had to extrapolate, since no shop in training was like
            it.""",
        key=Number(
            other_error / (rows - days),
            {
                "You divided by all the rows, but the airport's are gone.": other_error / rows,
                "That is the airport's share of the total error.": airport_error / total_error,
                "That is the total error of the other shops, not their mean.": other_error,
            },
        ),
    )


@template(
    "11.3",
    title="A leak detector",
    kind="write a function",
    minutes=7,
    by_hand=False,
    section="Splitting by group",
    hint="You need one True or False for each test row, and then their mean.",
    next_hint="`np.isin(a, b)` asks of each element of `a` whether it is in `b`. Take the mean.",
    why="If the model is meant for new groups, this should be 0. Run it on your own splits.",
)
def group_overlap_proportion() -> Question:
    samples = [("aabbbcd", "aaaef"), ("abc", "dde"), ("abbcdd", "bccx")]
    return Question(
        text="""
            Write `share_seen`. Its arguments are NumPy arrays that give the group, such as a
            patient's name, of each training row and each test row. It returns the **share of
            test rows whose group also occurs in the training rows**. `np.isin` may help.""",
        name="share_seen",
        solution="""
            def share_seen(train_groups: np.ndarray, test_groups: np.ndarray):
                return np.isin(test_groups, train_groups).mean()""",
        explanation="""
            `np.isin(a, b)` asks of each element of `a` whether it is in `b`, so the test rows
            come first. With many rows per group, a shuffled split gives almost 1 and
            `GroupKFold` gives 0. Neither is right in itself: the value should match what real
            use will bring.""",
        key=Function(
            lambda train_groups, test_groups: np.isin(test_groups, train_groups).mean(),
            [(np.array(list(train)), np.array(list(test))) for train, test in samples],
            {
                "That is the share of the training rows. Look from the test rows.": (
                    lambda train, test: np.isin(train, test).mean()
                ),
                "You counted each group once. The score averages over rows, so count rows.": (
                    lambda train, test: np.isin(np.unique(test), train).mean()
                ),
                "That is the share of test rows from new groups.": (
                    lambda train, test: 1 - np.isin(test, train).mean()
                ),
            },
        ),
    )


@template(
    "11.4",
    title="Just a little preparation",
    kind="find the flaw",
    minutes=10,
    by_hand=False,
    section="A pipeline keeps the folds apart",
    hint="The table of means is the model. Which rows may it learn from?",
    next_hint="Group `y_train` by `X_train['Suburb']`, map the means, and use `fillna`.",
    why="A mean of the target is a fitted model, however much it looks like tidying the data.",
)
def mae_without_target_leakage() -> Question:
    given_code = """
        from course_utils import load_data, prep_data

        sales = load_data("melb_data.csv").sample(600, random_state=11)
        suburb_means = sales.groupby("Suburb")["Price"].mean()

        X_train, X_test, y_train, y_test = prep_data(sales, "Price", seed=11)
        guess = X_test["Suburb"].map(suburb_means)
        print(f"test MAE {(guess - y_test).abs().mean():,.0f} Australian dollars")"""
    sales, X_train, X_test, y_train, y_test = run(
        given_code, "sales, X_train, X_test, y_train, y_test"
    )

    def compute_errors(prices: pd.Series, fallback: pd.Series = y_train) -> pd.Series:
        means = prices.groupby(sales["Suburb"]).mean()
        return (X_test["Suburb"].map(means).fillna(fallback.mean()) - y_test).abs()

    training_error = (y_train.groupby(X_train["Suburb"]).transform("mean") - y_train).abs().mean()
    return Question(
        text="""
            In the next cell, a colleague predicts a house's price by the mean price of its
            suburb. "There is no model, so nothing can leak," they say, "and I did split the
            rows."

            Find the flaw and repair it, with the same split. Where your repair leaves a test
            house without a prediction, use the mean price of all training rows. What is the
            honest **test MAE**, in dollars?""",
        given=given_code,
        name="honest_mae",
        solution="""
            training_means = y_train.groupby(X_train["Suburb"]).mean()
            honest_guess = X_test["Suburb"].map(training_means).fillna(y_train.mean())
            honest_mae = (honest_guess - y_test).abs().mean()
            baseline_mae = (y_train.median() - y_test).abs().mean()
            print(f"honest MAE {honest_mae:,.0f}, always the median {baseline_mae:,.0f}")""",
        explanation="""
            The means were computed before the split, so each test price was part of its own
            prediction. A house that is alone in its suburb was "predicted" perfectly. Done
            honestly, the error is much larger and most of the lead over the baseline is gone:
            a few sales per suburb are too few. This step is called target encoding, and
            scikit-learn's `TargetEncoder` does it safely inside a pipeline.""",
        key=Number(
            compute_errors(y_train).mean(),
            {
                "Those means still include the test prices.": compute_errors(sales["Price"]).mean(),
                "Those means come from the test rows alone, a larger leak.": (
                    compute_errors(y_test).mean()
                ),
                "You left out the houses in unseen suburbs: pandas skips a missing prediction.": (
                    compute_errors(y_train)[X_test["Suburb"].isin(X_train["Suburb"])].mean()
                ),
                "That is the error on the training rows.": training_error,
                "You filled the gaps with the mean of all rows, which includes the test prices.": (
                    compute_errors(y_train, sales["Price"]).mean()
                ),
            },
        ),
    )


@template(
    "11.5",
    title="Moving into new suburbs",
    kind="compute",
    minutes=10,
    by_hand=False,
    section="Splitting by group",
    hint="`cross_val_score` needs both a splitter that respects groups and the groups themselves.",
    next_hint="Pass both `cv=GroupKFold(5)` and `groups=houses['Suburb']`, and drop the sign.",
    why="This is the error for a suburb with no sales on record, which is what the agency asked.",
)
def grouped_mae_for_new_suburbs() -> Question:
    given_code = """
        from sklearn.model_selection import KFold, cross_val_score
        from sklearn.tree import DecisionTreeRegressor

        from course_utils import load_data

        houses = load_data("melb_data.csv").dropna(subset=["Lattitude", "Longtitude"])
        X, y = houses[["Rooms", "Lattitude", "Longtitude"]], houses["Price"]
        tree = DecisionTreeRegressor(min_samples_leaf=20, random_state=11)

        shuffled = KFold(5, shuffle=True, random_state=11)
        scores = cross_val_score(tree, X, y, cv=shuffled, scoring="neg_mean_absolute_error")
        print(f"MAE {-scores.mean():,.0f} Australian dollars")"""
    houses, X, y, tree, scores = run(given_code, "houses, X, y, tree, scores")
    scoring = "neg_mean_absolute_error"
    grouped_scores = cross_val_score(
        tree, X, y, cv=GroupKFold(5), groups=houses["Suburb"], scoring=scoring
    )
    return Question(
        text="""
            An estate agency will use the next cell's tree in suburbs where it has **no sales on
            record**. So far it has been scored on shuffled folds.

            Choose the splitter that rehearses the agency's task, with five folds and its other
            options left alone. The suburbs are in `houses["Suburb"]`. What is the **mean MAE
            of the five folds**, in dollars?""",
        given=given_code,
        name="new_suburb_mae",
        solution="""
            from sklearn.model_selection import GroupKFold

            suburbs = houses["Suburb"]
            grouped = cross_val_score(
                tree, X, y, cv=GroupKFold(5), groups=suburbs, scoring="neg_mean_absolute_error"
            )
            new_suburb_mae = -grouped.mean()
            print(f"MAE {new_suburb_mae:,.0f} Australian dollars")""",
        explanation="""
            `Suburb` is not a feature, but the coordinates give it away: on shuffled folds the
            tree has seen sales a few streets from every house. Holding out whole suburbs
            raises the error. The shuffled score is not wrong. It answers another question,
            about a new house in a suburb that the agency already knows.""",
        key=Number(
            -grouped_scores.mean(),
            {
                "An error cannot be negative: remove the sign of the `neg_` score.": (
                    grouped_scores.mean()
                ),
                "Those are shuffled folds, with the same suburbs on both sides.": -scores.mean(),
                "Those are plain folds, which ignore `groups`. Choose a splitter that uses them.": (
                    -cross_val_score(tree, X, y, cv=5, scoring=scoring).mean()
                ),
            },
            tolerance=0.005,  # GroupKFold assigns groups differently across scikit-learn versions.
        ),
    )


@template(
    "11.6",
    title="The bicycles",
    kind="choose and defend",
    minutes=4,
    by_hand=True,
    section="Leakage, drift or extrapolation?",
    hint="Was the test unfair? Are the new cases out of range? Has the outcome itself changed?",
    why="The same inputs now lead to another outcome. Retrain on recent rows, and keep watching.",
)
def failure_diagnosis() -> Question:
    return Question(
        text="""
            A city predicts bicycle hires from the weather and the day of the week. The model
            was tested on later months than it was trained on, and did just as well in its
            first year of use. Then a tram line opened. The weather is as it always was, but
            the predictions are now far too high.

            What is this: `"leakage"`, `"drift"`, `"extrapolation"` or `"overfitting"`? Say how
            you ruled out the others, and what you would do.""",
        name="diagnosis",
        solution='diagnosis = "drift"',
        explanation="""
            A good first year rules out leakage and overfitting, and familiar weather rules out
            extrapolation. What changed is the link between inputs and outcome: the same sunny
            Tuesday now brings fewer hires. No split could have foreseen the tram, and watching
            the inputs would not have raised an alarm. Keep comparing predictions with
            outcomes, and retrain on the weeks since the line opened.""",
        key=Choice(
            "drift",
            {
                "A leak would have shown from the first day, and the first year "
                "went well.": "leakage",
                "Extrapolation needs cases beyond the training range, and these are inside it.": (
                    "extrapolation"
                ),
                "Overfitting would have shown on the test rows already.": "overfitting",
            },
            spellings={"drift": ["concept drift"], "leakage": ["leak", "data leakage"]},
        ),
    )


@template(
    "11.7",
    title="A voice that it has never heard",
    kind="cross-validate",
    minutes=8,
    by_hand=False,
    section="Splitting by group",
    hint="Who must be new in each validation fold? Choose the splitter that sees to it.",
    next_hint='Pass both `cv=GroupKFold(5)` and `groups=recordings["speaker"]`.',
    why="The app will meet new people, so no person may be on both sides of a split.",
)
def grouped_mae_for_new_speakers(draw: Draw) -> Question:
    speakers, signal = measurements(draw, 25, pitch=160, tempo=4, tremor=2)
    age = (50 + 9 * signal + draw.normal(0, draw.uniform(4, 10), 25)).clip(18, 90).round()
    # Group sizes are distinct, so the folds do not depend on how GroupKFold breaks ties.
    speaker_ids = draw.permutation(np.repeat(np.arange(25), draw.permutation(np.arange(4, 29))))
    X = (speakers.to_numpy()[speaker_ids] * draw.normal(1, 0.02, (len(speaker_ids), 3))).round(3)
    y = age[speaker_ids].astype(int)
    tree = DecisionTreeRegressor(min_samples_leaf=3, random_state=0)
    scoring = "neg_mean_absolute_error"
    grouped_mae = -cross_val_score(
        tree, X, y, cv=GroupKFold(5), groups=speaker_ids, scoring=scoring
    ).mean()
    ungrouped_mae = -cross_val_score(tree, X, y, scoring=scoring).mean()
    draw.require(grouped_mae > 2 * ungrouped_mae)
    return Question(
        text="""
            An app guesses a person's `age` from one recording of their voice, and **its users are
            people whom it has never heard**. The simulated `recordings` hold several rows for each
            `speaker`. Cross-validate `voice_tree` with five folds that rehearse this use, and leave
            the splitter's other options alone. What is the **mean MAE**, in years?""",
        tables={
            "recordings": pd.DataFrame(X, columns=speakers.columns).assign(
                speaker=speaker_ids, age=y
            )
        },
        given="""
            from sklearn.tree import DecisionTreeRegressor

            voice_features = ["pitch", "tempo", "tremor"]
            voice_tree = DecisionTreeRegressor(min_samples_leaf=3, random_state=0)""",
        name="voice_mae",
        solution="""
            from sklearn.model_selection import GroupKFold, cross_val_score

            X, y, who = recordings[voice_features], recordings["age"], recordings["speaker"]
            scores = cross_val_score(
                voice_tree, X, y, cv=GroupKFold(5), groups=who, scoring="neg_mean_absolute_error"
            )
            voice_mae = -scores.mean()
            print(f"{voice_mae:.2f}")""",
        explanation=f"""
            Plain folds give {ungrouped_mae:.1f} years, because the tree recognises each voice and
            remembers its age. For new speakers the MAE is {grouped_mae:.1f}, beside about
            {np.abs(y - np.median(y)).mean():.1f} for always guessing the median. The table has
            {len(y)} rows, but only 25 people to learn from.""",
        key=Number(
            grouped_mae,
            {
                "Those are plain folds, with the same speakers on both sides.": ungrouped_mae,
                "You kept the minus sign of the `neg_` score.": -grouped_mae,
            },
        ),
    )


@template(
    "11.8",
    title="Next month's sales",
    kind="cross-validate",
    minutes=8,
    by_hand=False,
    section="Folds that respect time",
    hint="Each fold must learn from the past alone. Look at the order of the rows, too.",
    next_hint="Sort the rows by `day` first: `TimeSeriesSplit(5)` goes by position, not by date.",
    why="Each fold learned from the past and predicted the future, as the shop will have to.",
)
def time_series_split_mae(draw: Draw) -> Question:
    days, signal = measurements(draw, 360, temperature=18)
    days["day"] = np.arange(1, 361)
    growth = draw.uniform(0.3, 1) * days["day"]
    days["sold"] = (200 + growth + 15 * signal + draw.normal(0, 10, 360)).round().astype(int)
    shuffled_days = days.iloc[draw.permutation(360)].reset_index(drop=True)

    def compute_cv_mae(rows: pd.DataFrame, cv: TimeSeriesSplit | int) -> float:
        X, y = rows[["day", "temperature"]].to_numpy(), rows["sold"].to_numpy()
        tree = DecisionTreeRegressor(min_samples_leaf=5, random_state=0)
        return -cross_val_score(tree, X, y, cv=cv, scoring="neg_mean_absolute_error").mean()

    ordered_mae, shuffled_mae = (
        compute_cv_mae(days, TimeSeriesSplit(5)),
        compute_cv_mae(shuffled_days, 5),
    )
    draw.require(ordered_mae > 1.2 * shuffled_mae)
    return Question(
        text="""
            A growing shop predicts how many ice creams are `sold`, **for days that are still to
            come**. `shop_days` is its simulated record, straight from the database.
            Cross-validate `shop_tree` with five folds that rehearse this use, and leave the
            splitter's other options alone. What is the **mean MAE**?""",
        tables={"shop_days": shuffled_days},
        given="""
            from sklearn.tree import DecisionTreeRegressor

            shop_features = ["day", "temperature"]
            shop_tree = DecisionTreeRegressor(min_samples_leaf=5, random_state=0)""",
        name="shop_mae",
        solution="""
            from sklearn.model_selection import TimeSeriesSplit, cross_val_score

            in_order = shop_days.sort_values("day")
            X, y = in_order[shop_features], in_order["sold"]
            scores = cross_val_score(
                shop_tree, X, y, cv=TimeSeriesSplit(5), scoring="neg_mean_absolute_error"
            )
            shop_mae = -scores.mean()
            print(f"{shop_mae:.2f}")""",
        explanation=f"""
            Mixed folds give {shuffled_mae:.1f}, because the tree has seen the days on both sides of
            each one that it predicts. On later days the MAE is {ordered_mae:.1f}: sales keep
            growing, and a tree cannot predict more than it has seen. `TimeSeriesSplit` reads no
            dates, so the rows must be sorted first.""",
        key=Number(
            ordered_mae,
            {
                "Those folds mix the past with the future.": shuffled_mae,
                "Right splitter, but the rows are not in order of time.": (
                    compute_cv_mae(shuffled_days, TimeSeriesSplit(5))
                ),
                "Those are plain folds of sorted rows, and most of them learn from the future.": (
                    compute_cv_mae(days, 5)
                ),
                "You kept the minus sign of the `neg_` score.": -ordered_mae,
            },
        ),
    )


@template(
    "11.9",
    title="Ten genes of 200",
    kind="find the flaw",
    minutes=8,
    by_hand=False,
    section="A pipeline keeps the folds apart",
    hint="Selecting is learning. Which rows may the selection see in each round?",
    next_hint="Cross-validate `make_pipeline(SelectKBest(k=10), GaussianNB())` on all 200 genes.",
    why="Inside a pipeline, the selection is repeated in each round and sees no validation row.",
)
def auc_with_feature_selection_in_pipeline(draw: Draw) -> Question:
    X, y = draw.normal(size=(90, 200)).round(2), draw.permutation(np.arange(90) % 2)
    pipeline = make_pipeline(SelectKBest(k=10), GaussianNB())
    scores = cross_validate(pipeline, X, y, scoring=["roc_auc", "accuracy"])
    pipeline_auc = scores["test_roc_auc"].mean()
    X_selected = SelectKBest(k=10).fit_transform(X, y)
    leaky_auc = cross_val_score(GaussianNB(), X_selected, y, scoring="roc_auc").mean()
    draw.require(0.35 < pipeline_auc < 0.65 and leaky_auc > 0.7)
    genes = pd.DataFrame(X, columns=[f"gene_{number}" for number in range(200)])
    return Question(
        text=f"""
            > I kept the ten genes that differ most between our ill and healthy `samples`, with
            `SelectKBest(k=10)`. Then I cross-validated `GaussianNB()` on those ten, with `cv=5`.
            The AUC for `ill` is {leaky_auc:.2f}.

            Find the flaw and repair it, with the same two steps and the same folds. What is the
            honest **mean AUC** on these simulated rows?""",
        tables={"samples": genes.assign(ill=y)},
        name="gene_auc",
        solution="""
            from sklearn.feature_selection import SelectKBest
            from sklearn.model_selection import cross_val_score
            from sklearn.naive_bayes import GaussianNB
            from sklearn.pipeline import make_pipeline

            X, y = samples.drop(columns="ill"), samples["ill"]
            pipeline = make_pipeline(SelectKBest(k=10), GaussianNB())
            gene_auc = cross_val_score(pipeline, X, y, cv=5, scoring="roc_auc").mean()
            print(f"{gene_auc:.3f}")""",
        explanation=f"""
            The ten genes were chosen with every row's outcome in view, those of the validation rows
            included. Done honestly, the AUC is {pipeline_auc:.2f}, within luck of the 0.5 of
            guessing. That is right: these genes are pure noise.""",
        key=Number(
            pipeline_auc,
            {
                "Those genes were still selected on all rows.": leaky_auc,
                "That is accuracy, the default score.": scores["test_accuracy"].mean(),
            },
        ),
    )
