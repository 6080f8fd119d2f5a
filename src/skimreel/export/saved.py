"""A summary as JSON, written and read back."""

import json
from dataclasses import dataclass, field, replace
from datetime import datetime
from pathlib import Path
from typing import Any

from skimreel.base.errors import FileError
from skimreel.base.files import resolve
from skimreel.moments import LONGEST_VIDEO, Footage, Moment

VERSION = 1
ADDED = {"at": -1, "score": 1, "reason": "context"}  # for a moment that was typed in
LARGEST = 64 << 20  # bytes: room for 200,000 moments


@dataclass
class Saved:
    moments: list[Moment]
    footage: list[Footage] = field(default_factory=list)
    unmatched: list[str] = field(default_factory=list)
    queries: list[str] | None = None  # the first files had none, and name them only in their moments
    dropped: list[Moment] = field(default_factory=list)
    version: int = VERSION


def as_json(value: dict[str, Any]) -> str:
    return (
        json.dumps(value, indent=2, default=lambda each: each.isoformat() if isinstance(each, datetime) else str(each))
        + "\n"
    )


def read_saved(path: Path) -> Saved:
    from pydantic import TypeAdapter, ValidationError

    try:
        with path.open("rb") as file:
            if len(data := file.read(LARGEST + 1)) > LARGEST:
                raise FileError(path, f"not a saved summary: it is larger than {LARGEST >> 20} MB")
        value = json.loads(data)
        if isinstance(value, dict) and isinstance(value.get("version"), int) and value["version"] > VERSION:
            raise FileError(path, "was written by a newer skimreel; upgrade to read it")
        for name in ("moments", "dropped"):
            if isinstance(value, dict) and isinstance(value.get(name), list):
                value[name] = [ADDED | each if isinstance(each, dict) else each for each in value[name]]
        saved = TypeAdapter(Saved).validate_python(value)
    except OSError as error:
        raise FileError(path, f"can't be read: {error.strerror}") from error
    except ValidationError as error:
        fault = error.errors()[0]
        place = " ".join(str(part + 1 if isinstance(part, int) else part) for part in fault["loc"])
        cause = f"{place}: {fault['msg'].lower()}" if place else 'it should be an object with "moments"'
        raise FileError(path, f"not a saved summary: {cause}") from error
    except UnicodeDecodeError as error:
        raise FileError(path, "not a saved summary: it isn't text in UTF-8") from error
    except (ValueError, RecursionError) as error:
        raise FileError(path, f"not a saved summary: it isn't valid JSON ({error})") from error

    def located(moments: list[Moment], name: str) -> list[Moment]:
        for number, moment in enumerate(moments, 1):
            if not 0 <= moment.start < moment.end < LONGEST_VIDEO:
                raise FileError(path, f"{name} {number} must start at 0 or later, and end after it starts")
        return [replace(each, video=resolve(path.parent / each.video)).during(each.start, each.end) for each in moments]

    named = dict.fromkeys([*(moment.query for moment in saved.moments if moment.query), *saved.unmatched])
    return Saved(
        located(saved.moments, "moment"),
        [replace(each, video=resolve(path.parent / each.video)) for each in saved.footage],
        saved.unmatched,
        list(named) if saved.queries is None else [query for query in saved.queries if query.strip()],
        located(saved.dropped, "dropped moment"),
    )
