"""What `Library` does to train the attention network and run its benchmark."""

import logging
import shutil
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import xxhash

from skimreel.attention import material
from skimreel.attention.examples import Losses
from skimreel.attention.features import (
    INDEX,
    ShotFeatures,
    check_same_kind,
    described_shots,
    features_named,
    needs_videos,
    precomputed_place,
)
from skimreel.attention.material import Material
from skimreel.attention.model import Card
from skimreel.attention.qfvs import TAGS, Annotations, read_annotations
from skimreel.attention.settings import TASTE, Settings
from skimreel.base.errors import FileError, SkimreelError
from skimreel.base.extras import needing
from skimreel.base.files import PathLike, resolve
from skimreel.base.progress import Listener
from skimreel.calls.results import Summary
from skimreel.calls.shelf import Shelf
from skimreel.export.target import MODEL_SUFFIXES, as_target, writing
from skimreel.store.database import library_faults
from skimreel.summary import corrections
from skimreel.summary.selection import default_worth

with needing("train", "Training"):
    import onnxscript  # noqa: F401 (torch imports it only once training is over)

    from skimreel.attention import plots
    from skimreel.attention.benchmark import run_fold
    from skimreel.attention.evaluation import Evaluation
    from skimreel.attention.exporting import as_onnx
    from skimreel.attention.fitting import Fitter
    from skimreel.attention.network import Network
    from skimreel.attention.taste import Check, Corrected, learn

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Source:
    """Where the benchmark's features come from."""

    videos: PathLike | None
    features: PathLike | None
    noise: float

    def __post_init__(self) -> None:
        if not 0 <= self.noise <= 100 or (self.noise and self.features != "simulated"):
            raise SkimreelError("Noise goes with simulated features, and is from 0 to 100.")
        if self.videos and self.features == "simulated":
            raise SkimreelError("Simulated features are made from the tags, so they take no videos.")


@dataclass(frozen=True)
class Trained:
    """A trained model, not yet written."""

    card: Card
    network: Network
    losses: Losses
    check: Check | None = None  # of a taste, if there were summaries to hold back
    validation: str | None = None  # the benchmark's video that set the threshold
    validation_f1: tuple[float, float] | None = None  # by threshold, and through the selector

    def save(self, path: PathLike, force: bool = False) -> Path:
        """Write the model (.onnx) or its loss plot (.png)."""
        with writing(target := as_target(path), (), force, MODEL_SUFFIXES) as scratch:
            if target.suffix.lower() == ".png":
                plots.plot_losses({self.validation or "Corrections": self.losses}, self.card.features, scratch)
            else:
                scratch.write_bytes(as_onnx(self.network, self.card))
        return target


class Learner:
    def __init__(self, shelf: Shelf, listener: Listener) -> None:
        self._shelf, self._listener = shelf, listener

    def train(
        self, paths: list[Path], load: Callable[[Path], Summary], source: Source, changes: dict[str, Any]
    ) -> Trained:
        if len(paths) == 1 and (source.videos or source.features == "simulated" or (paths[0] / TAGS).exists()):
            return self._from_benchmark(paths[0], source, Settings().changed(changes))
        files = [
            each
            for path in paths
            for each in (sorted(path.rglob("[!.]*.[jJ][sS][oO][nN]")) if path.is_dir() else [path])
        ]
        return self.from_corrections([(path, load(path)) for path in dict.fromkeys(files)], source, changes)

    def evaluate(self, folder: Path, source: Source, changes: dict[str, Any]) -> Evaluation:
        settings, annotations = Settings().changed(changes), read_annotations(folder)
        materials = self._materials(annotations, source)
        with self._fitter(annotations, materials, settings) as fitter:
            folds = [run_fold(fitter, materials, test) for test in range(len(materials))]
        return Evaluation(annotations, materials[0].kind, bool(materials[0].words), settings, folds)

    def _from_benchmark(self, folder: Path, source: Source, settings: Settings) -> Trained:
        annotations = read_annotations(folder)
        validation, *training = materials = self._materials(annotations, source)
        with self._fitter(annotations, materials, settings) as fitter:
            fitted = fitter.fit(training, validation)
        return Trained(fitted.card, fitted.network, fitted.losses, None, fitted.validation, fitted.validation_f1)

    def from_corrections(
        self, summaries: Sequence[tuple[Path, Summary]], source: Source, changes: dict[str, Any]
    ) -> Trained:
        """Each summary comes with the path to name in a message."""
        if source.videos or (settings := TASTE.changed(changes)).queries != "text":
            raise SkimreelError("Videos and two-hot queries go with the QFVS folder alone.")
        described = features_named(source.features or "index", self._shelf.folder, self._listener)
        kinds, corrected = list[str](), []
        for path, summary in summaries:
            if not summary.moments:
                log.warning("%s: a summary that keeps no moments is left out.", path)
                continue
            try:
                kind, one = self._corrected(summary, described)
            except FileError as error:
                raise FileError(path, str(error)) from error
            kinds.append(kind)
            check_same_kind(kind, kinds[0], path)
            corrected.append(one)
        if not corrected:
            log.warning("There are no corrected summaries to learn from.")
        network, check, losses = learn(corrected, settings, self._listener)
        card = Card(kinds[0] if kinds else INDEX, [], settings.segments, True, 0.5, 1.0)
        return Trained(card, network, losses, check)

    def _corrected(self, summary: Summary, features: ShotFeatures) -> tuple[str, Corrected]:
        # Footage that has gone since gave no moment, and is only less to compare with.
        present = [each.video for each in summary.footage if each.video.exists()]
        timeline, errors = self._shelf.timeline([*present, *(each.video for each in summary.moments + summary.dropped)])
        if errors:
            raise errors[0]
        kept, dropped = (
            corrections.shots_in(timeline, self._shelf.placed(timeline, moments))
            for moments in (summary.moments, summary.dropped)
        )
        kind, rows = described_shots(features, timeline)
        worth, videos = default_worth(timeline, summary.queries), frozenset(each.id for each in timeline.videos)
        return kind, Corrected(videos, rows, summary.queries, worth, kept, dropped & ~kept)

    def _materials(self, annotations: Annotations, source: Source) -> list[Material]:
        if source.features == "simulated":
            return material.simulated(annotations, source.noise)
        if source.features and not needs_videos(source.features):
            return material.from_files(annotations, precomputed_place(source.features))
        if source.videos is None:
            others = "--features FOLDER, or --features simulated"
            raise SkimreelError(f"The annotations hold no pictures. Give --videos FOLDER, {others}.")
        features = features_named(source.features or "index", self._shelf.folder, self._listener)
        paths = material.video_files(annotations, resolve(source.videos))
        return [
            material.from_video(video, annotations.concepts, self._shelf.timeline(path)[0], features)
            for video, path in zip(annotations.videos, paths, strict=True)
        ]

    @contextmanager
    def _fitter(self, annotations: Annotations, materials: Sequence[Material], settings: Settings) -> Iterator[Fitter]:
        """Its checkpoints lie in a folder named after all that they depend on, until the whole run is done."""
        digest = xxhash.xxh3_64(repr(settings).encode())
        for each in materials:
            for array in (each.features, *(np.append(query.concepts, query.oracle) for query in each.video.queries)):
                digest.update(array.tobytes())
        folder = self._shelf.folder / "checkpoints" / digest.hexdigest()
        with library_faults(self._shelf.folder):
            for part in (self._shelf.folder, folder.parent, folder):
                part.mkdir(0o700, parents=True, exist_ok=True)
        yield Fitter(annotations.concepts, settings, folder, self._listener)
        shutil.rmtree(folder, ignore_errors=True)
