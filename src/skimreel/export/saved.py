"""A summary as JSON, written and read back."""

import json
from collections.abc import Sequence
from dataclasses import asdict, dataclass, field, replace
from pathlib import Path
from typing import Any

from skimreel.errors import FileError
from skimreel.files import resolve
from skimreel.moments import Footage, Moment

VERSION = 1
LARGEST = 64 << 20  # bytes: room for 200,000 moments


@dataclass
class Saved:
    moments: list[Moment]
    footage: list[Footage] = field(default_factory=list)
    unmatched: list[str] = field(default_factory=list)
    version: int = VERSION


def as_object(moments: Sequence[Moment], footage: Sequence[Footage], unmatched: Sequence[str]) -> dict[str, Any]:
    return asdict(Saved(list(moments), list(footage), list(unmatched)))


def as_json(value: dict[str, Any]) -> str:
    return json.dumps(value, indent=2, default=str) + "\n"


def read_saved(path: Path) -> Saved:
    from pydantic import TypeAdapter, ValidationError

    try:
        with path.open("rb") as file:
            if len(data := file.read(LARGEST + 1)) > LARGEST:
                raise FileError(path, f"not a saved summary: it is larger than {LARGEST >> 20} MB")
        value = json.loads(data)
        if isinstance(value, dict) and isinstance(value.get("version"), int) and value["version"] > VERSION:
            raise FileError(path, "was written by a newer skimreel; upgrade to read it")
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
    for number, moment in enumerate(saved.moments, 1):
        if not 0 <= moment.start < moment.end < 1e7:
            raise FileError(path, f"moment {number} must start at 0 or later, and end after it starts")
    return Saved(
        [replace(moment, video=resolve(path.parent / moment.video)) for moment in saved.moments],
        [replace(each, video=resolve(path.parent / each.video)) for each in saved.footage],
        saved.unmatched,
    )
