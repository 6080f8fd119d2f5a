"""Choose, from packets alone, which frames to decode, and guess where cuts lie."""

from dataclasses import dataclass
from itertools import pairwise
from typing import Self

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray

from skimreel.media.packets import Unit

USUAL_GAP = 2.1  # seconds between samples where keyframes allow it
LONGEST_GAP = 2.9  # so that whatever lasts 3 s is seen
SPIKE = 2.0  # how many times its neighbours' size a packet must be to suggest a cut
SHORTEST_SHOT = 1.0  # seconds; a briefer one between two samples is not worth decoding
NEIGHBOURS = 6  # packets on each side: more than a run of B-frames


@dataclass(frozen=True)
class Frames:
    """What packets tell of a unit's frames, in the order shown."""

    unit: Unit
    packet: NDArray[np.intp]
    ticks: NDArray[np.int64]
    sizes: NDArray[np.int64]
    keys: NDArray[np.bool_]
    evidence: NDArray[np.float64]

    @classmethod
    def of(cls, unit: Unit) -> Self:
        packets = unit.packets
        shown = np.flatnonzero(packets["shown"] & (packets["tick"] < unit.end))
        order = shown[np.argsort(packets["tick"][shown], kind="stable")]
        evidence = cut_evidence(packets["size"], packets["key"])
        return cls(unit, order, packets["tick"][order], packets["size"][order], packets["key"][order], evidence[order])

    def chosen(self, gaps: tuple[float, float] = (USUAL_GAP, LONGEST_GAP)) -> NDArray[np.intp]:
        """The packets to decode."""
        tick = float(self.unit.time_base)
        times = self.ticks.astype(np.float64) * tick
        return self.packet[choose_frames(times, self.keys, self.evidence, self.unit.end * tick, gaps)]

    def between(self, after: int, until: int) -> NDArray[np.intp]:
        return np.arange(*np.searchsorted(self.ticks, [after, until], "right"))

    def likeliest_cut(self, among: NDArray[np.intp], otherwise: int) -> int:
        """The tick at which a new shot begins, given that one of those frames is its first."""
        if not len(among):
            return otherwise
        spike = among[self.evidence[among].argmax()]
        keys = among[self.keys[among]]
        if self.evidence[spike] >= SPIKE or not len(keys):
            return int(self.ticks[spike])
        # Of several keyframes, the one whose size differs most from the keyframe's before it.
        jumps = np.zeros(len(self.ticks))
        jumps[self.keys] = np.abs(np.diff(np.log(self.sizes[self.keys]), prepend=0))
        key = keys[jumps[keys].argmax()]
        return int(self.ticks[spike if self.sizes[spike] > self.sizes[key] / 2 and not self.keys[spike] else key])


def cut_evidence(sizes: NDArray[np.int64], keys: NDArray[np.bool_]) -> NDArray[np.float64]:
    """For each packet, in decoding order, how many times larger it is than its neighbours. Keyframes get 0."""
    inner = np.pad(sizes[~keys].astype(float), NEIGHBOURS)
    evidence = np.zeros(len(sizes))
    if not keys.all():
        peaks = sliding_window_view(inner, NEIGHBOURS).max(axis=1)
        before, after = peaks[: -NEIGHBOURS - 1], peaks[NEIGHBOURS + 1 :]
        evidence[~keys] = sizes[~keys] / np.maximum(np.maximum(before, after), 1)
    return evidence


def choose_frames(
    times: NDArray[np.float64],
    keys: NDArray[np.bool_],
    evidence: NDArray[np.float64],
    end: float,
    gaps: tuple[float, float] = (USUAL_GAP, LONGEST_GAP),
) -> NDArray[np.intp]:
    """Indexes into the sorted `times` of frames to sample, keyframes where possible."""
    usual, longest = gaps
    key_at = np.flatnonzero(keys)
    chosen = [0]
    while chosen[-1] + 1 < len(times) and end - times[chosen[-1]] > longest:
        last = chosen[-1]
        ahead = key_at[np.searchsorted(key_at, last, "right") :]
        near = int(np.searchsorted(times[ahead], times[last] + usual, "right"))
        if len(ahead) and times[ahead[0]] - times[last] <= longest:
            chosen.append(int(ahead[max(near, 1) - 1]))
            continue
        # Inside a group of pictures, every frame up to the last sample must be decoded: put that one early.
        goal = times[ahead[0]] if len(ahead) else end
        steps = np.ceil((goal - times[last]) / longest)
        latest = np.searchsorted(times, times[last] + longest, "right") - 1
        earliest = np.searchsorted(times, goal - (steps - 1) * longest)
        even = np.searchsorted(times, times[last] + (goal - times[last]) / steps)
        chosen.append(max(last + 1, int(min(latest, earliest if steps == 2 else even))))

    # A stretch between two likely cuts, or from one to the unit's end, is a shot that needs a sample of its own.
    likely = evidence >= SPIKE
    # A keyframe that comes before it is due was put on a cut by the encoder.
    intervals = np.diff(key_at)
    likely[key_at[1:][intervals < 0.9 * intervals.max(initial=0)]] = True
    cuts = [*np.flatnonzero(likely).tolist(), len(times)]
    for cut, following in pairwise(cuts):
        unseen = not any(cut <= index < following for index in chosen)
        if unseen and (following == len(times) or times[following] - times[cut] >= SHORTEST_SHOT):
            chosen.append(cut)
    return np.sort(chosen)
