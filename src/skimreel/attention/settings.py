"""The choices that make one network and its training. docs/attention.md gives the measurements behind the defaults."""

from dataclasses import dataclass
from typing import Annotated, Any, Literal, Self

from pydantic import ConfigDict, Field, TypeAdapter, ValidationError

from skimreel.base.errors import SkimreelError

SHOT_SECONDS = 5.0

Module = Literal["local", "query", "global", "fusion"]


@dataclass(frozen=True)
class Settings:
    __pydantic_config__ = ConfigDict(extra="forbid")

    queries: Literal["concepts", "text"] = "concepts"  # two-hot, or through the text encoder
    segments: Literal["fixed", "kts"] = "fixed"
    without: tuple[Module, ...] = ()
    width: Annotated[int, Field(ge=2, le=2048)] = 300  # d
    head_layers: Annotated[int, Field(ge=1, le=8)] = 1
    shared: bool = False  # equations 4 and 7 use the same matrices
    epochs: Annotated[int, Field(ge=1, le=10_000)] = 25
    rate: Annotated[float, Field(gt=0, le=1)] = 1e-4
    decay: Annotated[float, Field(ge=0, le=10)] = 0.0
    sampled: Annotated[int, Field(ge=4, le=256)] = 16  # shots in a training step
    rivals: bool = False  # some of those were kept for other queries, but not for this one
    seed: Annotated[int, Field(ge=0, lt=1 << 32)] = 0

    def changed(self, changes: dict[str, Any]) -> Self:
        try:
            return TypeAdapter(type(self)).validate_python(vars(self) | changes)
        except ValidationError as error:
            fault = error.errors()[0]
            raise SkimreelError(f"Bad {fault['loc'][0]} {fault['input']!r}: {fault['msg'].lower()}.") from error


TASTE = Settings(queries="text", sampled=32)
