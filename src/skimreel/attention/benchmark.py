"""One fold of the QFVS benchmark: two videos train, one validates, and the last is only scored."""

from collections.abc import Sequence

import numpy as np

from skimreel.attention.evaluation import NETWORK, Fold, Row
from skimreel.attention.fitting import Fitter, above, selected, selected_for_all, usual_length
from skimreel.attention.material import Material
from skimreel.attention.metric import semantic_score
from skimreel.attention.qfvs import Annotated
from skimreel.base.arrays import Floats, Indexes

RANDOM_DRAWS = 10  # averaged


def split(materials: Sequence[Material], test: int) -> tuple[list[Material], Material]:
    """The videos to train on, and the one to validate on: that after the test video."""
    validation, *training = [*materials[test + 1 :], *materials[:test]]
    return sorted(training, key=lambda each: each.video.name), validation


def run_fold(fitter: Fitter, materials: Sequence[Material], test: int, baselines: bool = True) -> Fold:
    training, validation = split(materials, test)
    fitted = fitter.fit(training, validation)
    material, video, card = materials[test], materials[test].video, fitted.card
    chance = np.random.default_rng(fitter.settings.seed)
    logits = fitter.scored(fitted.network, material, f"Testing on {video.name}")

    def row(summaries: Sequence[Indexes]) -> Row:
        return measured(video, [[each] for each in summaries])

    def trivial(lengths: Sequence[int]) -> dict[str, Row]:
        count = len(video.tags)
        drawn = [[chance.choice(count, length, replace=False) for _ in range(RANDOM_DRAWS)] for length in lengths]
        uniform = [((np.arange(length) + 0.5) * count / max(length, 1)).astype(np.intp) for length in lengths]
        return {"Random": measured(video, drawn), "Uniform": row(uniform)}

    def default(lengths: Sequence[int]) -> dict[str, Row]:
        return {
            "Default selector": row([selected(material, *each) for each in zip(video.queries, lengths, strict=True)])
        }

    chosen = [above(each, card.threshold) for each in logits]
    lengths, usual = [len(each) for each in chosen], [usual_length(video)] * len(chosen)
    by_threshold, by_selector = (
        {NETWORK: row(chosen)},
        {NETWORK: row(selected_for_all(material, logits, card.strength))},
    )
    if material.words:
        by_selector["Network, no word matches"] = row(selected_for_all(material, logits, card.strength, words=False))
    if baselines:
        raw = fitter.scored(fitter.untrained(training), material, f"Testing the untrained network on {video.name}")
        by_threshold["Untrained network"] = row([best(*each) for each in zip(raw, lengths, strict=True)])
        by_selector["Untrained network"] = row(selected_for_all(material, raw, card.strength))
        by_threshold |= default(lengths)
        by_selector |= default(usual)
    return Fold(
        video.name,
        [each.video.name for each in training],
        fitted.validation,
        card.threshold,
        card.strength,
        fitted.losses,
        by_threshold | trivial(lengths),
        by_selector | trivial(usual),
        chosen,
    )


def best(logits: Floats, count: int) -> Indexes:
    return np.argsort(-logits, kind="stable")[:count]


def measured(video: Annotated, summaries: Sequence[Sequence[Indexes]]) -> Row:
    """`summaries` holds one or more for each query."""
    scores, lengths, relevance = [], [], dict[str, list[float]]()
    for query, draws in zip(video.queries, summaries, strict=True):
        scores += [semantic_score(video.tags, shots, query.oracle) for shots in draws]
        lengths.append(len(draws[0]))
        if lengths[-1]:
            share = np.mean([video.relevant(query)[shots].mean() for shots in draws])
            relevance.setdefault(video.scenario(query), []).append(float(share))
    precision, recall, f1 = np.mean(scores, axis=0).tolist()
    return Row(precision, recall, f1, lengths, relevance)
