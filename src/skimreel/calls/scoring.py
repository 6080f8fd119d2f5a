"""What `Library` does to score shots with a trained model."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from skimreel.attention.features import BUILT_IN, described_shots, features_named
from skimreel.attention.model import Model, scores_of
from skimreel.base.arrays import Flags, Floats
from skimreel.base.errors import FileError
from skimreel.base.files import PathLike, resolve
from skimreel.base.progress import Listener
from skimreel.store.timeline import Timeline


@dataclass(frozen=True)
class Opinion:
    """A model's, of each shot of a timeline."""

    logits: Floats  # at the model's strength
    above: Flags  # its threshold
    taste: bool


class Scorer:
    """What can be found wrong with a model, its features or the queries is found before any video is read."""

    def __init__(
        self, path: PathLike, features: PathLike | None, queries: Sequence[str], library: Path, listener: Listener
    ) -> None:
        self._model = model = Model(resolve(path))
        family = model.card.features.partition(":")[0]
        if family == "simulated":
            raise FileError(model.path, "was trained on simulated features, so it can't score a video")
        if features is None and family not in BUILT_IN:
            raise FileError(model.path, f"needs features of the kind {model.card.features}; name them with --features")
        if features in BUILT_IN and features != family:
            model.check_features(str(features))
        self._features, self._query = features_named(features or family, library, listener), model.query(queries)

    def opinion(self, timeline: Timeline) -> Opinion:
        card = self._model.card
        kind, rows = described_shots(self._features, timeline)
        self._model.check_features(kind)
        logits = self._model.logits(rows, self._query)
        return Opinion(logits * card.strength, scores_of(logits) >= card.threshold, card.taste)
