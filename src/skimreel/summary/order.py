"""Put shots in the order in which a summary should take them. The benchmark calls this as summaries do."""

from collections.abc import Callable, Iterator, Sequence
from itertools import zip_longest
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from skimreel.base.arrays import Floats, Indexes
from skimreel.summary.coverage import Coverage
from skimreel.summary.proportion import Proportion
from skimreel.summary.worth import Worth

CANDIDATES = 2000  # shots compared with each other at once; twice as many where a model gives their chances
REPEAT = 0.985  # the cosine at which a shot adds nothing
FIRST_OF_WISH, MATCH, CONTEXT = range(3)


class Turn(NamedTuple):
    rank: int
    shot: int
    wish: int | None
    appeal: float


class Sight(NamedTuple):
    """How some shots look."""

    vectors: NDArray[np.float32]  # of unit length
    repeat_at: Floats
    interest: Floats  # 1, or less for what is dull


def in_order(
    worth: Worth,
    shots: Indexes,
    expected: float,
    look: Callable[[Indexes], Sight],
    chances: Floats | None = None,
    settled: Sequence[int] = (),
    answered: Sequence[int] = (),
) -> Iterator[Turn]:
    """Each wish's best shot; then wishes in turn and context, or all shots in proportion to `chances`.

    About `expected` of the `shots` will be taken. The `settled` ones were kept or dropped by the user, and their like
    is not needed again. The `answered` wishes need no first shot.
    """
    room = max(CANDIDATES // (int(worth.matches.any(axis=1).sum()) + 1), 50)
    matching = [
        thin(shots[flags[shots]], each, room) for flags, each in zip(worth.matches, worth.of_matches, strict=True)
    ]
    if chances is None:
        rest = thin(shots[worth.context[shots]], worth.appeal * worth.lean, max(room, CANDIDATES // 2))
    else:
        rest = thin(shots[(worth.context | worth.matches.any(axis=0))[shots]], chances * worth.lean, 2 * CANDIDATES)
    if not len(pool := np.unique(np.concatenate([rest, *matching]))):
        return
    pool = np.union1d(pool, near := thin(np.intersect1d(shots, settled).astype(np.intp), worth.appeal, CANDIDATES // 2))
    sight = look(pool)
    worth, rest = worth[pool].marked_down(sight.interest), np.searchsorted(pool, rest)
    matching = [np.searchsorted(pool, among) for among in matching]
    chooser = (
        Coverage(sight.vectors, pool * expected / len(shots), worth.appeal, sight.repeat_at)
        if chances is None
        else Proportion(sight.vectors, sight.repeat_at)
    )
    for number in np.searchsorted(pool, near).tolist():
        chooser.take(number)

    def turn(rank: int, number: int, wish: int | None) -> Turn:
        return Turn(rank, int(pool[number]), wish, float(worth.appeal[number]))

    firsts: set[int] = set()
    # The wish with least choice goes first.
    wishes = sorted(range(len(matching)), key=lambda wish: worth.matches[wish].sum())
    for wish in wishes:
        # Even a repeat, so that each wish has a moment under its own name where it can.
        if wish not in answered and (fresh := [each for each in matching[wish].tolist() if each not in firsts]):
            firsts.add(best := max(fresh, key=worth.of_matches[wish].__getitem__))
            chooser.take(best)
            yield turn(FIRST_OF_WISH, best, wish)

    if chances is not None:
        for number in chooser.best_first(rest, (chances[pool] * worth.lean * sight.interest)[rest]):
            yield turn(CONTEXT, number, next((wish for wish in wishes if worth.matches[wish, number]), None))
        return
    turns = [chooser.best_first(matching[wish], worth.of_matches[wish, matching[wish]]) for wish in wishes]
    for numbers in zip_longest(*turns):
        yield from (turn(MATCH, n, wish) for wish, n in zip(wishes, numbers, strict=True) if n is not None)
    rest = rest[worth.appeal[rest] >= 0.1 * worth.appeal[rest].max(initial=0)]
    for number in chooser.best_first(rest, (worth.appeal * worth.lean)[rest]):
        yield turn(CONTEXT, number, None)


def chances_of(logits: Floats) -> Floats:
    return np.asarray(np.exp(logits - logits.max()) + 1e-12)


def thin(shots: Indexes, worth: Floats, count: int) -> Indexes:
    """At most `count` of the shots: the worthiest of each stretch."""
    if len(shots) <= count:
        return shots
    stretch = np.arange(len(shots)) * count // len(shots)
    order = np.lexsort((-worth[shots], stretch))
    return shots[order[np.searchsorted(stretch, np.arange(count))]]
