"""Name the extra that a missing package comes with."""

from collections.abc import Iterator
from contextlib import contextmanager

from skimreel.base.errors import SkimreelError


@contextmanager
def needing(extra: str, task: str) -> Iterator[None]:
    try:
        yield
    except ModuleNotFoundError as error:
        remedy = f'Run `pip install "skimreel[{extra}]"`, or in a clone `uv run --extra {extra} skimreel ...`'
        raise SkimreelError(f"{task} needs the {extra} extra, which brings {error.name}. {remedy}.") from error
