"""The benchmark's four videos as the scorers see them: from the videos, from feature files, or simulated."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import numpy as np

from skimreel.attention.examples import Features
from skimreel.attention.features import Indexed, ShotFeatures, check_same_kind, shot_count
from skimreel.attention.precomputed import read_features
from skimreel.attention.qfvs import Annotated, Annotations, spelt
from skimreel.attention.settings import SHOT_SECONDS
from skimreel.base.arrays import Flags, Floats, Reals, unit
from skimreel.base.errors import FileError
from skimreel.base.files import videos_in
from skimreel.store.timeline import Timeline
from skimreel.summary.appeal import activity, quality
from skimreel.summary.coverage import UNRELATED
from skimreel.summary.relevance import judge
from skimreel.summary.worth import Worth

SIMULATED_WIDTH = 512
SIMULATED_FIT = 10.0  # from a tag's 0 or 1 to the scale of the default scorer's fits

Words = Callable[[int], tuple[Floats, Flags]]  # for a concept, each shot's fit less the bar, and which shots match


@dataclass(frozen=True)
class Material:
    video: Annotated
    kind: str
    features: Features
    looks: Features  # unit vectors, by which the selector tells shots apart
    words: Words | None  # None where the features can't be compared with words
    clear: Floats
    active: Floats

    def worth(self, concepts: Sequence[int]) -> Worth:
        judged = [self.words(concept) for concept in concepts] if self.words else []
        margins, matches = [each[0] for each in judged], [each[1] for each in judged]
        return Worth.of(margins, matches, self.clear, self.active, np.ones(len(self.clear), bool))


def without_pictures(video: Annotated, kind: str, features: Features, looks: Reals, words: Words | None) -> Material:
    """A part in common gives unrelated shots the cosine that the selector expects of the index's vectors."""
    shared = np.full((len(looks), 1), UNRELATED**0.5)
    alike = unit(np.hstack([unit(looks) * (1 - UNRELATED) ** 0.5, shared]))
    return Material(video, kind, features, alike, words, np.ones(len(looks)), np.ones(len(looks)))


def simulated(annotations: Annotations, noise: float) -> list[Material]:
    """Each true tag's 0 or 1 gets Gaussian noise, and a fixed rotation spreads the result over 512 numbers."""
    chance = np.random.default_rng(0)
    rotation = np.linalg.qr(chance.normal(size=(SIMULATED_WIDTH, len(annotations.concepts))))[0].T

    def material(video: Annotated) -> Material:
        seen = video.tags + noise * chance.normal(size=video.tags.shape)

        def words(concept: int) -> tuple[Floats, Flags]:
            return (seen[:, concept] - 0.5) * SIMULATED_FIT, seen[:, concept] > 0.5

        return without_pictures(video, f"simulated:noise-{noise:g}", (seen @ rotation).astype(np.float32), seen, words)

    return [material(video) for video in annotations.videos]


def from_files(annotations: Annotations, folder: Path) -> list[Material]:
    if not folder.is_dir():
        raise FileError(folder, "is not a folder; the benchmark needs a file of features for each video")
    materials: list[Material] = []
    for number, video in enumerate(annotations.videos, 1):
        kind, rows = read_features(folder, [video.name, f"V{number}"], len(video.tags))
        check_same_kind(kind, materials[0].kind if materials else kind, folder / video.name)
        materials.append(without_pictures(video, kind, rows, rows - rows.mean(axis=0), None))
    return materials


def video_files(annotations: Annotations, folder: Path) -> list[Path]:
    """Each video's file, whose length has been checked before any long work."""
    from skimreel.media.source import Source

    found = [path for path in videos_in(folder) if isinstance(path, Path)] if folder.is_dir() else []
    paths = []
    for video in annotations.videos:
        if len(named := [path for path in found if path.stem.upper() == video.name]) != 1:
            raise FileError(folder, f"must hold one video named like {video.name}.mp4, and holds {len(named)}")
        with Source(named[0]) as source:
            if source.stated_seconds:
                check_length(named[0], source.stated_seconds, video)
        paths += named
    return paths


def check_length(path: Path, seconds: float, video: Annotated) -> None:
    """The last, partial shot may have been annotated or not."""
    if abs(seconds / SHOT_SECONDS - len(video.tags)) >= 1:
        raise FileError(path, f"has {shot_count(seconds)} shots of 5 s, but {len(video.tags)} are annotated")


def from_video(video: Annotated, concepts: Sequence[str], timeline: Timeline, features: ShotFeatures) -> Material:
    check_length(timeline.videos[0].path, timeline.videos[0].seconds, video)
    start = np.arange(0, len(video.tags) * SHOT_SECONDS, SHOT_SECONDS, dtype=float)
    bins = timeline, 0, start, start + SHOT_SECONDS
    middles = (np.searchsorted(timeline.start, start + SHOT_SECONDS / 2, "right") - 1).clip(0)

    @cache
    def words(concept: int) -> tuple[Floats, Flags]:
        [wish], _ = judge(timeline, [spelt(concepts[concept])], ())
        return (wish.of_shots - wish.bar)[middles].astype(float), wish.matches[middles]

    kind, rows = features.of(*bins)
    looks = Indexed().of(*bins).rows
    return Material(video, kind, rows, looks, words, quality(timeline)[middles], activity(timeline)[middles])
