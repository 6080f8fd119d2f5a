"""From a user's words to a fit for each picture, on a scale that is the same for all words."""

import re
from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from skimreel.encoders.concepts import CONCEPTS, LOGIT_SCALE, Vectors, bank, read_concepts

NEEDS_NO_ARTICLE = re.compile(r"^(an?|the|some\w*|any\w*|my|our|one|two|people|children|\d+)\b|[^su]s$|\b(wo)?men\b")

# Captions name the kind, not the class, so the model hardly knows these words. Each kind is a concept of the bank.
KINDS = {
    r"(an? |some |any )?(person|persons|people|humans?|someone|somebody|anyone|anybody|visitors?)": (
        "a man, a woman, a child, a person standing, a person sitting, a person walking away, people walking, a crowd"
    ),
    r"(an? |some |any )?(animals?|wildlife)": (
        "a dog, a cat, a bird, a horse, a cow, a sheep, a rabbit, a squirrel, a fox, a deer, a badger, a fish"
    ),
}
KIND_COST = 0.5  # the best of several fits better by chance

# A rival is a concept near enough to be mistaken for the query, but not another word for it.
RIVAL_COSINES = 0.93, 0.96
MOST_RIVALS = 12
MOST_LOST = 3.0  # to a rival that fits better: both may be in the picture

# The further a query lies from the bank's mean, the more it says, and the higher its fits, true and false.
USUAL_DETAIL, MOST_DETAIL = 0.38, 0.42
DETAIL_COST = 15.0


@dataclass(frozen=True)
class Query:
    vectors: Vectors  # its own, its kinds', then its rivals'
    kinds: int
    cost: float

    def fits(self, cosines: Vectors, usual: Vectors) -> Vectors:
        """Given each picture's cosines to `vectors`, the log odds of the query against everyday concepts."""
        own, kinds, rivals = np.split(LOGIT_SCALE * np.ascontiguousarray(cosines.T), [1, 1 + self.kinds])
        fit = np.maximum(own[0], kinds.max(axis=0, initial=-np.inf) - KIND_COST)
        lost = np.clip(rivals.max(axis=0, initial=-np.inf) - fit, 0, MOST_LOST)
        return np.asarray(fit - lost - usual - self.cost)


def plain_words(text: str) -> str:
    return " ".join(text.lower().rstrip(".?! ").split())


def embed_query(text: str) -> Vectors:
    """The model learnt from captions, and knows "a picture showing a dog" better than "dog"."""
    from skimreel.encoders.siglip import embed_text

    words = plain_words(text)
    bare = words.count(" ") < 2 and not NEEDS_NO_ARTICLE.search(words)
    return embed_text(f"a picture showing {'a ' * bare}{words}")


@lru_cache(maxsize=256)
def understand(text: str) -> Query:
    vector, concepts = embed_query(text), bank()
    cost = DETAIL_COST * (min(float(np.linalg.norm(vector - concepts.mean(axis=0))), MOST_DETAIL) - USUAL_DETAIL)
    names = read_concepts(CONCEPTS.read_text("utf-8"))
    for pattern, kinds in KINDS.items():
        if re.fullmatch(pattern, plain_words(text)):
            rows = [names.index(kind) for kind in read_concepts(kinds)]
            return Query(np.vstack([vector, concepts[rows]]), len(rows), cost)
    # "A person standing" is as true of a man as "a man" is, and no rival.
    cosines = concepts @ vector * [not name.startswith(("a person", "people")) for name in names]
    near = np.flatnonzero((cosines >= RIVAL_COSINES[0]) & (cosines < RIVAL_COSINES[1]))
    return Query(np.vstack([vector, concepts[near[np.argsort(-cosines[near])[:MOST_RIVALS]]]]), 0, cost)
