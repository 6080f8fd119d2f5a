"""A trained model's ONNX file, and scoring with it. None of this needs PyTorch."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Literal

import numpy as np
from numpy.typing import NDArray
from onnx.utils import Extractor
from pydantic import Field, TypeAdapter, ValidationError

from skimreel.attention.examples import Features, Shots, stretches
from skimreel.attention.qfvs import concept_number
from skimreel.base.arrays import Floats, Indexes, unit
from skimreel.base.errors import FileError
from skimreel.base.workers import local_workers
from skimreel.encoders.concepts import bank
from skimreel.encoders.model import SIGLIP
from skimreel.encoders.queries import embed_query
from skimreel.encoders.runtime import load_session, read_graph

CARD = "skimreel"  # its key in the file's metadata
VERSION = 1
WHOLE, CHUNK_OF = ["features", "query", "members"], ["shots", "neighbours"]  # the graph's inputs
PREPARED, LOGITS = ["visual", "textual", "representatives"], "logits"  # and its outputs
CHUNK = 4  # shots at a time: global attention takes shots × segments × d numbers, which should stay in the cache


@dataclass(frozen=True)
class Card:
    """What a model's file says of it."""

    features: str  # their kind
    concepts: list[str]  # of a two-hot query; none if queries are text
    segments: Literal["fixed", "kts"]
    taste: bool  # its logits are added to the default scorer's
    threshold: Annotated[float, Field(ge=0, le=1)]  # on `scores_of`
    strength: Annotated[float, Field(ge=0, le=10)]  # what the selector multiplies logits by
    text_encoder: str = SIGLIP.name
    version: int = VERSION


def text_vector(texts: Sequence[str]) -> NDArray[np.float32]:
    return unit(sum(map(embed_query, texts), np.zeros(bank().shape[1]))) if texts else bank().mean(axis=0)


def concept_vector(numbers: Sequence[int], count: int) -> NDArray[np.float32]:
    return np.isin(np.arange(count), numbers).astype(np.float32)


def scores_of(logits: Floats) -> Floats:
    """The sigmoid, with 0.5 at the video's mean odds: a new video shifts all logits, past any fixed threshold."""
    odds = np.exp(logits - logits.max())
    return np.asarray(odds / (odds + odds.mean()))


class Model:
    def __init__(self, path: Path) -> None:
        self.path, graph = path, read_graph(path)
        try:
            self.card = TypeAdapter(Card).validate_json({each.key: each.value for each in graph.metadata_props}[CARD])
        except (KeyError, ValidationError) as error:
            raise FileError(path, "not a model that this skimreel's train command wrote") from error
        if self.card.version > VERSION:
            raise FileError(path, "was written by a newer skimreel; upgrade to use it")
        if not self.card.concepts and self.card.text_encoder != SIGLIP.name:
            raise FileError(path, f"was trained with the text encoder {self.card.text_encoder}; train it again")
        try:
            # The graph is cut in two, so that what concerns the whole video is computed once.
            parts = Extractor(graph)
            self._prepare = load_session(parts.extract_model(WHOLE, PREPARED).SerializeToString())
            self._score = load_session(parts.extract_model(PREPARED + CHUNK_OF, [LOGITS]).SerializeToString())
        except Exception as error:  # the runtime's errors have no base of their own
            raise FileError(path, "the model is damaged") from error

    def check_features(self, kind: str) -> None:
        if kind != self.card.features:
            raise FileError(self.path, f"was trained on features of the kind {self.card.features}, not {kind}")

    def query(self, texts: Sequence[str]) -> NDArray[np.float32]:
        if not (concepts := self.card.concepts):
            return text_vector(texts)
        try:
            return concept_vector([concept_number(text, concepts) for text in texts], len(concepts))
        except ValueError as error:
            raise FileError(self.path, f"{error}. A model trained with --queries text takes any words") from error

    def logits(self, features: Features, query: NDArray[np.float32]) -> Floats:
        parts = (Shots.of(features[part], self.card.segments) for part in stretches(len(features)))
        logits = np.concatenate([self._logits(shots, query) for shots in parts], dtype=float)
        if not np.isfinite(logits).all():
            raise FileError(self.path, "the model is damaged: its scores are not numbers")
        return logits

    def _logits(self, shots: Shots, query: NDArray[np.float32]) -> NDArray[np.float32]:
        whole = self._prepare.run(PREPARED, dict(zip(WHOLE, (shots.features, query, shots.members), strict=True)))

        def score(chunk: Indexes) -> NDArray[np.float32]:
            inputs = dict(zip(PREPARED + CHUNK_OF, (*whole, chunk, shots.neighbours[chunk]), strict=True))
            return np.asarray(self._score.run(None, inputs)[0])

        with local_workers() as workers:
            return np.concatenate(list(workers.map(score, shots.chunks(CHUNK))))
