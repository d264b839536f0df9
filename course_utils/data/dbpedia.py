"""DBpedia-Entity: search queries, and people's grades for the pages that might answer them.

The simulation uses an artificial language, in which a suffix may or may not change the meaning.
"""

from csv import QUOTE_NONE
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd

_read_tsv = partial(pd.read_csv, sep="\t", quoting=QUOTE_NONE, keep_default_na=False)


def read_raw_data(judgments_path: Path, queries_path: Path) -> pd.DataFrame:
    """Return a row for each judgment, with the text of its query."""
    grades = _read_tsv(judgments_path, names=["query_id", "unused", "entity", "grade"])
    texts = _read_tsv(queries_path, names=["query_id", "query"])
    return grades.drop(columns="unused").merge(texts, on="query_id", validate="many_to_one")


def prepare_judgments(raw: pd.DataFrame) -> pd.DataFrame:
    """Turn an entity's name, such as `<dbpedia:Red_panda>`, into its page's title."""
    names = raw["entity"].str.removeprefix("<dbpedia:").str.removesuffix(">")
    pages = raw.assign(query=raw["query"].str.strip(), title=names.str.replace("_", " "))
    return pages[["query_id", "query", "title", "grade"]]


TABLES = {"dbpedia_judgments.csv": prepare_judgments}


# The simulation

QUERY_COUNT, PAGES_PER_QUERY = 450, 50
SYLLABLES = [consonant + vowel for consonant in "bdfgklmnprstvz" for vowel in "aeiou"]
# The proportion of queries in which a suffixed word is a synonym. In the others it is misleading.
SYNONYM_QUERY_PROPORTION = 0.55
# The effect of one title word on the log-odds that its page is relevant.
EXACT_EFFECT, SYNONYM_EFFECT, MISLEADING_EFFECT = 1.8, 1.8, -1.5


def simulate_raw_data() -> pd.DataFrame:
    rng = np.random.RandomState(1234)
    synonym_flags = np.arange(QUERY_COUNT) < SYNONYM_QUERY_PROPORTION * QUERY_COUNT
    searches = [
        _simulate_query(f"practice-{number:03}", suffix_is_synonym, rng)
        for number, suffix_is_synonym in enumerate(rng.permutation(synonym_flags))
    ]
    return pd.concat(searches, ignore_index=True)


def _simulate_query(
    query_id: str, suffix_is_synonym: bool, rng: np.random.RandomState
) -> pd.DataFrame:
    query_words = _draw_words(rng.randint(2, 6), rng)
    # Each of a title's two words is a query word (0), a suffixed query word (1) or unrelated (2).
    shape = (PAGES_PER_QUERY, 2)
    exact_rate = rng.uniform(0.02, 0.25)
    match_type = rng.choice(3, shape, p=[exact_rate, 0.12, 0.88 - exact_rate])
    stems = rng.choice(query_words, shape)
    unrelated = _draw_words(match_type.size, rng).reshape(shape)
    title_words = np.choose(match_type, [stems, np.char.add(stems, "s"), unrelated])

    effects = np.array(
        [EXACT_EFFECT, SYNONYM_EFFECT if suffix_is_synonym else MISLEADING_EFFECT, 0]
    )
    relevance = (
        rng.normal(-2.6, 1.6) + effects[match_type].sum(axis=1) + rng.logistic(size=PAGES_PER_QUERY)
    )
    grades = np.digitize(relevance, [0, 1])
    grades[relevance.argmax()] = 2  # Every query has a highly relevant page.
    entities = [f"<dbpedia:{first.title()}_{second}>" for first, second in title_words]
    pages = {
        "query_id": query_id,
        "entity": entities,
        "grade": grades,
        "query": " ".join(query_words),
    }
    return pd.DataFrame(pages).drop_duplicates("entity")


def _draw_words(count: int, rng: np.random.RandomState) -> np.ndarray:
    return np.array(["".join(word) for word in rng.choice(SYLLABLES, (count, 3)).tolist()])
