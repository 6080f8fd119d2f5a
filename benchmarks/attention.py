"""The attention network on features SIMULATED from the QFVS tags: what settled its defaults, its modules, its speed."""

import sys
from concurrent.futures import ProcessPoolExecutor
from dataclasses import replace
from multiprocessing import get_context
from pathlib import Path
from typing import Any

import numpy as np
import torch
from common import SKIMREEL, arguments, run
from threadpoolctl import threadpool_limits

from skimreel.attention.benchmark import run_fold, split
from skimreel.attention.evaluation import NETWORK, averaged
from skimreel.attention.exporting import as_onnx
from skimreel.attention.fitting import Fitter
from skimreel.attention.material import Material, simulated
from skimreel.attention.model import Card
from skimreel.attention.qfvs import read_annotations
from skimreel.attention.settings import Settings
from skimreel.base.progress import ignore

SETTLING: list[dict[str, Any]] = [
    {},
    {"decay": 0.1},
    {"shared": True},
    {"head_layers": 3},
    {"width": 100},
    {"rivals": True},
]
MODULES = [(), ("local",), ("query",), ("global",), ("fusion",)]
NOISES = 0, 0.25, 0.5
FOLDS, NARROW = (2, 3), 100  # two of the four, and for modules a smaller d, to save time
SCORING = """
import sys, time, pathlib, numpy
from skimreel.attention.model import Model
features, model = numpy.load(sys.argv[1]), Model(pathlib.Path(sys.argv[2]))
began = time.perf_counter()
model.logits(features, model.query(["Book", "Garden"]))
pathlib.Path(sys.argv[3]).write_text(f"{time.perf_counter() - began:.2f}")
assert "torch" not in sys.modules
"""


def prepared(data: Path, noise: float, changes: dict[str, Any], test: int) -> tuple[Fitter, list[Material]]:
    """On one core. Every query is trained on, but only each third one is validated and tested."""
    torch.set_num_threads(1)
    threadpool_limits(1)
    annotations = read_annotations(data / "qfvs")
    materials = simulated(annotations, noise)
    for number in (test, (test + 1) % len(materials)):
        video = materials[number].video
        materials[number] = replace(materials[number], video=replace(video, queries=video.queries[::3]))
    return Fitter(annotations.concepts, Settings().changed(changes), None, ignore), materials


def validated(data: Path, changes: dict[str, Any], test: int) -> list[float]:
    fitter, materials = prepared(data, 0, changes, test)
    fitted = fitter.fit(*split(materials, test))
    weights = torch.cat([each.detach().ravel() for each in fitted.network.parameters()])
    scores = (100 * each for each in (*fitted.validation_f1, fitted.validation_relevance))
    return [*scores, len(weights) / 1e6, 100 * float((weights.abs() < 1e-4).float().mean())]


def tested(data: Path, noise: float, without: tuple[str, ...], test: int) -> tuple[Any, Any]:
    fold = run_fold(*prepared(data, noise, {"without": without, "width": NARROW}, test), test, baselines=False)
    return fold.by_threshold, fold.by_selector


def settling(data: Path, pool: ProcessPoolExecutor) -> None:
    print("Validation: F1 by threshold, F1 by selector, relevance by threshold, million weights, % of them flat")
    for changes, run_of in [(changes, pool.submit(validated, data, changes, FOLDS[-1])) for changes in SETTLING]:
        print(changes or "default", np.round(run_of.result(), 2).tolist(), flush=True)


def modules(data: Path, pool: ProcessPoolExecutor) -> None:
    cases = [(noise, without) for noise in NOISES for without in MODULES]
    for case, folds in [(case, [pool.submit(tested, data, *case, test) for test in FOLDS]) for case in cases]:
        by_threshold, by_selector = (averaged([each.result()[part] for each in folds]) for part in (0, 1))
        rows = [by_threshold[NETWORK], by_threshold["Random"], by_selector[NETWORK], by_selector["Random"]]
        cells = " | ".join(f"{100 * row.f1:.1f}, {row.relevance['occurs']:.0%}" for row in rows)
        print("noise {}, without {}: threshold | random | selector | random:".format(*case), cells, flush=True)


def command(data: Path, work: Path) -> None:
    """Seed 0, with every baseline."""
    options = "--features", "simulated", "--library", work / "library", "--plots", work
    seconds, memory = run([*SKIMREEL, "evaluate", data / "qfvs", *options], work / "evaluate.txt")
    print((work / "evaluate.txt").read_text(), f"{seconds / 60:.1f} minutes, {memory:.2f} GB", flush=True)


def seeds(data: Path, _: Path) -> None:
    """Two more, beside the quick baselines."""
    annotations = read_annotations(data / "qfvs")
    materials = simulated(annotations, 0)
    for seed in (1, 2):
        fitter = Fitter(annotations.concepts, Settings(seed=seed), None, ignore)
        folds = [run_fold(fitter, materials, test, baselines=False) for test in range(len(materials))]
        for part in ("by_threshold", "by_selector"):
            for method, row in averaged([vars(fold)[part] for fold in folds]).items():
                f1 = [round(100 * scores[2], 2) for scores in row.scores]
                facts = f"F1 {f1}; {row.shots:.1f} shots; relevance {row.relevance['occurs']:.1%}"
                print(f"seed {seed}, {part}, {method}: {facts}", flush=True)


def scoring(data: Path, work: Path) -> None:
    annotations = read_annotations(data / "qfvs")
    longest = max(simulated(annotations, 0), key=lambda each: len(each.features))
    network = Fitter(annotations.concepts, Settings(), None, ignore).untrained([longest])
    features, model, told = work / "longest.npy", work / "untrained.onnx", work / "seconds.txt"
    np.save(features, longest.features)
    model.write_bytes(as_onnx(network, Card(longest.kind, annotations.concepts, "fixed", False, 0.5, 1)))
    seconds, memory = run([sys.executable, "-c", SCORING, features, model, told])
    print(f"{len(longest.features)} shots: {told.read_text()} s, or {seconds:.2f} s with start-up; {memory:.2f} GB")


if __name__ == "__main__":
    options = arguments(__doc__, "settling", "modules", "command", "seeds", "scoring")
    for name in options.only:
        with ProcessPoolExecutor(2, get_context("spawn")) as pool:
            globals()[name](options.data, pool if name in ("settling", "modules") else options.work)
