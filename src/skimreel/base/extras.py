"""Name the extra that a missing package comes with."""

from collections.abc import Iterator
from contextlib import contextmanager

from skimreel.base.errors import SkimreelError


@contextmanager
def needing(extra: str, task: str) -> Iterator[None]:
    try:
        yield
    except ModuleNotFoundError as error:
        remedy = f'In a clone, run `uv run --extra {extra} skimreel ...` or `pip install ".[{extra}]"`'
        raise SkimreelError(f"{task} needs the {extra} extra, which brings {error.name}. {remedy}.") from error
