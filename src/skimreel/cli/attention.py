"""The commands that train the attention network and run its benchmark."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from typer import Argument, Option

from skimreel.base.files import resolve
from skimreel.cli import show
from skimreel.cli.deliver import Delivery
from skimreel.cli.options import Folder, Force, Json, opened
from skimreel.export.target import MODEL_SUFFIXES, free_name

if TYPE_CHECKING:
    from skimreel.calls.learning import Trained

Videos = Annotated[str | None, Option("--videos", metavar="FOLDER", help="The benchmark's videos, P01 to P04.")]
Features = Annotated[
    str | None,
    Option("--features", metavar="KIND", help="index (default), xclip, I3D.onnx, a folder of features, or simulated."),
]
Noise = Annotated[float, Option("--noise", metavar="DEVIATION", help="On each tag of simulated features.")]
Queries = Annotated[str | None, Option("--queries", metavar="FORM", help="concepts (the paper's two-hot), or text.")]
Segments = Annotated[str | None, Option("--segments", metavar="FORM", help="fixed (8 shots), or kts.")]
Without = Annotated[
    list[str] | None, Option("--without", metavar="MODULE", help="local, query, global or fusion. Repeatable.")
]
Epochs = Annotated[int | None, Option("--epochs", metavar="COUNT", help="Default: 25.")]
Seed = Annotated[int | None, Option("--seed", metavar="NUMBER", help="Default: 0.")]


def given(**settings: Any) -> dict[str, Any]:
    return {name: value for name, value in settings.items() if value is not None}


def train(
    sources: Annotated[
        list[str] | None,
        Argument(metavar="[SOURCE...]", help="Saved summaries, or the QFVS folder. Default: the page's corrections."),
    ] = None,
    outputs: Annotated[
        list[Path] | None,
        Option("-o", "--output", metavar="FILE", readable=False, help="The model (.onnx), or its loss plot (.png)."),
    ] = None,
    videos: Videos = None,
    features: Features = None,
    noise: Noise = 0.0,
    queries: Queries = None,
    segments: Segments = None,
    without: Without = None,
    epochs: Epochs = None,
    seed: Seed = None,
    force: Force = False,
    folder: Folder = None,
    json: Json = False,
) -> None:
    """Learn your taste from summaries that you corrected, or train on the QFVS benchmark.

    Unless -o names one, the model is written to skimreel-model.onnx, for summarize --model.
    """
    outputs = list(outputs or ())
    if not any(output.suffix.lower() == ".onnx" for output in outputs):
        outputs.insert(0, free_name(Path("skimreel-model.onnx")))
    settings = given(queries=queries, segments=segments, without=without, epochs=epochs, seed=seed)
    with opened(folder, json) as library:
        library.check_outputs(outputs, [features] if features else (), force, MODEL_SUFFIXES)
        trained = library.train(sources or None, videos=videos, features=features, noise=noise, **settings)
        if not json:
            print(verdict(trained), flush=True)
        written = Delivery(outputs, json, force).write(lambda path: trained.save(path, force))
    if json:
        checks = {"validation": trained.validation, "validation_f1": trained.validation_f1}
        fields = vars(trained.card) | checks | {"check": trained.check and vars(trained.check)}
        show.json(fields | {"losses": vars(trained.losses)} | written)


def verdict(trained: "Trained") -> str:
    if scores := trained.validation_f1:
        return (
            f"Features: {trained.card.features}. On {trained.validation}, which set the threshold "
            f"({trained.card.threshold:.3f}), F1 is {100 * scores[0]:.2f} by threshold and {100 * scores[1]:.2f} "
            "through the selector. `evaluate` scores unseen videos, beside baselines."
        )
    same = "so this model chooses as the default scorer does. Correct more summaries, and train again."
    if not (check := trained.check):
        return f"A taste can be checked only with summaries of two or more different videos, {same}"
    found = (
        f"On {check.summaries} held-back summaries, average precision is {check.trained:.2f} with training, "
        f"and {check.default:.2f} by default."
    )
    return f"{found} That is better." if check.better else f"{found} That is no better beyond chance, {same}"


def evaluate(
    annotations: Annotated[str, Argument(metavar="QFVS", help="The folder of annotations, as published.")],
    videos: Videos = None,
    features: Features = None,
    noise: Noise = 0.0,
    queries: Queries = None,
    segments: Segments = None,
    without: Without = None,
    epochs: Epochs = None,
    seed: Seed = None,
    plots: Annotated[
        Path, Option("--plots", metavar="FOLDER", readable=False, help="Where Figure 3 and the loss plot go.")
    ] = Path(),
    folder: Folder = None,
    json: Json = False,
) -> None:
    """Run the QFVS benchmark's four folds, beside baselines and the published results."""
    settings = given(queries=queries, segments=segments, without=without, epochs=epochs, seed=seed)
    with opened(folder, json) as library:
        names = [plots / "qfvs-figure-3.png", plots / "qfvs-loss.png"]
        library.check_outputs([free_name(name) for name in names], suffixes=[".png"])
        evaluation = library.evaluate(annotations, videos=videos, features=features, noise=noise, **settings)
        if not json:
            from skimreel.cli.tables import show_evaluation

            show_evaluation(evaluation)
        written = evaluation.save_figure(free_name(names[0])), evaluation.save_losses(free_name(names[1]))
    if json:
        show.json(evaluation.as_object() | {"outputs": [resolve(each) for each in written]})
    else:
        print()
        for each in written:
            show.wrote(each)
