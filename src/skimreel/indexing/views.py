"""Decide which frames and crops to embed, and which can borrow the vector of one that looks the same."""

from concurrent.futures import Executor, Future, as_completed
from dataclasses import dataclass, field
from itertools import chain, pairwise

import cv2

from skimreel.base.boxes import overlap
from skimreel.base.isolation import watchdog
from skimreel.encoders.runtime import Vector
from skimreel.encoders.siglip import embed_picture
from skimreel.indexing.shots import Look
from skimreel.indexing.still import Region, cut_out, find_subjects
from skimreel.media.compare import UNCHANGED, Pixels, Sketch, difference
from skimreel.media.sample import Sizes

WHOLE: Region = (0, 0, 0, 0)
SAME_VIEW = 0.25  # the share of the picture that may change while the camera counts as still
STILL_LOOKS = 4
BRIEF_RUN = 8  # looks; fewer, amid other views, are often an edited shot in which something large moves
BESIDE_CROPS = 0.04  # the share that may change where crops hold what changed
SAME_SCENE = 0.25  # the distance within which an unchanged frame's view is looked for
DRIFT = 0.4  # the distance up to which a frame borrows from an earlier one of its shot
CROP_DRIFT, CROP_UNCHANGED = 0.15, 0.05  # the same for a crop; and from any earlier crop in its place
BLANK = 0.6  # of a change; a crop with no edge this strong shows only light, or the place that a subject has left
SPARE_CROPS = 4  # each look earns one new crop, and this many can be saved up: a busy street stays affordable


@dataclass(frozen=True)
class View:
    """An embedded frame or crop."""

    number: int
    tick: int
    region: Region
    sketch: Sketch


@dataclass
class Views:
    """The views of one unit."""

    embedders: Executor
    _vectors: list[Future[Vector]] = field(default_factory=list)
    _wholes: list[View] = field(default_factory=list)
    _crops: list[View] = field(default_factory=list)
    _spare: int = SPARE_CROPS

    def of(self, looks: list[Look], sizes: list[Sizes], shots: list[range]) -> list[list[tuple[Region, View]]]:
        """For each look its whole frame's view, then its crops'."""
        self._wholes, self._crops = self._wholes[-8:], self._crops[-16:]
        regions: list[list[Region]] = [[] for _ in looks]
        unchanged = [UNCHANGED] * len(looks)
        for run in still_runs(looks):
            subjects = find_subjects([looks[number].picture for number in run])
            plain, brief = run[subjects.plain], len(run) < min(BRIEF_RUN, len(looks) / 2)
            for number, passing in zip(run, subjects.passing, strict=True):
                if brief and looks[number].sketch.changed(looks[plain].sketch) > BESIDE_CROPS:
                    continue
                apart = [stay for stay in subjects.lingering if all(overlap(stay, other) < 0.5 for other in passing)]
                regions[number] = passing + apart
                # Where something lingers, the plainest look may show it, and can't stand for those that don't.
                if passing and not subjects.lingering:
                    unchanged[number] = BESIDE_CROPS
            if not brief or any(regions[number] for number in run):
                self._whole(looks[plain], sizes[plain], UNCHANGED)

        found: list[list[tuple[Region, View]]] = []
        for shot in shots:
            for number in shot:
                look = looks[number]
                # A change much larger than the one before is an arrival, not drift.
                steady = number > shot.start and look.change < 2 * looks[number - 1].change + UNCHANGED
                lenders = [view for views in found[shot.start :] for _, view in views]
                drifted = found[-1][0][1] if steady and not look.sketch.flat else None
                whole = self._whole(look, sizes[number], unchanged[number], drifted)
                self._spare = min(self._spare + 1, SPARE_CROPS)
                crops = ((each, self._crop(look, sizes[number], each, lenders)) for each in regions[number])
                found.append([(WHOLE, whole), *((region, view) for region, view in crops if view)])
        return found

    def vectors(self) -> list[Vector]:
        """Of the views so far, by their numbers. It waits for them."""
        for _ in as_completed(self._vectors):
            watchdog.feed()
        return [each.result() for each in self._vectors]

    def _whole(self, look: Look, sizes: Sizes, unchanged: float, drifted: View | None = None) -> View:
        sketch = look.sketch
        unchanged = UNCHANGED / 4 if sketch.flat else unchanged
        for view in reversed(self._wholes):
            if sketch.distance(view.sketch) < SAME_SCENE and sketch.changed(view.sketch) <= unchanged:
                return view
        if drifted and sketch.distance(drifted.sketch) < DRIFT:
            return drifted
        return self._embed(self._wholes, look.tick, WHOLE, sizes.medium(), sketch)

    def _crop(self, look: Look, sizes: Sizes, region: Region, of_shot: list[View]) -> View | None:
        sketch = Sketch(cut_out(look.picture, region))
        if difference(sketch.pixels, cv2.blur(sketch.pixels, (21, 13))).max() < BLANK * look.sketch.least_change:
            return None
        for view in reversed(self._crops):
            if view.tick != look.tick and view in of_shot and sketch.distance(view.sketch) < CROP_DRIFT:
                return view
            if overlap(region, view.region) > 0.6 and sketch.distance(view.sketch) < CROP_UNCHANGED:
                return view
        if not self._spare:
            return None
        self._spare -= 1
        picture = cut_out(sizes.large(), region).copy()
        return self._embed(self._crops, look.tick, region, picture, sketch)

    def _embed(self, among: list[View], tick: int, region: Region, picture: Pixels, sketch: Sketch) -> View:
        among.append(View(len(self._vectors), tick, region, sketch))
        self._vectors.append(self.embedders.submit(embed_picture, picture))
        return among[-1]


def still_runs(looks: list[Look]) -> list[list[int]]:
    """Groups of looks through a camera that doesn't move. Something large may pass between those of a group."""
    groups: list[list[int]] = []
    for number, look in enumerate(looks):
        same = [
            group
            for group in groups[-4:]
            if (group[-1] == number - 1 and look.change < SAME_VIEW)
            or look.sketch.changed(looks[group[0]].sketch) < SAME_VIEW
        ]
        groups = [*(group for group in groups if group not in same), sorted(chain([number], *same))]
    return [
        group
        for group in groups
        if len(group) == len(looks) > 1 or sum(b - a == 1 for a, b in pairwise(group)) >= STILL_LOOKS - 1
    ]
