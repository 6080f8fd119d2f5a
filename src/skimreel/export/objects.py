"""Tracked objects as a contact sheet, or drawn on their video."""

from __future__ import annotations

from collections.abc import Sequence
from functools import lru_cache
from pathlib import Path
from typing import TYPE_CHECKING

import cv2
import numpy as np

from skimreel.base.arrays import Reals
from skimreel.base.progress import Listener
from skimreel.base.times import clock
from skimreel.export.reel import write_reel
from skimreel.export.sheet import GAP, Cell, grid, write_text
from skimreel.media.jpeg import from_jpeg
from skimreel.media.picture import Picture
from skimreel.moments import Moment

if TYPE_CHECKING:
    from skimreel.objects.things import Span, TrackedObject

COLOURS = (255, 214, 0), (0, 229, 255), (255, 64, 129), (118, 255, 3), (255, 145, 0), (179, 136, 255)
CELL = 256  # pixels
TRAIL = 6  # frames
NEAREST_FRAME = 0.05  # seconds: not every frame of a fast video is tracked


def write_sheet(things: Sequence[TrackedObject], path: Path) -> None:
    cells = [
        Cell(
            from_jpeg(each.thumbnail),
            f"{each.id}  {each.name}",
            COLOURS[number % len(COLOURS)],
            f"{each.seconds:.1f} s, from {clock(each.spans[0][0], 1)} to {clock(each.spans[-1][1], 1)}",
        )
        for number, each in enumerate(things)
    ]
    sheet = grid(cells, (CELL, CELL))
    if not things:
        write_text(sheet, (GAP, GAP), "No moving objects", (255, 255, 255), 18, CELL)
    sheet.save(path, "PNG")


def write_tracks(
    things: Sequence[TrackedObject], video: Path, span: Span, path: Path, resolution: int, listener: Listener
) -> None:
    @lru_cache(maxsize=1)
    def pieces(second: int) -> list[tuple[int, Reals, Reals]]:
        return [(n, *piece) for n, each in enumerate(things) for piece in each.tracks(second, second + 1)]

    def paint(picture: Picture, time: float, scale: float) -> None:
        width, shown = max(1, round(min(picture.shape[:2]) / 400)), dict[int, list[Reals]]()
        for number, times, points in pieces(int(time)):
            frame = np.searchsorted(times, time + 0.002) - 1
            if frame < 0 or time - times[frame] > NEAREST_FRAME:
                continue
            shown.setdefault(number, []).append(points[:, frame])
            colour = COLOURS[number % len(COLOURS)]
            for trail in points[~np.isnan(points[:, frame, 0]), max(0, frame - TRAIL) : frame + 1] * scale:
                line = np.rint(trail[~np.isnan(trail[:, 0])]).astype(np.int32)
                cv2.polylines(picture, [line], False, colour, width, cv2.LINE_AA)
                cv2.circle(picture, line[-1].tolist(), width + 1, colour, -1, cv2.LINE_AA)
        for number, places in shown.items():
            thing, colour = things[number], COLOURS[number % len(COLOURS)]
            x, y, across, down = (round(each * scale) for each in thing.box_around(np.vstack(places)))
            cv2.rectangle(picture, (x, y, across, down), colour, width)
            label, font = f"{thing.id} {thing.name}", (cv2.FONT_HERSHEY_SIMPLEX, 0.5 * width)
            (length, height), below = cv2.getTextSize(label, *font, width)
            y = max(y, height + 2 * below)
            cv2.rectangle(picture, (x, y - height - 2 * below), (x + length + 4, y), colour, -1)
            cv2.putText(picture, label, (x + 2, y - below), *font, (0, 0, 0), width, cv2.LINE_AA)

    write_reel([Moment(video, *span, span[0], 1, "match", query="Tracks")], path, resolution, listener, paint)
