"""Read the QFVS annotations (Sharghi, Laurel and Gong) as they are published."""

import difflib
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from skimreel.base.arrays import Flags, Indexes
from skimreel.base.errors import FileError
from skimreel.base.files import check_readable

VIDEOS = "P01", "P02", "P03", "P04"
TAGS, ORACLES = "Dense_per_shot_tags", "Query-Focused_Summaries/Oracle_Summaries"
LARGEST = 4 << 20  # bytes; the largest published file has 83 kB
SCENARIOS = "together", "apart", "one", "neither"  # how a query's two concepts occur in the video
# As a caption would say them. The rest are one plain word.
SPELT = {
    "Blonde": "a blonde person",
    "Cupglass": "a cup or a glass",
    "Dance": "people dancing",
    "Exercise": "people exercising",
    "Food": "some food",
    "Grass": "the grass",
    "Hall": "a hallway",
    "Musicalinstrument": "a musical instrument",
    "Ocean": "the ocean",
    "Office": "an office",
    "Petsanimal": "a pet or an animal",
    "Sky": "the sky",
    "Sun": "the sun",
}


@dataclass(frozen=True)
class Query:
    concepts: tuple[int, int]
    oracle: Indexes  # its summary's shots, from 0


@dataclass(frozen=True)
class Annotated:
    name: str
    tags: Flags  # shots × concepts
    queries: list[Query]

    def scenario(self, query: Query) -> str:
        carried = self.tags[:, query.concepts]
        return "together" if carried.all(axis=1).any() else SCENARIOS[3 - carried.any(axis=0).sum()]

    def relevant(self, query: Query) -> Flags:
        return np.asarray(self.tags[:, query.concepts].any(axis=1))


@dataclass(frozen=True)
class Annotations:
    concepts: list[str]
    videos: list[Annotated]
    tag_source: str


def spelt(concept: str) -> str:
    return SPELT.get(concept, concept.lower())


def concept_number(word: str, concepts: list[str]) -> int:
    """A concept is known by its name or its spelling out. The ValueError for another word names the nearest."""
    numbers = {plain(form): n for n, concept in enumerate(concepts) for form in (spelt(concept), concept)}
    if plain(word) not in numbers:
        [nearest] = difflib.get_close_matches(plain(word), numbers, 1, 0)
        raise ValueError(f'"{word[:60]}" is not a known concept; the nearest is "{concepts[numbers[nearest]]}"')
    return numbers[plain(word)]


def plain(word: str) -> str:
    return "".join(part for part in word.lower().split() if part not in ("a", "an", "the"))


def read_annotations(folder: Path) -> Annotations:
    if not folder.is_dir():
        raise FileError(folder, f"there is no such folder; name the one that holds {TAGS}")
    dictionary = folder / TAGS / "Dictionary.txt"
    concepts = [word for line in lines_of(dictionary) if (word := line.strip("'\""))]
    if not concepts or len({plain(word) for word in concepts}) < len(concepts):
        raise FileError(dictionary, "must name each concept once, a line each")
    listed = [read_tags(folder / TAGS / name / f"{name}.txt", concepts) for name in VIDEOS]
    # Published scores use Tags.mat, which differs from the lists in three tags.
    matrix = folder / "Tags.mat"
    tables = read_matrix(matrix, listed) if matrix.exists() else listed
    videos = [
        Annotated(name, tags, read_queries(folder / ORACLES / name, concepts, len(tags)))
        for name, tags in zip(VIDEOS, tables, strict=True)
    ]
    return Annotations(concepts, videos, matrix.name if matrix.exists() else TAGS)


def lines_of(path: Path) -> list[str]:
    if check_readable(path).st_size > LARGEST:
        raise FileError(path, f"not an annotation: it is larger than {LARGEST >> 20} MB")
    try:
        return [line.strip() for line in path.read_text("utf-8-sig").rstrip().splitlines()]
    except UnicodeDecodeError as error:
        raise FileError(path, "it isn't text in UTF-8") from error


def read_tags(path: Path, concepts: list[str]) -> Flags:
    lines = lines_of(path)
    tags, numbers = np.zeros((len(lines), len(concepts)), bool), {word: n for n, word in enumerate(concepts)}
    for shot, line in enumerate(lines):
        try:
            words = [word for each in line.split(",") if (word := each.strip(" \t\"'"))]
            tags[shot, [numbers[word] if word in numbers else concept_number(word, concepts) for word in words]] = True
        except ValueError as error:
            raise FileError(path, f"line {shot + 1}: {error}") from error
    if not tags.any():
        raise FileError(path, "holds no tags")
    return tags


def read_matrix(path: Path, listed: list[Flags]) -> list[Flags]:
    from scipy.io import loadmat

    check_readable(path)
    try:
        tables = [np.stack(list(video["Bin_Vecs"])) != 0 for video in loadmat(path, simplify_cells=True)["Tags"]]
    except Exception as error:  # SciPy's reader has no error of its own
        raise FileError(path, "not the published Tags.mat, or damaged") from error
    if len(tables) != len(listed):
        raise FileError(path, f"holds {len(tables)} videos, not {len(listed)}")
    for name, table, other in zip(VIDEOS, tables, listed, strict=True):
        if table.shape != other.shape:
            sizes = [f"{len(each)} shots and {each.shape[-1]} concepts" for each in (table, other)]
            raise FileError(path, f"has {sizes[0]} for {name}, but {name}.txt and Dictionary.txt have {sizes[1]}")
    return tables


def read_queries(folder: Path, concepts: list[str], shots: int) -> list[Query]:
    paths = sorted(path for path in folder.glob("*_oracle.txt") if not path.name.startswith("."))
    if not paths:
        raise FileError(folder, "there are no oracle summaries here, named like Book_Street_oracle.txt")
    queries = []
    for path in paths:
        if len(words := path.name.split("_")[:-1]) != 2:
            raise FileError(path, "must be named after two concepts, like Book_Street_oracle.txt")
        try:
            first, second = (concept_number(word, concepts) for word in words)
        except ValueError as error:
            raise FileError(path, str(error)) from error
        queries.append(Query((first, second), read_summary(path, shots)))
    return queries


def read_summary(path: Path, shots: int) -> Indexes:
    chosen = []
    for number, line in enumerate(lines_of(path), 1):
        if line and not (line.isdecimal() and len(line) < 10 and 1 <= int(line) <= shots):
            raise FileError(path, f'line {number}: "{line[:60]}" is not a shot number from 1 to {shots}')
        chosen += [int(line) - 1] if line else []
    if not chosen:
        raise FileError(path, "holds no shots")
    return np.unique(chosen)
