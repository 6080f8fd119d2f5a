"""A scripted user corrects summaries of videos made from real clips and photos. Is their taste learnt?"""

import csv
import json
import logging
import random
import re
import subprocess
import tempfile
import time
from pathlib import Path

import numpy as np
from common import arguments
from inputs import X264, Span, coco_labels, ffmpeg

from skimreel import Library, Summary
from skimreel.attention.metric import average_precision
from skimreel.base.progress import ignore
from skimreel.calls.scoring import Scorer
from skimreel.calls.shelf import Shelf
from skimreel.store.catalogue import Catalogue
from skimreel.summary.selection import default_worth

# An item is of a kind if its caption, or a concept that fills 15% of its photo, has one of the words.
TASTES = {
    "vehicles": r"cars?|vehicles?|motor ?(cycle|bike)|bus|train|truck|airplane|boat|drives|driving",
    "food": r"food|cook\w*|kitchen|ingredients|pizza|burgers|vegetables?|bowl|soup|cheese|lasagna|cake|sandwich|oven",
    "sport": r"sport\w*|\w*ball|soccer|tennis|wrestling|gymna?st\w*|stadium|surf\w*|pitcher|batsman|\w+board",
    "animals": r"dogs?|cat|birds?|horse|giraffe|elephant|zebra|(?<!teddy )bear|goat|camel|penguins|crocodiles",
    "animation": r"cartoons?|anim(e|ated|ation)|video games?|minecraft|mario|pokemon|spongebob|disney",
}
QUERIES = {
    "a news report": r"news\w*|reporter",
    "people dancing": r"danc\w+",
    "a guitar": r"guitar",
    "a beach": r"beach",
    "a baby": r"baby",
    "an interview": r"interview\w*",
}
TRAINING, UNSEEN = 10, 5  # videos; no item is in two
LENGTH, ADDED = "25%", 2  # the user adds at most so many moments to a summary


def made_videos(data: Path, work: Path) -> list[tuple[Path, list[Span]]]:
    """Up to 8 s of each clip and 4 s of each photo, shuffled. Half of them make the videos to train on."""
    with (data / "captioned-clips/captions.csv").open(newline="") as table:
        items = [(data / f"captioned-clips/{row['video_id']}.mp4", row["sentence"]) for row in csv.DictReader(table)]
    for name, shares in coco_labels(data)[1].items():
        items.append((data / "coco" / name, ", ".join(concept for concept in shares if shares[concept] >= 0.15)))
    random.Random(0).shuffle(items)
    half, videos = len(items) // 2, []
    groups = [items[:half][n::TRAINING] for n in range(TRAINING)] + [items[half:][n::UNSEEN] for n in range(UNSEEN)]
    for number, group in enumerate(groups):
        video, listed = work / f"taste-{number}.mp4", work / f"taste-{number}.json"
        if not listed.exists():
            frames, spans = [], []
            for path, words in group:
                source = ["-loop", "1", "-t", "4"] if path.suffix == ".jpg" else ["-t", "8"]
                raw = ["-vf", "fps=3,scale=298:224", "-pix_fmt", "yuv420p", "-f", "rawvideo", "-"]
                frames.append(subprocess.check_output(["ffmpeg", "-v", "error", *source, "-i", str(path), *raw]))
                start = spans[-1][2] if spans else 0
                spans.append((words, start, start + len(frames[-1]) / (298 * 224 * 1.5) / 3))
            (joined := work / "taste.yuv").write_bytes(b"".join(frames))
            ffmpeg(["-s", "298x224", "-r", 3, "-i", joined, *X264, "-crf", 16, "-g", 6], video)
            listed.write_text(json.dumps(spans))
        videos.append((video, [Span(*each) for each in json.loads(listed.read_text())]))
    return videos


def of_kind(spans: list[Span], *patterns: str) -> list[Span]:
    return [span for span in spans if re.search(rf"\b({'|'.join(patterns)})\b", span.text)]


def corrected(library: Library, video: Path, spans: list[Span], query: str, taste: str, seed: int) -> Summary:
    """The user drops the context that is not to their taste, and adds a little that is."""
    offered, liked = library.summarize(video, query, LENGTH, refine=False).moments, of_kind(spans, TASTES[taste])
    kept = [each for each in offered if each.reason == "match" or any(span.holds(each.at) for span in liked)]
    missed = [span for span in liked if not any(span.holds(each.at) for each in kept)]
    added = [(video, span.start, span.end) for span in random.Random(seed).sample(missed, min(ADDED, len(missed)))]
    # The shortest length, so that nothing refills it.
    dropped = [each for each in offered if each not in kept]
    summary = library.summarize(video, query, 1, keep=kept + added, drop=dropped, refine=False)
    summary.moments = summary.moments if kept or added else []
    return summary


def measured(library: Library, model: Path, videos: list[tuple[Path, list[Span]]], taste: str) -> list[float]:
    """Average precision for what is asked for or liked, and the share of the liked items that summaries show."""
    rows, shelf = [], Shelf(Catalogue(library.folder), ignore)
    for (video, spans), query in ((each, query) for each in videos for query in QUERIES):
        timeline, liked = shelf.timeline(video)[0], of_kind(spans, TASTES[taste])
        if not liked:
            continue
        worth = default_worth(timeline, [query])
        added = Scorer(model, None, [query], library.folder, ignore).opinion(timeline).logits
        wanted = np.array([any(s.holds(at) for s in liked + of_kind(spans, QUERIES[query])) for at in timeline.at])
        reels = (library.summarize(video, query, LENGTH, model=each, refine=False) for each in (None, model))
        shown = [np.mean([any(span.holds(each.at) for each in reel.moments) for span in liked]) for reel in reels]
        rows.append([*(average_precision(worth.ranking(each), wanted) for each in (0 * added, added)), *shown])
    return np.mean(rows, axis=0).tolist()


def trial(library: Library, videos: list[tuple[Path, list[Span]]], taste: str, count: int, **settings: object) -> None:
    with tempfile.TemporaryDirectory() as scratch:
        for n in range(count):
            query = list(QUERIES)[n % len(QUERIES)]
            corrected(library, *videos[n % TRAINING], query, taste, n).save(Path(scratch, f"{n}.json"))
        began = time.perf_counter()
        trained = library.train(scratch, **settings)
        model, seconds = trained.save(Path(scratch, "taste.onnx")), time.perf_counter() - began
        default, learnt, *shown = measured(library, model, videos[TRAINING:], taste)
    verdict = f"{trained.check}; {seconds:.0f} s; liked items shown: {shown[0]:.0%} to {shown[1]:.0%}"
    print(f"{taste}, {count}: AP {default:.2f} to {learnt:.2f}, {learnt / default:.2f}x; {verdict}", flush=True)


if __name__ == "__main__":
    options = arguments(__doc__, *TASTES)
    logging.disable(logging.WARNING)  # of the queries that a video has no match for
    made = made_videos(options.data, options.work)
    for name in options.only:
        for summaries in (20, 10):
            trial(Library(options.work / "taste-library"), made, name, summaries)
