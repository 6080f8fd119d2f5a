"""The loss plot, and the paper's Figure 3."""

from collections.abc import Mapping, Sequence
from pathlib import Path

from matplotlib.figure import Figure

from skimreel.attention.examples import Losses
from skimreel.attention.metric import overlaps
from skimreel.attention.qfvs import Annotations
from skimreel.base.arrays import Indexes

FIGURE_QUERIES = {"Face", "Phone"}, {"Book", "Garden"}, {"Cupglass", "Desk"}, {"Car", "Food"}


def plot_losses(runs: Mapping[str, Losses], title: str, path: Path) -> None:
    figure = Figure((8, 4.5), layout="constrained")
    axes = figure.subplots()
    for number, (name, losses) in enumerate(runs.items()):
        for part, style in (("training", "-"), ("validation", "--")):
            if values := vars(losses)[part]:
                axes.plot(range(1, len(values) + 1), values, f"C{number}.{style}", label=f"{name}: {part}")
    axes.set(xlabel="Epoch", ylabel="Binary cross entropy, on balanced samples")
    axes.set_title(title, parse_math=False)
    if axes.lines:
        figure.legend(loc="outside right center", frameon=False)
    figure.savefig(path, format="png", dpi=110)


def plot_summaries(annotations: Annotations, summaries: Sequence[Sequence[Indexes]], title: str, path: Path) -> None:
    """For one query of each video: the true shots, the network's, and how well each of those is matched."""
    figure, concepts = Figure((11, 9), layout="constrained"), annotations.concepts
    panels = figure.subplots(len(summaries))
    for axes, video, own, wanted in zip(panels, annotations.videos, summaries, FIGURE_QUERIES, strict=True):
        names = [[concepts[number] for number in query.concepts] for query in video.queries]
        number = next((number for number, each in enumerate(names) if set(each) == wanted), 0)
        truth, chosen = video.queries[number].oracle + 1, own[number] + 1
        axes.vlines(truth, 1.6, 2.0, "tab:green", label="Oracle summary")
        axes.vlines(chosen, 1.1, 1.5, "tab:blue", label="Network, by threshold")
        matched = overlaps(video.tags, chosen - 1, truth - 1)
        axes.vlines(chosen, 0, matched, "tab:red", label="IoU with the matched oracle shot")
        axes.set(xlim=(0, len(video.tags) + 1), ylim=(0, 2.1), yticks=[0, 0.5, 1], ylabel="IoU")
        axes.set_title(f"{video.name}: {' and '.join(names[number])}", loc="left", parse_math=False)
    panels[-1].set_xlabel("Shot")
    figure.suptitle(title, parse_math=False)
    figure.legend(*panels[0].get_legend_handles_labels(), loc="outside lower center", ncols=3, frameon=False)
    figure.savefig(path, format="png", dpi=110)
