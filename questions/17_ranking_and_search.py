"""Ranking and search"""

import numpy as np
import pandas as pd
from sklearn.metrics import ndcg_score

from course_utils.exercises import Draw, Number, Question, template
from course_utils.exercises.writing import listed, run, summed, table


@template(
    "17.1",
    title="The cases that were missed",
    kind="by hand",
    minutes=5,
    by_hand=True,
    section="Average precision",
    hint="What is the precision at the rank of each relevant result? What do the missed ones add?",
    next_hint="The second relevant result, at rank r, adds 2 / r. Divide the sum by the number of "
    "relevant cases that exist.",
    why="A list is judged by what it missed, as well as by what it found.",
)
def average_precision_of_truncated_list(draw: Draw) -> Question:
    ranks = draw.vary([2, 3, 8], sorted(draw.choice(range(1, 11), 3, replace=False).tolist()))
    relevant_count = draw.pick(5, range(4, 9))
    precisions = np.arange(1, 4) / ranks
    total = precisions.sum()
    terms = [f"{hit_count} / {rank}" for hit_count, rank in enumerate(ranks, 1)]
    return Question(
        text=f"""
            A lawyer searches for earlier cases, and {relevant_count} relevant ones exist. The
            search returns ten results and no more. Those at ranks {listed(ranks)} are relevant.
            What is the **average precision**?""",
        name="average_precision",
        solution=f"""
            average_precision = ({summed(terms)}) / {relevant_count}
            print(f"{{average_precision:.3f}}")""",
        explanation=f"""
            The precisions at the three ranks are {listed(precisions.round(3))}. A case that was
            missed adds 0, so we divide by {relevant_count}. Dividing by 3 would give
            {total / 3:.3f}, and would reward a search that returns only its surest result.""",
        key=Number(
            total / relevant_count,
            {
                "You divided by the cases that were found. The missed ones count too.": total / 3,
                "You divided by the length of the list, not by the relevant cases.": total / 10,
                "That is the recall at 10, which ignores the order.": 3 / relevant_count,
                "You added 1 / rank each time. Count the relevant results so far.": (
                    np.sum(1 / np.array(ranks)) / relevant_count
                ),
            },
        ),
    )


@template(
    "17.2",
    title="Three results on a phone",
    kind="by hand",
    minutes=6,
    by_hand=True,
    section="NDCG",
    hint="You need two sums: one for the list as shown, and one for the best possible top three.",
    next_hint="Divide each grade by log2(rank + 1). The best order may use any of the six recipes.",
    why="The best possible order comes from all the judgments, so a missed page costs something.",
)
def ndcg_at_three(draw: Draw) -> Question:
    grades = np.array(draw.vary([1, 3, 0, 2, 0, 3], draw.randint(0, 5, 6).tolist()))
    ideal_grades = np.sort(grades)[::-1]
    weights = 1 / np.log2(np.arange(2, 8))
    dcg, ideal_dcg = grades[:3] @ weights[:3], ideal_grades[:3] @ weights[:3]
    draw.require(0 < grades[:3].sum() < ideal_grades[:3].sum())
    ndcg_of_shown_only = dcg / (np.sort(grades[:3])[::-1] @ weights[:3])
    return Question(
        text=f"""
            A phone shows three results. Cooks graded the six recipes for one query, from 0 for
            useless to 4 for perfect. Here is the order that the search gave them.

            {table(["Rank", *range(1, 7)], ["Grade", *grades.tolist()])}

            What is the **NDCG at 3**? A recipe earns its grade, divided by 1 at rank 1, by 1.58496
            at rank 2, and by 2 at rank 3.""",
        name="ndcg_at_3",
        solution=f"""
            discounts = np.log2([2, 3, 4])
            dcg = np.sum({grades[:3].tolist()} / discounts)
            ndcg_at_3 = dcg / np.sum({ideal_grades[:3].tolist()} / discounts)
            print(f"{{ndcg_at_3:.3f}}")""",
        explanation=f"""
            The list earns {dcg:.3f}. The best top three have grades
            {listed(ideal_grades[:3].tolist())}, and earn {ideal_dcg:.3f}. Sorting only the three
            that were shown would give {ndcg_of_shown_only:.3f}, and hide that a better recipe was
            left out.""",
        key=Number(
            dcg / ideal_dcg,
            {
                "Your best order uses only the three recipes shown. Use all six.": (
                    ndcg_of_shown_only
                ),
                "That is the DCG. Divide it by the DCG of the best order.": dcg,
                "Cut the best order after three results too.": dcg / (ideal_grades @ weights),
                "You left out the discounts.": grades[:3].sum() / ideal_grades[:3].sum(),
            },
            tolerance=1e-4,  # The text rounds the logarithm.
        ),
    )


@template(
    "17.3",
    title="How much can the missing grades hide?",
    kind="by hand",
    minutes=4,
    by_hand=True,
    section="Results that nobody judged",
    hint="What if none of the unjudged results is relevant? What if all of them are?",
    next_hint="Both ends divide by all the results shown. Only the upper end counts the unjudged "
    "ones as relevant.",
    why="These two ends need no new grades, and they tell you whether new grades could matter.",
)
def bounds_from_unjudged_results(draw: Draw) -> Question:
    queries = draw.pick(40, range(30, 80, 10))
    shown = 10 * queries
    relevant = draw.pick(124, range(2 * queries, 4 * queries))
    unjudged = draw.pick(108, range(2 * queries, 4 * queries))
    irrelevant = shown - relevant - unjudged
    low, high = relevant / shown, (relevant + unjudged) / shown
    reference_precision = round(low + 0.06, 2)
    return Question(
        text=f"""
            A new search shows ten results for each of {queries} queries. By last year's judgments,
            {relevant} of them are relevant and {irrelevant} are not. Nobody judged the others. The
            old search, fully judged, has a precision at 10 of {reference_precision:.2f}.

            How low and how high could the new search's **precision at 10** be on these queries,
            once every result has a grade?""",
        notebook_instruction="Give a pair: `(lowest, highest)`.",
        labels=("Lowest precision at 10", "Highest precision at 10"),
        name="bounds",
        solution=f"""
            unjudged = {shown} - {relevant} - {irrelevant}
            bounds = ({relevant} / {shown}, ({relevant} + unjudged) / {shown})
            print(f"{{bounds[0]:.3f}} to {{bounds[1]:.3f}}")""",
        explanation=f"""
            The usual rule reports the lowest value, {low:.3f}, and the new search seems to lose.
            But it could reach {high:.3f}. The old search lies between the two, so grade the
            {unjudged} results before you choose. This range is not a 95% interval: the luck of the
            queries comes on top of it.""",
        key=Number(
            (low, high),
            {
                "Your upper end drops the unjudged results. They could all be relevant.": (
                    (low, relevant / (shown - unjudged))
                ),
                "Your lower end drops the unjudged results. They could all be useless.": (
                    (relevant / (shown - unjudged), high)
                ),
                "Give the lowest value first.": (high, low),
            },
        ),
    )


@template(
    "17.4",
    title="Judge a recommender",
    kind="run an evaluation",
    minutes=10,
    by_hand=False,
    section="Reciprocal rank",
    hint="Rank the films within each user. Which rank has that user's first liked film?",
    next_hint="Give each liked film in the top five 1 / rank, and every other film 0. Take each "
    "user's largest value, and then the mean.",
    why="A recommender is a search with a user as the query, and a user who finds nothing counts.",
)
def recommender_mean_reciprocal_rank(draw: Draw) -> Question:
    shape = users, films = 60, 20
    appeal = draw.normal(size=shape)
    liked = appeal + draw.normal(0, 0.5, (users, 1)) > draw.uniform(1, 1.6)
    scores = (appeal + draw.normal(0, draw.uniform(0.8, 2), shape)).round(5)
    popularity = (0.3 * appeal + draw.normal(size=shape)).round(5)
    draw.require(all(len(set(row)) == films for row in [*scores, *popularity]))

    def compute_reciprocal_ranks(sort_key: np.ndarray, k: int = 5) -> np.ndarray:
        ranked_likes = np.take_along_axis(liked, np.argsort(-sort_key, axis=1), axis=1)
        return ranked_likes[:, :k] / np.arange(1, k + 1)

    model_rr, baseline_rr = (
        compute_reciprocal_ranks(scores).max(axis=1),
        compute_reciprocal_ranks(popularity).max(axis=1),
    )
    draw.require(model_rr.mean() > baseline_rr.mean() and model_rr.min() == 0)
    columns = {"score": scores, "popularity": popularity, "liked": liked.astype(int)}
    rows = pd.DataFrame({name: values.ravel() for name, values in columns.items()})
    rows.insert(0, "user", np.repeat(np.arange(users), films))

    def compute_mrrs(k: int = 5, sign: int = 1) -> tuple[float, ...]:
        return tuple(
            compute_reciprocal_ranks(sign * sort_key, k).max(axis=1).mean()
            for sort_key in (scores, popularity)
        )

    margin = 1.96 * pd.Series(model_rr - baseline_rr).sem()
    return Question(
        text=f"""
            The simulated table `films` has {films} films for each of {users} users: a recommender's
            `score`, the film's `popularity` in the user's town, and whether the user `liked` it.
            The home page shows five films, highest first. A user who likes none of the five has a
            reciprocal rank of 0.

            What is the **mean reciprocal rank** when the page is sorted by `score`, and what is
            that of the baseline, which sorts by `popularity`?""",
        notebook_instruction="Give a pair, in that order.",
        labels=("Mean reciprocal rank by score", "Mean reciprocal rank by popularity"),
        tables={"films": rows},
        name="mrr",
        solution="""
            def reciprocal_ranks(column):
                rank = films.groupby("user")[column].rank(ascending=False)
                credit = films["liked"] * (rank <= 5) / rank
                return credit.groupby(films["user"]).max()


            mrr = (reciprocal_ranks("score").mean(), reciprocal_ranks("popularity").mean())
            print(f"recommender {mrr[0]:.3f}, baseline {mrr[1]:.3f}")""",
        explanation=f"""
            The recommender leads by {(model_rr - baseline_rr).mean():.3f}. The differences of the
            {users} users give that lead a 95% margin of about {margin:.3f}. For
            {(model_rr == 0).sum()} users the recommender shows nothing that they like. Dropping
            them would flatter it.""",
        key=Number(
            compute_mrrs(),
            {
                "You dropped the users who like none of the five. They count as 0.": (
                    (model_rr[model_rr > 0].mean(), baseline_rr[baseline_rr > 0].mean())
                ),
                "You used the whole list. The page shows only five films.": compute_mrrs(k=films),
                "You put the lowest value first. Rank with `ascending=False`.": (
                    compute_mrrs(sign=-1)
                ),
                "You added up every liked film. Only a user's first one counts.": (
                    (
                        compute_reciprocal_ranks(scores).sum(axis=1).mean(),
                        compute_reciprocal_ranks(popularity).sum(axis=1).mean(),
                    )
                ),
            },
        ),
    )


@template(
    "17.5",
    title="Does it only like short titles?",
    kind="run an evaluation",
    minutes=12,
    by_hand=False,
    section="Is the new box better?",
    hint="Compute one NDCG for each query and box, and subtract within each query.",
    next_hint="Group by `query_id`, and call `ndcg_score([rows.grade], [rows.short], k=10)`. With "
    "`d` the differences, the margin is `1.96 * d.std() / np.sqrt(len(d))`.",
    why="A rule that never reads the query is a baseline that every search box should face.",
)
def ndcg_difference_from_title_baseline() -> Question:
    given_code = """
        from sklearn.feature_extraction.text import TfidfVectorizer

        from course_utils import load_data

        pages = load_data("dbpedia_judgments.csv")
        tfidf = TfidfVectorizer()
        shared = tfidf.fit_transform(pages["title"]).multiply(tfidf.transform(pages["query"]))
        pages["old"] = np.ravel(shared.sum(axis=1)).round(6)
        pages["short"] = -pages["title"].str.len()"""
    (pages,) = run(given_code, "pages")
    queries = [rows for _, rows in pages.groupby("query_id")]

    def compute_ndcgs(score_column: str, k: int | None = 10) -> pd.Series:
        return pd.Series(
            [ndcg_score([rows["grade"]], [rows[score_column]], k=k) for rows in queries]
        )

    old_ndcg, short_ndcg = compute_ndcgs("old"), compute_ndcgs("short")
    full_list_differences = compute_ndcgs("old", None) - compute_ndcgs("short", None)
    difference, standard_error = (old_ndcg - short_ndcg).mean(), (old_ndcg - short_ndcg).sem()
    return Question(
        text="""
            TF-IDF favours short titles. A colleague suspects that this is all there is to the
            old box, and proposes a rule that never reads the query: show the shortest title
            first. The next cell gives each page both scores, `old` and `short`.

            Compare them by NDCG at 10, with ties averaged as `ndcg_score` does. Give a pair,
            `(lead, margin)`: the old box's mean minus the rule's, and the 95% margin of that
            paired difference, which is 1.96 standard errors. Is your colleague right?""",
        given=given_code,
        name="old_lead",
        solution="""
            from sklearn.metrics import ndcg_score


            def ndcg_gap(rows):
                old = ndcg_score([rows["grade"]], [rows["old"]], k=10)
                return old - ndcg_score([rows["grade"]], [rows["short"]], k=10)


            gaps = pages.groupby("query_id")[["grade", "old", "short"]].apply(ndcg_gap)
            old_lead = (gaps.mean(), 1.96 * gaps.std() / np.sqrt(len(gaps)))
            print(f"{old_lead[0]:.4f} ± {old_lead[1]:.4f} on {len(gaps)} queries")""",
        explanation="""
            No. The lead is several times its margin, so the old box does gain from reading the
            query. Many titles have the same length, so this comparison is full of ties.
            `ndcg_score` averages over them, and the order of the rows cannot change your
            answer.""",
        key=Number(
            (difference, 1.96 * standard_error),
            {
                "That is the rule minus the box. Subtract the other way round.": (
                    -difference,
                    1.96 * standard_error,
                ),
                "That scores the whole list. Pass `k=10`.": (
                    full_list_differences.mean(),
                    1.96 * full_list_differences.sem(),
                ),
                "That margin treats the two as separate tests. Use each query's difference.": (
                    (difference, 1.96 * np.hypot(old_ndcg.sem(), short_ndcg.sem()))
                ),
                "That is the standard error. The margin is 1.96 times as large.": (
                    difference,
                    standard_error,
                ),
            },
            tolerance=0.002,  # NumPy's standard deviation divides by n, and pandas' by n - 1.
        ),
    )
