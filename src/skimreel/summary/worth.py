"""The default scorer: what each shot is worth to a summary."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from skimreel.base.arrays import Flags, Floats, Indexes, Reals

WATCHABLE = 0.25  # of the best shots' quality; below it a shot is never context
MOST_LEAN = 5.0
NEAR_MISS = 3.0  # how far below the bar a wish's best shot may be, and get all of that lean
FAVOUR = 2.0  # logits; a stronger liking counts for less and less, so that a summary keeps some variety
CLEAR_SHARE = 0.7  # of a match's worth, what depends on its quality


@dataclass(frozen=True)
class Worth:
    matches: Flags  # wishes × shots, as is the next
    of_matches: Floats
    context: Flags  # the shots that may be context
    appeal: Floats
    lean: Floats  # what the appeal of context is multiplied by

    @classmethod
    def of(cls, margins: Sequence[Reals], matches: Sequence[Flags], clear: Floats, active: Floats, free: Flags) -> Self:
        """`margins` are each wish's fits less its bar. Only `free` shots may be context."""
        above, matching = np.reshape(margins, (-1, len(clear))), np.reshape(matches, (-1, len(clear))).astype(bool)
        of_matches = np.exp(np.minimum(above, 12) / 2) * (1 - CLEAR_SHARE + CLEAR_SHARE * clear)
        context = free & (clear >= WATCHABLE * clear[free].max(initial=0)) & ~matching.any(axis=0)
        # Context leans toward what nearly matches, or where nothing does, toward the nearest.
        nearest = above.max(axis=1, keepdims=True, initial=-NEAR_MISS).clip(max=0)
        lean = 1 + (MOST_LEAN - 1) * np.exp(np.minimum(above - nearest, 0)).max(axis=0, initial=0)
        return cls(matching, of_matches, context, clear * active, lean)

    def __getitem__(self, shots: Indexes) -> Self:
        return type(self)(*(array[..., shots] for array in vars(self).values()))

    def with_taste(self, liking: Floats) -> Self:
        """`liking` is in logits."""
        factors = np.exp(FAVOUR * np.arcsinh((liking - np.median(liking)) / FAVOUR))
        return replace(self, of_matches=self.of_matches * factors, lean=self.lean * factors)

    def marked_down(self, factors: Floats) -> Self:
        return replace(self, of_matches=self.of_matches * factors, appeal=self.appeal * factors)

    def logits(self) -> Floats:
        """One number for each shot, with matches above all context."""
        as_match = (self.of_matches * self.matches).max(axis=0, initial=0) * MOST_LEAN / (1 - CLEAR_SHARE)
        return np.asarray(np.log(np.maximum(as_match, self.appeal * self.lean) + 1e-3))

    def ranking(self, liking: Floats) -> Floats:
        """The order of a summary with that taste, variety aside: matches stay above context."""
        scores = self.with_taste(liking).logits()
        return np.asarray(scores + self.matches.any(axis=0) * (np.ptp(scores) + 1))
