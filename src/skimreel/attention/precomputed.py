"""Read features as other QFVS projects publish them: a .npy or HDF5 file for each video, a row for each 5 s."""

import re
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from skimreel.attention.features import Described, shot_count
from skimreel.base.errors import FileError
from skimreel.base.extras import needing
from skimreel.base.files import check_readable
from skimreel.store.records import Video

SUFFIXES = ".npy", ".h5", ".hdf5"
WIDEST = 16_384
MOST_NUMBERS = 1 << 28


class Files:
    """Finds each video's features by its name."""

    def __init__(self, place: Path) -> None:
        self._place, self._owners = place, dict[Path, Video]()

    def __call__(self, video: Video) -> Described:
        names = [video.path.stem]
        owner = self._owners.setdefault(path := file_for(self._place, names), video)
        if owner.id != video.id:
            raise FileError(path, f"could be of {owner.path} or of {video.path}; give each its own name and features")
        return read_features(path, names, shot_count(video.seconds), spare=1)


def read_features(place: Path, names: Sequence[str], count: int, spare: int = 0) -> Described:
    """Those of the video with one of the names. The rest of the file's name, and the width, tell their kind."""
    path = file_for(place, names)
    check_readable(path)
    try:
        rows = np.load(path, "r", allow_pickle=False) if path.suffix.lower() == ".npy" else read_hdf5(path)
        if rows.ndim != 2 or rows.dtype.kind not in "fiub" or not 0 < rows.shape[1] <= WIDEST:
            cause = (
                f"must be a table of numbers, shots × width (up to {WIDEST}), not {rows.dtype} of shape {rows.shape}"
            )
            raise FileError(path, cause)
    except (OSError, ValueError, TypeError, AttributeError, EOFError) as error:
        raise FileError(path, "not an array of numbers in .npy or HDF5 form. Pickles are never loaded") from error
    if not len(rows) or abs(len(rows) - count) > spare:
        raise FileError(path, f"has {len(rows)} rows, but {names[0]} has {count} shots of 5 s")
    with np.errstate(over="ignore"):
        rows = np.array(rows, np.float32, order="C")
    if not (finite := np.isfinite(rows).all(axis=1)).all():
        raise FileError(path, f"row {finite.argmin() + 1} holds a value that is not a finite number")
    return Described(f"file:{label_of(path, names) or 'unnamed'}-{rows.shape[1]}", rows)


def label_of(path: Path, names: Sequence[str]) -> str | None:
    """The "resnet_avg" of V1_resnet_avg.h5. None if the file is not named after the video."""
    found = re.fullmatch(rf"(?:{'|'.join(map(re.escape, names))})(?:_(.*))?", path.stem, re.IGNORECASE)
    return found and (found[1] or "").lower()


def file_for(place: Path, names: Sequence[str]) -> Path:
    if not place.is_dir():
        return place
    labels = {path: label_of(path, names) for path in sorted(place.glob("*")) if path.suffix.lower() in SUFFIXES}
    found = {path: label for path, label in labels.items() if label is not None}
    # Beside day_resnet.npy, day_2_resnet.npy is of another video.
    own = [path for path, label in found.items() if not any(label.endswith(f"_{other}") for other in found.values())]
    own = [path for path in own if not found[path]] or own
    if not own:
        raise FileError(place, f"holds no features of {names[0]}, named like {names[0]}.npy or {names[-1]}_resnet.h5")
    if len(own) > 1:
        raise FileError(place, f"both {own[0].name} and {own[1].name} are of {names[0]}; keep one kind in a folder")
    return own[0]


def read_hdf5(path: Path) -> NDArray[Any]:
    """`feature` or `features`; with `seg_len`, they are segments × padded shots × width."""
    with needing("train", "Reading HDF5"):
        import h5py

    with h5py.File(path, "r") as file:
        names = [name for name in ("features", "feature") if name in file] or list(file)
        if len(names) != 1:
            raise FileError(path, 'must hold one table named "features" or "feature"')
        if file[names[0]].size > MOST_NUMBERS:
            raise FileError(path, f"holds more than {MOST_NUMBERS:,} numbers")
        rows = np.asarray(file[names[0]])
        if rows.ndim == 3 and "seg_len" in file:
            lengths = np.asarray(file["seg_len"], int).ravel()
            return np.concatenate([padded[:length] for padded, length in zip(rows, lengths, strict=False)])
        return rows
