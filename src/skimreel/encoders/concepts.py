"""A bank of everyday concepts. A query fits a picture as far as it fits better than they do."""

from functools import cache
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

CONCEPTS = Path(__file__).with_name("concepts.txt")
BANK = Path(__file__).with_name("concepts.npy")
THINGS = "People", "Animals", "Things", "Food", "Vehicles"
SCENES = "traffic", "a parked car", "a dashboard", "the inside of a car", "a car crash"
PLAIN = "a child", "a baby", "a crowd", "a hand", "feet"
LOGIT_SCALE = 112.67  # the model's own, from cosines to log odds
SOFTNESS = 3.0  # above 1, so that one good description of a picture doesn't crowd out its other contents

Vectors = NDArray[np.float32]


def read_concepts(text: str) -> list[str]:
    lines = (line for line in text.splitlines() if line and not line.startswith("#"))
    return [concept.strip() for line in lines for concept in line.split(",")]


def section(title: str) -> list[str]:
    return read_concepts(CONCEPTS.read_text("utf-8").partition(f"# {title}\n")[2].partition("#")[0])


@cache
def bank() -> Vectors:
    return np.asarray(np.load(BANK), np.float32)


def usual_fit(pictures: Vectors) -> Vectors:
    """For each picture, a soft maximum of the concepts' log odds."""
    return np.asarray(SOFTNESS * np.log(np.exp(pictures @ bank().T * (LOGIT_SCALE / SOFTNESS)).mean(axis=1)))


def name_of(picture: Vectors) -> str:
    """The concept that fits it best, among the things that move. It doesn't guess at a person's trade or sex."""
    people, *others = map(section, THINGS)
    names = {name: name for each in others for name in each if name not in SCENES}
    names |= {name: name if name in PLAIN else "a person" for name in people}
    fits = dict(zip(read_concepts(CONCEPTS.read_text("utf-8")), bank() @ picture, strict=True))
    return names[max(names, key=lambda name: fits[name])]


def dullness(pictures: Vectors) -> Vectors:
    """For each picture, the best fit of a concept of the bank's last section, less what another fits better by."""
    dull, fits = len(section("Dull")), LOGIT_SCALE * (pictures @ bank().T)
    own = fits[:, -dull:].max(axis=1)
    return np.asarray(own - (fits.max(axis=1) - own) - usual_fit(pictures))
