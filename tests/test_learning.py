import json
import subprocess
import sys
from dataclasses import replace

import clips
import numpy as np
import pytest
import qfvs

from skimreel import FileError, Library, SkimreelError

pytest.importorskip("torch", reason="needs the train extra")

SMALL = {"width": 16, "epochs": 6, "rate": 0.01}
WITHOUT_TORCH = (
    "import sys; sys.modules['torch'] = sys.modules['onnxscript'] = None; from skimreel.cli import main; main()"
)


def run(*arguments, torch=True):
    start = ["-m", "skimreel"] if torch else ["-c", WITHOUT_TORCH]
    done = subprocess.run([sys.executable, *start, *map(str, arguments)], capture_output=True, text=True)
    assert "Traceback" not in done.stderr
    return done


def test_the_network_beats_its_baselines_where_the_query_decides(library, tmp_path):
    qfvs.write(tmp_path)
    evaluation = library.evaluate(tmp_path, features="simulated", noise=0.1, **SMALL)
    assert [(fold.test, fold.validation, fold.training) for fold in evaluation.folds][::3] == [
        ("P01", "P02", ["P03", "P04"]),
        ("P04", "P01", ["P02", "P03"]),
    ]
    assert evaluation.by_threshold["Network"].f1 > 1.5 * evaluation.by_threshold["Untrained network"].f1
    for rows, name in ((evaluation.by_threshold, "Network"), (evaluation.by_selector, "Network, no word matches")):
        assert len({row.shots for row in rows.values()}) == 1
        assert rows[name].f1 > 1.5 * rows["Random"].f1
        assert rows[name].relevance["occurs"] > 3 * rows["Random"].relevance["occurs"]
    assert not list((library.folder / "checkpoints").iterdir())


def test_nothing_is_chosen_on_the_test_video(library, tmp_path):
    qfvs.write(tmp_path)
    before = library.evaluate(tmp_path, features="simulated", width=4, epochs=1).folds[0]
    for path in tmp_path.glob("Query*/*/P01/*"):
        path.write_text("1\n")
    after = library.evaluate(tmp_path, features="simulated", width=4, epochs=1).folds[0]
    assert (after.threshold, after.strength, after.losses) == (before.threshold, before.strength, before.losses)
    assert all(map(np.array_equal, after.summaries, before.summaries))
    assert after.by_selector["Network"].lengths == before.by_selector["Network"].lengths


def test_evaluate_prints_the_table_and_draws(tmp_path):
    qfvs.write(tmp_path / "qfvs", (12, 13, 14, 15))
    done = run("evaluate", "qfvs", "--features", "simulated", "--noise", 0.2, "--epochs", 1, "--segments", "kts")
    wanted = (
        "SIMULATION",
        "Tags: Dense_per_shot_tags",
        "49.20",
        "Untrained network",
        "Default selector",
        "Uniform",
        "apart",
    )
    assert all(words in done.stdout for words in wanted)
    assert (tmp_path / "qfvs-figure-3.png").exists()
    assert (tmp_path / "qfvs-loss.png").exists()


def test_videos_train_a_model_that_summarizes(library, show, tmp_path):
    qfvs.write(tmp_path / "qfvs", (7, 7, 7, 7))
    scenes = clips.slides(*((name, 4 * n) for n, name in enumerate(clips.SCENES, 1)))
    for name in qfvs.VIDEOS:
        clips.write(tmp_path / f"{name}.mp4", scenes, 31, rate=2, gop=4)
    library.train("qfvs", videos=tmp_path, queries="text", **SMALL).save("a.onnx")
    summary = library.summarize(show, "a cat", "10s", model="a.onnx")
    assert {(each.reason, each.query) for each in summary.moments} == {("match", "a cat"), ("context", None)}
    assert 8 <= summary.seconds <= 10.001
    with pytest.raises(FileError, match=r"trained on features of the kind index:.*, not xclip"):
        library.summarize(show, model="a.onnx", features="xclip")

    clips.write(tmp_path / "P03.mp4", scenes, 24, rate=2)
    with pytest.raises(FileError, match=r"P03.mp4: has 5 shots of 5 s, but 7 are annotated"):
        library.evaluate("qfvs", videos=tmp_path)


def test_a_model_of_precomputed_features_follows_them(library, show, tmp_path):
    for name, tags in zip(qfvs.VIDEOS, qfvs.write(tmp_path / "qfvs"), strict=True):
        np.save(f"{name}_tags.npy", tags)
    library.train("qfvs", features=tmp_path, **SMALL).save("a.onnx")
    np.save("show_tags.npy", np.eye(6)[:5])
    for concept, scene in (("car", "cat"), ("a pet or an animal", "rocket")):
        moments = library.summarize(show, concept, "9s", model="a.onnx", features="show_tags.npy").moments
        assert scene in [clips.scene_of(library.frame(show, moment.at)) for moment in moments]

    np.save("show_other.npy", np.eye(6)[:5])
    for wrong, cause in [
        ({"features": "show_other.npy"}, "file:tags-6, not file:other-6"),
        ({}, "name them with --features"),
        ({"features": "show_tags.npy", "query": "Trea"}, 'the nearest is "Tree"'),
    ]:
        with pytest.raises(FileError, match=cause):
            library.summarize(show, model="a.onnx", **wrong)


@pytest.fixture(scope="module")
def shows(tmp_path_factory):
    """Seven videos of the same eight scenes, each in its own order and framing; and when each scene starts."""
    folder, chance, made = tmp_path_factory.mktemp("shows"), np.random.default_rng(0), []
    for number in range(7):
        order = chance.permutation(list(clips.SCENES)).tolist()
        scenes = ((clips.photo(name)[number * 6 :, number * 10 :], 4 * n) for n, name in enumerate(order, 1))
        video = clips.write(folder / f"{number}.mp4", clips.slides(*scenes), 32, rate=1, gop=2)
        made.append((video, {name: 4 * n for n, name in enumerate(order)}))
    return Library(folder / "library"), made


def correct(library, video, starts, liked, path):
    offered = library.summarize(video, "a cat", "12s", refine=False)
    kept = [replace(offered.moments[0], start=starts[name], end=starts[name] + 4) for name in ("cat", liked)]
    dropped = [each for each in offered.moments if not any(own.start <= each.at < own.end for own in kept)]
    replace(offered, moments=kept, dropped=dropped).save(path)


def test_a_taste_carries_over_to_an_unseen_video_without_torch(shows, tmp_path):
    library, (*seen, (unseen, starts)) = shows
    default = library.summarize(unseen, "a cat", "8s").moments
    liked = next(name for name in ("coins", "stars") if not any(0 <= each.at - starts[name] < 4 for each in default))
    (tmp_path / "mine").mkdir()
    for number, each in enumerate(seen):
        correct(library, *each, liked, f"mine/{number}.json")
    done = run("train", "mine", "--library", library.folder, "-o", "loss.png")
    assert "That is better" in done.stdout
    options = "-q", "a cat", "--length", "8s", "--model", "skimreel-model.onnx", "--library", library.folder, "--json"
    moments = json.loads(run("summarize", unseen, *options, torch=False).stdout)["moments"]
    assert {each["start"] for each in moments} == {starts["cat"], starts[liked]}
    assert "needs the train extra" in run("train", "mine", torch=False).stderr


def test_without_sources_it_learns_from_the_librarys_corrections(shows):
    library, made = shows
    for video, starts in made[:6]:
        kept = [(video, starts["coins"], starts["coins"] + 4)]
        library.correct(library.summarize(video, length=4, keep=kept), kept)
    check = library.train(width=16, rate=0.003, epochs=10).check
    assert (check.summaries, check.better) == (6, True)


@pytest.mark.parametrize("count", [0, 1, 6])
def test_no_corrections_or_contradictory_ones_do_no_harm(shows, tmp_path, count):
    library, made = shows
    for number, liked in zip(range(count), (name for name in clips.SCENES if name != "cat"), strict=False):
        correct(library, *made[number], liked, f"{number}.json")
    trained = library.train(tmp_path, width=16, rate=0.003, epochs=10)
    assert trained.check is None if count < 2 else not trained.check.better
    model = trained.save("a.onnx")
    assert library.summarize(made[6][0], "a cat", "15s", model=model) == library.summarize(made[6][0], "a cat", "15s")


@pytest.mark.parametrize("settings", [{"epochs": 0}, {"without": ["fuson"]}, {"colour": 1}, {"noise": -1}])
def test_bad_settings_are_named(library, tmp_path, settings):
    with pytest.raises(SkimreelError, match=f"(?i){next(iter(settings))}"):
        library.evaluate(tmp_path, features="simulated", **settings)
