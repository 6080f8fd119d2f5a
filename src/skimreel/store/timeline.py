"""The indexes of some videos, laid end to end as arrays that questions are asked of."""

import json
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from skimreel.base.arrays import Flags, Floats, Indexes, spread
from skimreel.base.workers import local_workers
from skimreel.moments import Box, Moment, Reason
from skimreel.store.database import transaction
from skimreel.store.records import RECIPE, SAMPLE, SHOT, Join, Video
from skimreel.store.speech import Script
from skimreel.store.vectors import VectorFile, unpack

SAME_SCENE = 0.75  # a cosine
PAIRS = 1 << 20  # of vectors, compared to count scenes
CHUNK = 256  # vectors turned to floats at a time, so that they stay in the processor's cache
PART = 64 * CHUNK  # vectors for a thread


@dataclass(frozen=True)
class Timeline:
    """Shots and samples are in order of video, then time. Times are seconds within the video."""

    videos: Sequence[Video]
    shots: NDArray[np.void]  # as stored
    video: Indexes  # of each shot, as are the next five
    start: Floats
    end: Floats
    at: Floats
    continues: Flags  # it starts where the shot before ends
    first_sample: Indexes  # with one more at the end
    samples: NDArray[np.void]  # as stored
    time: Floats  # of each sample, as is the next
    vector: Indexes  # into `rows`
    rows: Indexes  # into `table`
    table: NDArray[np.void]
    script: Script | None = None  # if anything is said

    @property
    def seconds(self) -> float:
        return float((self.end - self.start).sum())

    @cached_property
    def numbers(self) -> dict[Path, int]:
        return {video.path: number for number, video in enumerate(self.videos)}

    def shots_of(self, video: int) -> slice:
        return slice(*np.searchsorted(self.video, [video, video + 1]).tolist())

    def shots_during(self, video: int, start: float, end: float) -> slice:
        """Those that overlap that time."""
        own = self.shots_of(video)
        first, following = np.searchsorted(self.end[own], start, "right"), np.searchsorted(self.start[own], end)
        return slice(own.start + int(first), own.start + int(following))

    def sentence_around(self, shot: int, time: float) -> tuple[float, float] | None:
        """The start and end of the sentence that a cut at that time of the shot's video would break."""
        return self.script.sentences(int(self.video[shot])).around(time) if self.script else None

    @cached_property
    def flows(self) -> Flags:
        """For each shot, whether it follows the one before without a cut."""
        return np.asarray(self.continues & (self.shots["join"] != Join.CUT))

    @cached_property
    def scenes(self) -> float:
        """How many different things the footage shows, by a sample: each vector counts as one over its look-alikes."""
        many = unpack(self.table.take(self.rows[:: -(-len(self.rows) // 4096)]))
        few = many[:: -(-(len(many) ** 2) // PAIRS)]
        others = np.maximum((few @ many.T > SAME_SCENE).sum(axis=1) - 1, 0) * len(self.rows) / len(many)
        return float(len(self.rows) * np.mean(1 / (1 + others)))

    def cosines(self, queries: NDArray[np.float32]) -> tuple[NDArray[np.float32], NDArray[np.float32]]:
        """Each vector's cosine to each query, and its `usual` fit to everyday concepts."""
        cosines = np.empty((len(self.rows), len(queries)), np.float32)
        usual = np.empty(len(self.rows), np.float32)
        columns = np.ascontiguousarray(queries.T)

        def fill(part: int) -> None:
            for first in range(part, min(part + PART, len(self.rows)), CHUNK):
                chunk = slice(first, first + CHUNK)
                numbers = self.rows[chunk]
                in_a_row = (np.diff(numbers) == 1).all()
                rows = self.table[numbers[0] : numbers[-1] + 1] if in_a_row else self.table.take(numbers)
                cosines[chunk] = rows["levels"].astype(np.float32) @ columns * rows["step"][:, None]
                usual[chunk] = rows["usual"]

        if len(self.rows) <= PART:
            fill(0)
        else:
            with local_workers() as workers:
                list(workers.map(fill, range(0, len(self.rows), PART)))
        return cosines, usual

    def vectors(self, samples: Indexes) -> NDArray[np.float32]:
        return unpack(self.table.take(self.rows[self.vector[samples]]))

    def samples_of(self, shots: Indexes) -> tuple[Indexes, Indexes]:
        """Those shots' samples, and for each its shot's place in `shots`."""
        counts = self.first_sample[shots + 1] - self.first_sample[shots]
        return spread(self.first_sample[shots], counts), np.repeat(np.arange(len(shots)), counts)

    def moment(
        self, shot: int, span: tuple[float, float], sample: int, score: float, reason: Reason, query: str | None
    ) -> Moment:
        video = self.videos[int(self.video[shot])]
        box = box_in(video, self.samples["crop"][sample].tolist())
        start, end = span
        at = self.time[sample] if start <= self.time[sample] < end else (start + end) / 2
        start, end, at, score = (round(float(value), 3) for value in (start, end, at, score))
        return video.timed(Moment(video.path, start, end, at, score, reason, box, query))


def box_in(video: Video, shares: Sequence[float]) -> Box | None:
    """From shares of the picture to its pixels. Zeros stand for no box."""
    x, y, width, height = shares
    left, top = round(x * video.width), round(y * video.height)
    right, bottom = round(min(1, x + width) * video.width), round(min(1, y + height) * video.height)
    return (left, top, right - left, bottom - top) if width else None


def load_timeline(folder: Path, videos: Sequence[Video]) -> Timeline:
    with transaction(folder) as db:
        units = db.execute(
            """SELECT wanted.key, start, stop, first_vector, vectors, length(shots), length(samples), shots, samples
            FROM json_each(?) AS wanted CROSS JOIN parts ON video = wanted.value CROSS JOIN units ON units.id = unit
            WHERE current AND recipe = ?""",
            [json.dumps([video.id for video in videos]), RECIPE],
        ).fetchall()
    units.sort(key=lambda unit: unit[:2])
    numbers = np.array([unit[:7] for unit in units], np.intp).reshape(-1, 7)
    video, start, stop, first_vector, vectors, shot_bytes, sample_bytes = numbers.T
    shots = np.frombuffer(b"".join(unit[7] for unit in units), SHOT)
    samples = np.frombuffer(b"".join(unit[8] for unit in units), SAMPLE)
    shot_unit = np.repeat(np.arange(len(units)), shot_bytes // SHOT.itemsize)
    sample_unit = np.repeat(np.arange(len(units)), sample_bytes // SAMPLE.itemsize)
    tick_seconds = np.array([each.tick_seconds for each in videos])[video]

    def seconds(ticks: NDArray[np.int64], unit: Indexes) -> Floats:
        return np.asarray((start[unit] + ticks) * tick_seconds[unit])

    last_of_unit = np.diff(shot_unit, append=len(units)) > 0
    shot_start = seconds(shots["start"], shot_unit)
    shot_end = seconds(np.where(last_of_unit, (stop - start)[shot_unit], np.roll(shots["start"], -1)), shot_unit)
    same_video = np.diff(video[shot_unit], prepend=-1) == 0
    offset = (stop - start).cumsum() - (stop - start)
    first_sample = np.searchsorted(offset[sample_unit] + samples["tick"], offset[shot_unit] + shots["start"])
    return Timeline(
        videos=videos,
        shots=shots,
        video=video[shot_unit],
        start=shot_start,
        end=shot_end,
        at=seconds(shots["at"], shot_unit),
        continues=same_video & (np.abs(shot_start - np.roll(shot_end, 1)) < 0.5),
        first_sample=np.append(first_sample, len(samples)),
        samples=samples,
        time=seconds(samples["tick"], sample_unit),
        vector=(vectors.cumsum() - vectors)[sample_unit] + samples["vector"],
        rows=spread(first_vector, vectors),
        table=VectorFile(folder, RECIPE).map(int((first_vector + vectors).max(initial=0))),
        script=Script(folder, videos) if any(each.worded for each in videos) else None,
    )
