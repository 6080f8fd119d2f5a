"""Fill a length with picks, and never exceed it."""

import math
from collections.abc import Iterator
from dataclasses import replace
from itertools import tee

from skimreel.base.arrays import level
from skimreel.summary.spans import FLASH, LEAD, SHORTEST, Framer, Pick, Span

BLINK = 1.0  # seconds; context from a shot briefer than this is only a flicker
TRIES = 8


def fill(framer: Framer, picks: Iterator[Pick], seconds: float) -> list[Span]:
    """Spans of the first picks, in time order, that last at most `seconds` together."""
    best: list[Span] = []
    broken: list[Span] = []
    passed: set[int] = set()
    for offered in tee(picks, TRIES):
        spans, left_out = _fill(framer, (each for each in offered if each.needed or each.first not in passed), seconds)
        best, broken = spans if total(spans) > total(best) else best, broken or left_out
        if not left_out or (spans and seconds - total(spans) < SHORTEST):
            break
        # A later pick may have a sentence that fits.
        passed |= {shot for span in left_out for shot in range(span.pick.first, span.pick.last + 1)}
    return best or broken[:1]


def _fill(framer: Framer, picks: Iterator[Pick], seconds: float) -> tuple[list[Span], list[Span]]:
    """Also the spans that are left out, since to trim them breaks a sentence."""
    timeline = framer.timeline
    taken: list[Pick] = []

    def frame(chosen: list[Pick]) -> list[Span]:
        spans = framer.spans(chosen)
        return [span for span in spans if span.pick.reason != "context" or is_whole(span)] or spans

    def is_whole(span: Span) -> bool:
        broken = (timeline.sentence_around(span.pick.first, edge) for edge in (span.start, span.end))
        return span.seconds >= BLINK and not any(broken)

    # True lengths are known only once cuts are found, so picks are taken in rounds.
    spans: list[Span] = []
    upcoming = next(picks, None)
    while upcoming and (not taken or seconds - total(spans) >= SHORTEST):
        room = seconds - total(spans)
        while upcoming and (room > 0 or upcoming.needed):
            taken.append(upcoming)
            room -= timeline.end[upcoming.last] - timeline.start[upcoming.first] + LEAD
            upcoming = next(picks, None)
        spans = frame(taken)

    while total(spans) > seconds and len(taken) > 1 and not taken[-1].needed:
        if seconds - total(fewer := frame(taken[:-1])) >= SHORTEST:
            break
        taken, spans = taken[:-1], fewer

    excess = total(spans) - seconds
    if excess <= 0:
        return spans, []
    lengths = [span.seconds for span in spans]
    last = next((n for n, span in enumerate(spans) if span.pick.first <= taken[-1].first <= span.pick.last), 0)
    if not taken[-1].needed and lengths[last] - excess >= SHORTEST:
        lengths[last] -= excess
    else:
        longest = level(lengths, seconds)
        lengths = [min(length, longest) for length in lengths]
    trimmed = [trim(span, length, span.pick.at(timeline)) for span, length in zip(spans, lengths, strict=True)]
    # Only a wish that has no other moment is cut in mid-sentence, since the length is a limit.
    whole = [
        framer.shortened(span, cut) or (cut if span.pick.needed else None)
        for span, cut in zip(spans, trimmed, strict=True)
    ]
    return [span for span in whole if span], [cut for cut, span in zip(trimmed, whole, strict=True) if not span]


def total(spans: list[Span]) -> float:
    return round(sum(span.seconds for span in spans), 3)


def trim(span: Span, seconds: float, at: float) -> Span:
    """Shorten a span around its best frame, keeping an edge that lies on a cut where it can."""
    if seconds >= span.seconds:
        return span
    seconds = max(math.floor(seconds * 1000 + 1e-6), 1) / 1000
    if span.starts_on_cut and at < span.start + seconds - FLASH:
        start = span.start
    elif span.ends_on_cut and at >= span.end - seconds:
        start = span.end - seconds
    else:
        start = min(max(at - seconds / 2, span.start), span.end - seconds)
    return replace(span, start=round(start, 3), end=round(round(start, 3) + seconds, 3))
