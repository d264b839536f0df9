"""FER+: ten people's votes on the expression in each image of a face, without the images.

In the simulation, voters agree on some images and disagree on ambiguous ones.
"""

import numpy as np
import pandas as pd

read_raw_data = pd.read_csv


def prepare_votes(raw: pd.DataFrame) -> pd.DataFrame:
    """Keep the count of votes for each label, and rename `NF` to `no face`."""
    return raw.drop(columns=["Usage", "Image name"]).rename(columns={"NF": "no face"})


TABLES = {"ferplus_votes.csv": prepare_votes}


# The simulation

IMAGE_COUNT, VOTER_COUNT = 20_000, 10
# Label -> its proportion of the images, the beta shape parameter of their clarity, and its
# Dirichlet weight as a wrong vote on other images.
LABELS = {
    "neutral": (0.35, 1.5, 0.5),
    "happiness": (0.25, 5, 0.06),
    "surprise": (0.12, 1.8, 0.2),
    "sadness": (0.12, 1.1, 0.3),
    "anger": (0.09, 1.2, 0.2),
    "disgust": (0.015, 0.6, 0.1),
    "fear": (0.03, 0.8, 0.15),
    "contempt": (0.01, 0.5, 0.15),
    "unknown": (0.01, 0.3, 0.3),
    "NF": (0.005, 9, 0.005),
}


def simulate_raw_data() -> pd.DataFrame:
    rng = np.random.RandomState(1234)
    proportions, clarity_shapes, confusion_weights = np.array(list(LABELS.values())).T
    true_labels = rng.choice(len(LABELS), IMAGE_COUNT, p=proportions)
    clarity = rng.beta(clarity_shapes[true_labels], 0.95)[:, None]
    # With probability 1 - clarity, a vote comes from the image's own confusion distribution.
    confusion = rng.dirichlet(confusion_weights, IMAGE_COUNT)
    probabilities = clarity * np.eye(len(LABELS))[true_labels] + (1 - clarity) * confusion
    votes = pd.DataFrame(
        [rng.multinomial(VOTER_COUNT, row) for row in probabilities], columns=list(LABELS)
    )
    votes.insert(0, "Usage", "Training")
    votes.insert(1, "Image name", [f"picture {number}" for number in range(IMAGE_COUNT)])
    return votes
