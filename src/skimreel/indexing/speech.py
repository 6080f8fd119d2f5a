"""Transcribe videos that are indexed, unit by unit."""

from collections.abc import Sequence
from concurrent.futures import Executor
from itertools import pairwise
from pathlib import Path

import numpy as np

from skimreel.base.errors import FileError
from skimreel.base.progress import Listener
from skimreel.encoders import whisper
from skimreel.encoders.whisper import RATE, Ear, Voice
from skimreel.indexing.crew import Crew, hired
from skimreel.indexing.relay import Call, Job, Relay
from skimreel.media.packets import Unit
from skimreel.media.sound import read_tracks
from skimreel.moments import Line
from skimreel.store.records import Video
from skimreel.store.speech import gather_heard, save_heard, unheard

PIECE_SECONDS = 120  # at most, in memory at once
REACH = 12 * RATE  # samples before a piece's edge in which it really begins, at a pause
SHARED = 0.3  # speech that is at the same time as another track's for more than this share is a dub or a copy


class Speech(Job):
    def __init__(self, folder: Path, video: Video, units: dict[bytes, float], ear: Ear) -> None:
        super().__init__(video.path, video.stamp, sum(units.values()))
        self._folder, self._video, self._units, self._ear = folder, video, units, ear

    def call(self, unit: Unit, threads: int) -> Call | None:
        return (hear_unit, unit, self._ear) if unit.digest in self._units else None

    def store(self, unit: Unit, result: list[Line]) -> None:
        save_heard(self._folder, self._video, unit.digest, self._ear.model, self._ear.language, result)

    def finish(self) -> None:
        gather_heard(self._folder, self._video)


def add_speech(
    folder: Path, videos: Sequence[Video], ear: Ear, workers: Executor | Crew | None, listener: Listener
) -> tuple[list[Path], list[FileError]]:
    """The files that needed work, and the errors of those among them that failed."""
    jobs = []
    for video in {video.id: video for video in videos if video.sound}.values():
        if units := unheard(folder, video, ear.model if ear.chosen else None, ear.language):
            jobs.append(Speech(folder, video, units, ear))
        elif not video.heard:
            gather_heard(folder, video)
    if jobs:
        whisper.prepared(ear.model)  # the first use downloads the model, which the user should hear of
        with hired(workers) as crew:
            Relay(crew, "Transcribing", listener).run(jobs)
    return [job.path for job in jobs], [job.error for job in jobs if job.error]


def hear_unit(unit: Unit, ear: Ear) -> list[Line]:
    """Its words. Neighbouring units find the same pause near their common edge, so no word is split or heard twice."""
    start, end = (round(each * unit.time_base * RATE) for each in (unit.start, unit.end))
    edges = np.linspace(start, end, -(-(end - start) // (PIECE_SECONDS * RATE)) + 1).astype(int).tolist()
    words = []
    for first, last in pairwise(edges):
        origin = max(0, first - REACH)
        tracks = read_tracks(unit.path, origin / RATE, last - origin, RATE)
        opening = whisper.quietest(tracks, 0, REACH) if first >= REACH else 0
        closing = (
            None
            if unit.last and last == end
            else whisper.quietest(tracks, max(0, last - origin - REACH), last - origin)
        )
        voice, spans = voices([track[opening:closing] for track in tracks])
        shift = (origin + opening) / RATE
        heard = whisper.transcribe(voice, spans, ear)
        words += [Line(round(each.start + shift, 2), round(each.end + shift, 2), each.text) for each in heard]
    return words


def voices(tracks: list[Voice]) -> tuple[Voice, list[tuple[int, int]]]:
    """One track of all that is spoken, the main track's first, and the samples at which it is."""
    voice = np.zeros(len(tracks[0]) if tracks else 0, np.float32)
    taken = np.zeros(len(voice), bool)
    for track in tracks:
        for first, last in whisper.speech_in(track):
            if taken[first:last].mean() <= SHARED:
                voice[first:last] += track[first:last]
                taken[first:last] = True
    edges = np.flatnonzero(np.diff(taken, prepend=False, append=False)).tolist()
    return voice, list(zip(edges[::2], edges[1::2], strict=True))
