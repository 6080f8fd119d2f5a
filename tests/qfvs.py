"""A small, made-up data set in the layout of the QFVS annotations."""

from itertools import combinations

import numpy as np

CONCEPTS = ["Book", "Car", "Cupglass", "Petsanimal", "Sky", "Tree"]
VIDEOS = "P01", "P02", "P03", "P04"


def write(folder, counts=(101, 120, 110, 93)):
    """Each oracle holds some of the shots that carry its query's tags. Returns the videos' tags."""
    chance, tables = np.random.default_rng(0), []
    for name, count in zip(VIDEOS, counts, strict=True):
        tags = chance.random((count, len(CONCEPTS))) < 0.08
        tags[-len(CONCEPTS) :] = np.eye(len(CONCEPTS))
        lines = (",".join(np.array(CONCEPTS)[row]) + "\n" for row in tags)
        put(folder / "Dense_per_shot_tags" / name / f"{name}.txt", "".join(lines))
        for a, b in combinations(range(len(CONCEPTS)), 2):
            shots = np.sort(chance.permutation(np.flatnonzero(tags[:, a] | tags[:, b]))[:6]) + 1
            path = folder / f"Query-Focused_Summaries/Oracle_Summaries/{name}/{CONCEPTS[a]}_{CONCEPTS[b]}_oracle.txt"
            put(path, "".join(f"{shot}\n" for shot in shots))
        tables.append(tags)
    put(folder / "Dense_per_shot_tags/Dictionary.txt", "\n".join(f"'{each}'" for each in CONCEPTS))
    return tables


def put(path, text):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text)
