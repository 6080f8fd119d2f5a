"""The benchmark's results, laid out as the paper's Table 1."""

from collections import Counter
from collections.abc import Sequence

import numpy as np

from skimreel.attention.evaluation import NETWORK, PUBLISHED, Averages, Evaluation
from skimreel.attention.qfvs import SCENARIOS
from skimreel.base.text import printable
from skimreel.cli import show

NAME = 26  # columns


def line(name: str, cells: Sequence[str], last: str = "") -> None:
    groups = ("".join(f"{cell:>6}" for cell in cells[first : first + 3]) for first in range(0, len(cells), 3))
    print(f"{name:<{NAME}}{' '.join(groups)}{last:>7}".rstrip())


def show_evaluation(evaluation: Evaluation) -> None:
    settings, videos = evaluation.settings, evaluation.annotations.videos
    if evaluation.simulated:
        print("SIMULATION: the features are made from the true tags. Don't compare these rows with the published ones.")
    without = f"; without {', '.join(settings.without)}" * bool(settings.without)
    print(printable(f"Features: {evaluation.features}. Tags: {evaluation.annotations.tag_source}. Summaries: oracle."))
    print(f"Queries: {settings.queries}; segments: {settings.segments}; seed {settings.seed}{without}.")
    print(f"Learning rate {settings.rate:g}, weight decay {settings.decay:g}, head layers {settings.head_layers}.")
    if not evaluation.words:
        print("These features can't be compared with words, so the default selector ignores the query.")
    print()
    show_folds(evaluation)

    parts = {"By threshold, at the network's lengths": evaluation.by_threshold}
    parts["Through the selector, at 2% of the shots"] = evaluation.by_selector
    print("\n" + " " * NAME + " ".join(f"{name:>18}" for name in [*(video.name for video in videos), "Average"]))
    line("", ["Pre", "Rec", "F1"] * (len(videos) + 1), "Shots")
    print("Published, on the UT Egocentric videos")
    for name, numbers in PUBLISHED.items():
        line(f"  {name}", numbers.split())
    for title, methods in parts.items():
        print(title + " (simulated)" * evaluation.simulated)
        for name, each in methods.items():
            line(f"  {name}", [f"{100 * score:.2f}" for scores in each.scores for score in scores], f"{each.shots:.1f}")

    counts = Counter(video.scenario(query) for video in videos for query in video.queries)
    print("\nQuery relevance: the share of chosen shots that carry a query's tag, by how its two concepts occur")
    headings = [f"{name} ({counts[name]})" for name in SCENARIOS] + ["where any occurs"]
    print(" " * NAME + "".join(f"{heading:>18}" for heading in headings))
    for title, methods in parts.items():
        print(title)
        for name, each in methods.items():
            print(f"{'  ' + name:<{NAME}}{relevance(each)}")


def show_folds(evaluation: Evaluation) -> None:
    rows = []
    for video, fold in zip(evaluation.annotations.videos, evaluation.folds, strict=True):
        lengths = fold.by_threshold[NETWORK].lengths, [len(query.oracle) for query in video.queries]
        chosen, oracle = (f"{np.mean(each):.0f} ({min(each)} to {max(each)})" for each in lengths)
        roles = fold.test, len(video.tags), " ".join(fold.training), fold.validation
        rows.append((*roles, f"{fold.threshold:.3f}", fold.strength, chosen, oracle))
    headings = (
        "Test",
        "Shots",
        "Training",
        "Validation",
        "Threshold",
        "Strength",
        "Length by threshold",
        "Oracle's length",
    )
    show.table(headings, rows, right=len(headings))


def relevance(averages: Averages) -> str:
    return "".join(f"{'-' if share is None else f'{share:.1%}':>18}" for share in averages.relevance.values())
