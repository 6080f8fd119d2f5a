"""Find a query's words in what is said, and the gaps between sentences where a reel may cut."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import pairwise
from typing import Self

import numpy as np

from skimreel.base.arrays import Floats
from skimreel.base.words import LONGEST_SENTENCE, UNSPACED, words_of
from skimreel.moments import Line
from skimreel.store.speech import Script

QUOTED = re.compile(r'["“”„«»]([^"“”„«»]+)["“”«»]')
# Words that a sentence may lack and still be the one asked for.
COMMON = words_of(
    "a about an and any are as at be been but by did do does for from had has have he her him his how i if in into "
    "is it its me my of on or our she so some than that the their them then there these they this those to us was we "
    "were what when where which who why will with would you your"
)
LONG_WORD = 7  # letters; a word counts by its length up to here, since in any language the short ones say least
ENOUGH, ORDER_WORTH = 0.75, 0.25  # of three words or more, the share that must be said; their order makes up for some
NEAR = 2.0  # seconds between two sentences that a query may span


@dataclass(frozen=True)
class Passage:
    """A sentence or two with the words asked for."""

    video: int
    start: float
    end: float
    at: float  # about when they are said
    text: str
    evidence: float  # in log odds above the bar for a match

    def joined(self, other: Self | None) -> Self:
        """From the start of one to the end of the other, quoting the better."""
        if other is None:
            return self
        best = max(self, other, key=lambda each: each.evidence)
        return replace(best, start=min(self.start, other.start), end=max(self.end, other.end))


def exact_phrases(query: str) -> list[list[str]]:
    return [words for text in QUOTED.findall(query) if (words := words_of(text))]


def terms_of(words: list[str]) -> dict[str, float]:
    """What must be said, and how much each part counts. Scripts without spaces go by pairs of characters."""
    pairs = [f"{a} {b}" for a, b in pairwise(words) if UNSPACED.match(a) and UNSPACED.match(b)]
    paired = {character for pair in pairs for character in pair.split()}
    terms = pairs + [word for word in words if word not in COMMON and word not in paired]
    return {term: min(len(term), LONG_WORD) for term in terms or words}


def passages(script: Script, query: str) -> list[Passage]:
    words, phrases = words_of(query), exact_phrases(query)
    terms = terms_of(words)
    needed = terms_of([word for phrase in phrases for word in phrase]) if phrases else terms
    terms |= needed
    pairs = list(dict.fromkeys(map(" ".join, pairwise(words))))
    holding = dict(zip(asked := [*terms, *pairs], script.holding(asked), strict=True))
    if not len(ids := np.unique(np.concatenate([np.zeros(0, np.intp), *(holding[term] for term in needed)]))):
        return []

    def share(weights: dict[str, float], lines: int) -> Floats:
        """For each id, how much is in that line and so many more."""
        found = (weight * np.isin(ids, holding[each][:, None] - np.arange(lines)) for each, weight in weights.items())
        return sum(found, np.zeros(len(ids))) / (sum(weights.values()) or 1)

    found: list[Passage] = []
    for count in (1, 2):
        order, said = share(dict.fromkeys(pairs, 1), count), share(terms, count)
        fits = share(needed, count) > 0.999
        if len(terms) > 2 and not phrases:
            fits |= said + ORDER_WORTH * order >= ENOUGH
        evidence = 0.5 + 2 * min(len(terms) - 1, 4) * said**2 + 3 * order
        if count == 1:
            single = np.where(fits, evidence, 0)
        else:  # two lines must say more than either
            following = np.where(np.isin(ids + 1, ids), np.roll(single, -1), 0)
            fits &= (
                (evidence > np.maximum(single, following) + 1) | bool(phrases) | (np.maximum(single, following) == 0)
            )
            evidence = np.maximum(evidence - 1, 0.25)
        lines = script.lines(np.unique(ids[fits][:, None] + np.arange(count)))
        for first, worth in zip(ids[fits].tolist(), evidence[fits].tolist(), strict=True):
            run = [lines[each] for each in range(first, first + count) if each in lines]
            if len(run) < count or run[0].track != run[-1].track or run[-1].line.start - run[0].line.end > NEAR:
                continue
            if count > 1 and phrases and any(_holds(words_of(each.line.text), phrases) for each in run):
                continue
            if passage := _passage(run[0].video, [each.line for each in run], terms, phrases, worth):
                found.append(passage)
    return found


def _holds(words: list[str], phrases: list[list[str]]) -> bool:
    return all(f" {' '.join(phrase)} " in f" {' '.join(words)} " for phrase in phrases)


def _passage(
    video: int, lines: Sequence[Line], terms: dict[str, float], phrases: list[list[str]], evidence: float
) -> Passage | None:
    text = " ".join(line.text for line in lines)
    if not _holds(words := words_of(text), phrases):
        return None
    # Where the words asked for lie thickest. Their first letters stand for their forms.
    stems = {word[:4] for term in terms for word in term.split()}
    hits = [place for place, word in enumerate(words) if word[:4] in stems] or [0]
    place = max(hits, key=lambda first: len({words[n][:4] for n in hits if first <= n < first + 2 * len(stems)}))
    start, end = max(0, lines[0].start), max(line.end for line in lines)
    before = sum(len(word) + 2 for word in words[:place]) / sum(len(word) + 2 for word in words)
    at = start + (end - start) * before + min(0.1, (end - start) / 50)
    if any(line.end - line.start > LONGEST_SENTENCE for line in lines):
        start, end = max(start, at - NEAR), min(end, at + 2 * NEAR)
    return Passage(video, start, end, at, text, evidence)
