"""Calibration"""

from typing import Any

import numpy as np
import pandas as pd
from sklearn.calibration import CalibratedClassifierCV
from sklearn.frozen import FrozenEstimator
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import brier_score_loss
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from course_utils.exercises import Choice, Draw, Function, Number, Question, template
from course_utils.exercises.writing import cut, listed, measurements, outcomes, run, summed, table


@template(
    "09.1",
    title="Five days of weather",
    kind="by hand",
    minutes=4,
    by_hand=True,
    section="The Brier score",
    hint="Write rain as 1 and dry as 0. How far is each forecast from its outcome?",
    next_hint="On a wet day the error is 1 minus the forecast. Square the errors, and average.",
    why="Squaring lets one confident mistake outweigh several small ones.",
)
def brier_by_hand(draw: Draw) -> Question:
    forecast = np.array(draw.vary([9, 7, 2, 1, 4], draw.randint(1, 10, 5).tolist())) / 10
    rain = np.array(draw.vary([1, 0, 0, 0, 1], draw.permutation([1, 1, 0, 0, draw.randint(2)])))
    errors = np.abs(forecast - rain)
    brier, base_rate = np.mean(errors**2), rain.mean()
    draw.require(errors.max() >= 0.6 and brier < 0.35)
    week_table = table(
        ["", "Mon", "Tue", "Wed", "Thu", "Fri"],
        ["Forecast chance of rain", *forecast],
        ["What happened", *np.where(rain, "rain", "dry")],
    )
    return Question(
        text=f"{week_table}\n\nWhat is the forecaster's **Brier score**, on its scale from 0 to 1?",
        name="brier",
        solution=f"brier = ({summed([f'{error:g}**2' for error in errors])}) / 5",
        explanation=f"""
            The squared errors are {listed(errors**2)}, and their mean is {brier:g}. The worst day
            alone is {errors.max() ** 2 / (5 * brier):.0%} of it. Saying {base_rate:g} every day,
            the week's share of wet days, would score {base_rate * (1 - base_rate):g}.""",
        key=Number(
            brier,
            {
                "That is the mean absolute error: you did not square.": errors.mean(),
                "That is the sum of the squared errors, not their mean.": 5 * brier,
                "You took a square root, as for RMSE. The Brier score has none.": np.sqrt(brier),
                "That is the wrong positive class: these are forecasts of rain.": (
                    np.mean((1 - errors) ** 2)
                ),
            },
        ),
    )


@template(
    "09.2",
    title="One point of the diagram",
    kind="write a function",
    minutes=8,
    by_hand=False,
    section="The reliability diagram",
    hint="Make one mask for the bin and use it on both arrays. Mind which edge belongs to the bin.",
    next_hint="The mask is `(y_proba > low) & (y_proba <= high)`. Subtract the two masked means.",
    why="A positive gap is a point below the diagonal: more was promised than delivered.",
)
def calibration_error_in_bin() -> Question:
    labels = np.array([0, 0, 1, 0, 1, 0, 1, 1, 0, 1])
    forecast = np.array([0.05, 0.15, 0.2, 0.3, 0.45, 0.5, 0.65, 0.7, 0.9, 0.95])

    def compute_bin_error(
        y_true: np.ndarray, y_proba: np.ndarray, low: float, high: float
    ) -> float:
        return float(np.mean((y_proba - y_true)[(y_proba > low) & (y_proba <= high)]))

    return Question(
        text="""
            Write `calibration_gap`. It takes the cases whose forecast is above `low` and at
            most `high`, and returns their **mean forecast minus their observed share** of
            positives. `y_true` is a NumPy array of 0 and 1, and `y_proba` an array of
            forecasts. The bin is never empty.""",
        name="calibration_gap",
        solution="""
            def calibration_gap(y_true: np.ndarray, y_proba: np.ndarray, low: float, high: float):
                inside = (y_proba > low) & (y_proba <= high)
                return y_proba[inside].mean() - y_true[inside].mean()""",
        explanation="""
            Use the mean forecast, not the middle of the bin. With a rare class the forecasts
            crowd at the low end of their bin, and the middle would make a calibrated model
            look too high. Over all cases at once the gap can be zero for a poor model, because
            errors in opposite directions cancel. That is why we need bins.""",
        key=Function(
            compute_bin_error,
            [(labels, forecast, low, high) for low, high in [(0, 0.25), (0.2, 0.5), (0.6, 1)]],
            {
                "The sign is reversed: that is observed minus forecast.": (
                    lambda y, p, low, high: -compute_bin_error(y, p, low, high)
                ),
                "You dropped the sign, which tells too high from too low.": (
                    lambda y, p, low, high: abs(compute_bin_error(y, p, low, high))
                ),
                "You used the middle of the bin in place of its mean forecast.": (
                    lambda y, p, low, high: (low + high) / 2 - y[(p > low) & (p <= high)].mean()
                ),
                "You included a forecast equal to `low`, which belongs to the bin below.": (
                    lambda y, p, low, high: np.mean((p - y)[(p >= low) & (p <= high)])
                ),
                "You averaged over all cases, not only those in the bin.": (
                    lambda y, p, low, high: p.mean() - y.mean()
                ),
            },
        ),
    )


@template(
    "09.3",
    title="When to service a pump",
    kind="by hand",
    minutes=5,
    by_hand=True,
    section="The threshold follows from the costs",
    hint="For each mistake, ask how much worse off the firm is than with the right decision.",
    next_hint="Waiting costs the probability times a breakdown. When does that equal a service?",
    why="No data was needed, but the answer holds only for calibrated probabilities.",
)
def threshold_from_costs(draw: Draw) -> Question:
    service, breakdown = draw.pick(150, range(80, 310, 10)), draw.pick(900, range(700, 2000, 50))
    threshold, fn_cost = service / breakdown, breakdown - service
    return Question(
        text=f"""
            A calibrated model gives each water pump's chance of breaking down next month. A service
            costs €{service} and always prevents the breakdown. A breakdown costs €{breakdown:,} in
            all.

            Above which **probability** does it pay to service a pump?""",
        name="threshold",
        solution=f"""
            false_positive, false_negative = {service}, {breakdown} - {service}
            threshold = false_positive / (false_positive + false_negative)""",
        explanation=f"""
            A needless service wastes €{service}. A missed breakdown costs €{breakdown:,} where the
            right decision would have cost €{service}, so it is €{fn_cost:,} worse. The threshold is
            {service} / ({service} + {fn_cost:,}) = {threshold:.3g}. Check it directly: at that
            chance of a breakdown, waiting costs €{service} on average, the price of the
            service.""",
        key=Number(
            threshold,
            {
                "You exchanged the two errors. A dear miss should lower the threshold.": (
                    1 - threshold
                ),
                "You charged a miss the whole breakdown, but it also saves the service.": (
                    service / (service + breakdown)
                ),
                "You divided one error's cost by the other's. Divide by their sum.": service
                / fn_cost,
                "That is the default, which is best only when both errors cost the same.": 0.5,
            },
        ),
    )


@template(
    "09.4",
    title="A suspicious claim",
    kind="compute",
    minutes=5,
    by_hand=True,
    section="What balancing does to probabilities",
    hint="Turn the score into odds, put the missing honest claims back, and turn it back.",
    next_hint="Picture 100 such claims in the sample. How many real ones is each honest one?",
    why="A claim that looked more likely than not to be a fraud is probably honest.",
)
def undersampling_correction(draw: Draw) -> Question:
    fraud_count, one_in = draw.pick(70, range(55, 89)), draw.pick(20, [10, 12, 15, 20, 25, 30, 40])
    score, honest_count = fraud_count / 100, (100 - fraud_count) * one_in
    real_probability = fraud_count / (fraud_count + honest_count)
    return Question(
        text=f"""
            An insurer trained a model on all of its fraudulent claims and a random **one in
            {one_in}** of its honest ones. The model is well calibrated on that sample. It gives a
            new claim {score}.

            What is the real **probability** that this claim is a fraud?""",
        name="real_probability",
        solution=f"""
            odds = {score} / (1 - {score}) / {one_in}
            real_probability = odds / (1 + odds)""",
        explanation=f"""
            Picture 100 such claims in the sample: {fraud_count} frauds and {100 - fraud_count}
            honest ones. Each honest claim stands for {one_in}, so real life has {honest_count:,} of
            them beside the same {fraud_count} frauds. That is {fraud_count} /
            {fraud_count + honest_count:,} = {real_probability:.3g}.""",
        key=Number(
            real_probability,
            {
                "You scaled the probability. Sampling scales the odds.": score / one_in,
                "Those are the real odds. Turn them back into a probability.": fraud_count
                / honest_count,
                "You corrected in the wrong direction: real life has more honest claims.": (
                    fraud_count / (fraud_count + (100 - fraud_count) / one_in)
                ),
            },
        ),
    )


@template(
    "09.5",
    title="A repair that did not help",
    kind="find the flaw",
    minutes=9,
    by_hand=False,
    section="Two repairs",
    hint="Three sets of rows, three jobs: fit the model, fit the isotonic calibrator, and judge.",
    next_hint="Fit the isotonic `calibrated` on the `spare` rows, and score it on the `test` rows.",
    why="Only rows that the model has not seen can show how often it is really right.",
)
def brier_after_holdout_calibration() -> Question:
    given_code = """
        from sklearn.calibration import CalibratedClassifierCV
        from sklearn.datasets import make_classification
        from sklearn.frozen import FrozenEstimator
        from sklearn.metrics import brier_score_loss
        from sklearn.neighbors import KNeighborsClassifier

        X, y = make_classification(3000, weights=[0.8], flip_y=0.2, random_state=9)
        fit, spare, test = np.split(np.arange(3000), [1000, 2700])
        model = KNeighborsClassifier(3).fit(X[fit], y[fit])

        calibrated = CalibratedClassifierCV(FrozenEstimator(model), method="isotonic")
        calibrated.fit(X[fit], y[fit])

        for name, version in {"before": model, "after": calibrated}.items():
            p = version.predict_proba(X[test])[:, 1]
            print(f"{name}: Brier score {brier_score_loss(y[test], p):.3f}")"""
    X, y, fit, spare, test, model = run(given_code, "X, y, fit, spare, test, model")

    # The sigmoid method is not in the mistakes: it would narrow the tolerance and reject 0.192.
    def compute_brier_score(calibration_rows: np.ndarray, scored_rows: np.ndarray) -> float:
        calibrated = CalibratedClassifierCV(FrozenEstimator(model), method="isotonic")
        calibrated.fit(X[calibration_rows], y[calibration_rows])
        return brier_score_loss(y[scored_rows], calibrated.predict_proba(X[scored_rows])[:, 1])

    return Question(
        text="""
            This model looks up the three most similar training cases, and gives the share of
            positives among them. A colleague calibrates it on simulated data, and concludes
            that calibration does not work. `fit`, `spare` and `test` hold the positions of
            three separate sets of rows.

            Find the flaw and repair it, keeping the fitted model and the isotonic method. What
            is the **Brier score on the test rows** then?""",
        given=given_code,
        name="repaired_brier",
        solution="""
            calibrated.fit(X[spare], y[spare])
            repaired_brier = brier_score_loss(y[test], calibrated.predict_proba(X[test])[:, 1])
            print(f"Brier score {repaired_brier:.3f}")""",
        explanation="""
            The calibrator learned from the model's own training rows. There, each case is one
            of its own three neighbours, so a score of 0 or 1 is never wrong, and the
            calibrator learns to trust it completely. The spare rows show how often the model
            is right about strangers. Calibrating on the test rows would score better still,
            but would no longer be a test.""",
        key=Number(
            compute_brier_score(spare, test),
            {
                "That calibrator was fitted on the model's own training rows.": (
                    compute_brier_score(fit, test)
                ),
                "That calibrator was fitted on the test rows.": compute_brier_score(test, test),
                "That is the score on the calibration rows, not the test rows.": (
                    compute_brier_score(spare, spare)
                ),
                "That is the model's score before any calibration.": (
                    brier_score_loss(y[test], model.predict_proba(X[test])[:, 1])
                ),
            },
        ),
    )


@template(
    "09.6",
    title="A risk that patients will hear",
    kind="choose and defend",
    minutes=4,
    by_hand=True,
    section="Two repairs",
    hint="Which options change the numbers that patients hear? How many rows does each need?",
    why="Two numbers can be learned from few rows, and they suit a smooth distortion.",
)
def calibration_method_for_small_sample() -> Question:
    return Question(
        text="""
            A clinic tells each patient their risk of a complication, as a percentage. Its
            model was trained on balanced data and has an AUC of 0.88, but the risks are all
            too high, by a smooth curve. You have 250 new patients with known outcomes to work
            with, and separate test rows.

            What do you do: `"sigmoid"`, `"isotonic"`, `"tune the threshold"` or `"nothing"`?
            Say why, and how you would check the result.""",
        name="action",
        solution='action = "sigmoid"',
        explanation="""
            The number itself is the product here, so neither a good ranking nor a better
            threshold helps. With 250 patients, a staircase would follow the noise and might
            tell someone that their risk is exactly 0. A sigmoid has only two numbers to learn.
            Check it on the test rows, with a reliability diagram of a few bins and the Brier
            score beside a constant forecast.""",
        key=Choice(
            "sigmoid",
            {
                "An isotonic staircase would overfit so few rows.": "isotonic",
                "A new threshold changes decisions, but patients still hear the wrong risk.": (
                    "tune the threshold"
                ),
                "A high AUC shows a good ranking. It says nothing about the numbers.": "nothing",
            },
            spellings={"sigmoid": ["Platt", "Platt scaling"]},
            fillers=["the", "calibration"],
        ),
    )


@template(
    "09.7",
    title="Repair a balanced model",
    kind="fit a model",
    minutes=10,
    by_hand=False,
    section="Two repairs",
    hint="Score the fitted model. Then fit `CalibratedClassifierCV` on the same rows and score it.",
    next_hint='Wrap the model: `CalibratedClassifierCV(engine_model, method="sigmoid", cv=5)`.',
    why="Folds give the calibrator unseen rows, so you need no spare ones.",
)
def brier_before_and_after_calibration(draw: Draw) -> Question:
    engines, signal = measurements(draw, 1300, hours=900, heat=80)
    engines["failed"] = outcomes(draw, draw.uniform(1, 1.8) * signal - draw.uniform(1.8, 3))
    train, test = cut(engines, 800)
    features = ["hours", "heat"]
    X, y = train[features].to_numpy(), train["failed"].to_numpy()
    model = make_pipeline(StandardScaler(), LogisticRegression(class_weight="balanced")).fit(X, y)
    sigmoid, isotonic = (
        CalibratedClassifierCV(model, method=method).fit(X, y) for method in ("sigmoid", "isotonic")
    )

    def compute_brier_score(classifier: Any, rows: pd.DataFrame = test) -> float:
        return brier_score_loss(
            rows["failed"], classifier.predict_proba(rows[features].to_numpy())[:, 1]
        )

    raw_brier, calibrated_brier = compute_brier_score(model), compute_brier_score(sigmoid)
    baseline = np.mean((test["failed"] - y.mean()) ** 2)
    draw.require(calibrated_brier < baseline < raw_brier)
    return Question(
        text="""
            `engine_model` gives the chance that a simulated engine has `failed` (1), and it weights
            the two classes equally. Fit it on `engines_train`. Then calibrate it on the same rows,
            with `CalibratedClassifierCV`, the sigmoid method and `cv=5`. What is the **Brier score
            on `engines_test`, before and after**?""",
        notebook_instruction="Give a pair, in that order.",
        labels=("Brier score before calibration", "Brier score after calibration"),
        tables={"engines_train": train, "engines_test": test},
        given="""
            from sklearn.linear_model import LogisticRegression
            from sklearn.pipeline import make_pipeline
            from sklearn.preprocessing import StandardScaler

            engine_features = ["hours", "heat"]
            balanced = LogisticRegression(class_weight="balanced")
            engine_model = make_pipeline(StandardScaler(), balanced)""",
        name="engine_briers",
        solution="""
            from sklearn.calibration import CalibratedClassifierCV
            from sklearn.metrics import brier_score_loss

            repaired = CalibratedClassifierCV(engine_model, method="sigmoid", cv=5)
            engine_briers = []
            for version in (engine_model, repaired):
                version.fit(engines_train[engine_features], engines_train["failed"])
                p_failed = version.predict_proba(engines_test[engine_features])[:, 1]
                engine_briers.append(brier_score_loss(engines_test["failed"], p_failed))
            print(np.round(engine_briers, 4))""",
        explanation=f"""
            Only {y.mean():.0%} of the engines fail, but the weights make the model speak as if half
            did. Its Brier score of {raw_brier:.3f} is worse than the {baseline:.3f} of always
            giving that share. The repair brings it to {calibrated_brier:.3f}.""",
        key=Number(
            (raw_brier, calibrated_brier),
            {
                "That repair is isotonic. Use the sigmoid method.": (
                    raw_brier,
                    compute_brier_score(isotonic),
                ),
                "Those are the scores on the training rows.": (
                    (compute_brier_score(model, train), compute_brier_score(sigmoid, train))
                ),
            },
            tolerance=1e-4,  # Both solvers stop at a convergence tolerance.
        ),
    )
