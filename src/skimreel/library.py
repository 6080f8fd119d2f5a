"""The one door: the command line and users' programs both call `Library`."""

from __future__ import annotations

import logging
import os
from collections.abc import Callable, Iterable, Sequence
from concurrent.futures import Executor
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
from platformdirs import user_data_path

from skimreel.base.clocks import Period, When
from skimreel.base.errors import FileError, SkimreelError
from skimreel.base.files import PathLike, Paths, as_paths, resolve
from skimreel.base.progress import Listener, ignore
from skimreel.base.times import parse_length
from skimreel.calls import scope
from skimreel.calls.composing import Composer, originals
from skimreel.calls.results import Entry, Matches, Report, Summary
from skimreel.calls.shelf import Shelf, ear_for, on_cluster
from skimreel.calls.summarizing import Request
from skimreel.export.subtitles import check_not_sidecar
from skimreel.export.target import SUFFIXES, check_target
from skimreel.moments import Line
from skimreel.objects.method import Method, Preset, as_method
from skimreel.objects.sightings import Sightings
from skimreel.store.catalogue import Catalogue
from skimreel.store.corrections import Corrections, load_corrections, save_corrections
from skimreel.store.previews import erase_previews
from skimreel.store.segments import Segments
from skimreel.summary import notices
from skimreel.summary.corrections import Stretch, as_moments, clear_of, merged, shots_in
from skimreel.summary.period import shots_within
from skimreel.summary.relevance import judge
from skimreel.summary.sightings import seen_relevance, sighted_within, with_sightings

if TYPE_CHECKING:
    from skimreel.attention.evaluation import Evaluation
    from skimreel.calls.finding import Finder
    from skimreel.calls.learning import Trained
    from skimreel.calls.scoring import Scorer
    from skimreel.calls.things import TrackedObjects
    from skimreel.media.photo import PictureLike
    from skimreel.media.picture import Picture
    from skimreel.objects.things import ObjectId, TrackedObject

Texts = str | Iterable[str] | None

LONGEST_QUERY = 1000  # characters; the model reads about the first 50 words
LOOK_ALIKES = 100  # at most; every moment looks somewhat like any picture

log = logging.getLogger(__name__)


class Library:
    """The indexes kept in one folder. A call indexes what it needs by itself, unless `indexing` is off."""

    def __init__(self, folder: PathLike | None = None, *, progress: Listener = ignore, indexing: bool = True) -> None:
        self.folder = resolve(folder or os.environ.get("SKIMREEL_LIBRARY") or user_data_path("skimreel", False))
        self._catalogue, self._listener = Catalogue(self.folder), progress
        self._shelf, self._composer = Shelf(self._catalogue, progress, indexing), Composer(self._catalogue, progress)

    def index(
        self,
        paths: Paths,
        objects: bool = False,
        speech: bool = False,
        *,
        language: str | None = None,
        executor: Executor | None = None,
        cluster: str | None = None,
        preset: Preset = "default",
    ) -> Report:
        """Index files and folders, and perhaps their objects and speech. A bad file is reported; the rest go on."""
        method, ear = as_method(preset), ear_for(speech, language)
        with on_cluster(cluster, executor) as workers:
            report, videos = self._shelf.index(as_paths(paths), workers, ear)
            if objects:
                report.add(*self._finder.index(videos, method, workers))
        return report

    def search(
        self,
        text: str,
        paths: Paths | None = None,
        limit: int | None = 10,
        weak: bool = False,
        *,
        exclude: Texts = None,
        speech: bool = False,
        language: str | None = None,
        since: When | None = None,
        until: When | None = None,
    ) -> Matches:
        """The moments that match the text, best first; without `paths`, in the whole library."""
        queries, unwanted, period = as_texts([text]), as_texts(exclude), Period.of(since, until)
        check_limit(limit)
        timeline, errors = self._shelf.timeline(paths, ear_for(speech, language), queries)
        [relevance], allowed = judge(timeline, queries, unwanted, shots_within(timeline, period))
        notices.unheard(timeline)
        notices.ruled_out([relevance])
        return self._composer.matches(timeline, relevance, errors, limit, weak, allowed, queries)

    def find(
        self,
        image: PictureLike | None = None,
        box: Sequence[float] | None = None,
        paths: Paths | None = None,
        limit: int | None = 10,
        *,
        object: ObjectId | None = None,
        track: bool = True,
        since: When | None = None,
        until: When | None = None,
        preset: Preset = "default",
    ) -> Matches:
        """The moments that show the very object in the picture, in a box of it, or of that id, best first."""
        from skimreel.calls.finding import look_alikes, seen_moments

        check_limit(limit)
        method, period = as_method(preset), Period.of(since, until)
        if object is not None and image is None and box is None:
            wanted = self._finder.by_id(object)
        elif object is None and image is not None:
            wanted = self._finder.by_picture(image, box, paths is None and self._shelf.indexing, track, method)
        else:
            raise SkimreelError("Say what to find: either a picture, perhaps with a box, or an object.")
        timeline, errors = self._shelf.timeline(paths)
        seen, failures = self._finder.sight(timeline.videos, wanted, method)
        errors, within = errors + failures, shots_within(timeline, period)
        if seen is None:
            log.warning("These moments only look alike, and are marked weak. A box with print or pattern does better.")
            alike = look_alikes(timeline, wanted)
            return self._composer.matches(timeline, alike, errors, limit or LOOK_ALIKES, True, within)
        if period:
            seen = sighted_within(timeline, seen, within)
        ranked = seen.appearances().best_first()

        def summarize() -> Summary:
            split, [fits] = with_sightings(timeline, [seen.during(ranked[:limit])])
            relevance = seen_relevance(split, wanted.name, fits, *[np.ones(len(split.shots), bool)] * 2)
            return self._composer.matches(split, relevance, errors).as_summary()

        return Matches(seen_moments(ranked[:limit], timeline.videos, wanted.name), len(ranked), errors, summarize)

    def objects(
        self,
        video: PathLike,
        start: float | str | None = None,
        end: float | str | None = None,
        *,
        limit: int | None = None,
        on_found: Callable[[TrackedObject], None] | None = None,
        preset: Preset = "default",
    ) -> TrackedObjects:
        """The things that move in a video, most significant first. `on_found` hears of each as it is tracked."""
        from skimreel.calls.discovery import Discovery, checked_span
        from skimreel.calls.things import TrackedObjects

        check_limit(limit)
        method, indexed = as_method(preset), self._shelf.video(video)
        span, discovery = checked_span(indexed, start, end), Discovery(self.folder, indexed, method, self._listener)
        discovery.track(span, on_found)
        things, protected = discovery.objects(span), {indexed.path, *originals(self._catalogue.videos())}
        return TrackedObjects(things[:limit], len(things), indexed.path, span, protected, self._listener)

    def summarize(
        self,
        paths: Paths | None,
        query: Texts = None,
        length: str | float | None = None,
        *,
        only_matches: bool = False,
        like: PictureLike | Sequence[PictureLike] | None = None,
        object: ObjectId | Sequence[ObjectId] | None = None,
        exclude: Texts = None,
        model: PathLike | None = None,
        features: PathLike | None = None,
        keep: Iterable[Stretch] | None = None,
        drop: Iterable[Stretch] | None = None,
        refine: bool = True,
        speech: bool = False,
        language: str | None = None,
        since: When | None = None,
        until: When | None = None,
    ) -> Summary:
        """What matches each query, picture and object, then the other important shots. Only `refine` decodes video."""
        queries, unwanted, asked = as_texts(query), as_texts(exclude), parse_length(length)
        kept, dropped, period, ear = (
            as_moments(keep),
            as_moments(drop),
            Period.of(since, until),
            ear_for(speech, language),
        )
        scorer = self._scorer(model, features, queries)
        ids = object if isinstance(object, Sequence) and not isinstance(object, str) else [object]
        sought = list(
            {each.name: each for each in (self._finder.by_id(each) for each in ids if each is not None)}.values()
        )
        if like is not None:
            from skimreel.calls.finding import as_wanted

            sought = as_wanted(like) + sought
        if only_matches and not queries and not sought:
            raise SkimreelError("A summary of only matches needs a query.")
        timeline, errors = self._shelf.timeline(paths, ear, queries)
        sighted = [self._finder.sight(timeline.videos, each, Method()) for each in sought]
        errors = errors + (sighted[-1][1] if sighted else [])
        timeline, fits = with_sightings(timeline, [seen or Sightings.none() for seen, _ in sighted])
        wishes, allowed = judge(timeline, queries, unwanted, within := shots_within(timeline, period))
        for wanted, (seen, _), own in zip(sought, sighted, fits, strict=True):
            from skimreel.calls.finding import look_alikes

            plain = seen is None
            wishes.append(
                look_alikes(timeline, wanted) if plain else seen_relevance(timeline, wanted.name, own, allowed, within)
            )
        unmatched = [wish.query for wish in wishes if not wish.matches.any()]
        kept, dropped = merged(self._shelf.placed(timeline, kept)), self._shelf.placed(timeline, dropped)
        opinion = scorer.opinion(timeline) if scorer else None
        request = Request(timeline, wishes, allowed, asked, only_matches, opinion, kept, dropped, within)
        moments = request.moments(self._composer.find_cuts if refine else None)
        summary = self._composer.summary(timeline, moments, unmatched, errors, queries, dropped)
        if queries:
            notices.unheard(timeline)
        notices.ruled_out(wishes)
        notices.wishes_missed(wishes, moments, shots_in(timeline, [each for each in moments if each not in kept]))
        if not only_matches:
            notices.length_missed(summary.seconds, request.seconds)
        return summary

    def load(self, path: PathLike) -> Summary:
        """A summary that was saved as .json."""
        return self._composer.load(resolve(path))

    def assemble(
        self,
        moments: Iterable[Stretch],
        paths: Paths | None = None,
        query: Texts = None,
        *,
        drop: Iterable[Stretch] | None = None,
    ) -> Summary:
        """A summary of just those moments, which were chosen from `paths` for the queries."""
        timeline, errors = self._shelf.timeline(paths)
        chosen, dropped = (self._shelf.placed(timeline, as_moments(each)) for each in (moments, drop))
        queries = as_texts(query)
        unmatched = [wish.query for wish in judge(timeline, queries, ())[0] if not wish.matches.any()]
        return self._composer.summary(timeline, chosen, unmatched, errors, queries, dropped)

    def correct(self, summary: Summary, kept: Iterable[Stretch], undone: Iterable[Stretch] = ()) -> None:
        """Remember what was kept in a summary and dropped from it, and take back the earlier corrections `undone`."""
        timeline = self._shelf.timeline([each.video for each in summary.footage])[0]
        own, former = (self._shelf.placed(timeline, as_moments(each)) for each in (kept, undone))
        made = Corrections(summary.queries, own, summary.dropped, clear_of(summary.moments, own))
        save_corrections(self.folder, timeline.videos, made, former)

    def corrections(self, paths: Paths | None = None, query: Texts = None) -> list[Corrections]:
        """What is remembered of each corrected summary; with a `query`, even an empty list, of those for it alone."""
        videos = scope.ready(self._catalogue, None if paths is None else as_paths(paths))
        places = {video.id: video.path for video in videos[::-1]}
        return load_corrections(self.folder, places, None if query is None else as_texts(query))

    def train(
        self,
        sources: Paths | None = None,
        *,
        videos: PathLike | None = None,
        features: PathLike | None = None,
        noise: float = 0.0,
        **settings: Any,
    ) -> Trained:
        """A model, from corrected summaries and folders of them, the QFVS folder, or else the library's corrections."""
        from skimreel.calls.learning import Learner, Source

        learner, source = Learner(self._shelf, self._listener), Source(videos, features, noise)
        if sources is not None:
            return learner.train(as_paths(sources), self.load, source, settings)
        summaries = [
            Summary(each.kept + each.left, queries=each.queries, dropped=each.dropped) for each in self.corrections()
        ]
        return learner.from_corrections([(self.folder, each) for each in summaries], source, settings)

    def evaluate(
        self,
        annotations: PathLike,
        *,
        videos: PathLike | None = None,
        features: PathLike | None = None,
        noise: float = 0.0,
        **settings: Any,
    ) -> Evaluation:
        """The QFVS benchmark's four folds, beside baselines."""
        from skimreel.calls.learning import Learner, Source

        return Learner(self._shelf, self._listener).evaluate(
            resolve(annotations), Source(videos, features, noise), settings
        )

    def check_outputs(
        self, outputs: Sequence[Path], paths: Paths = (), force: bool = False, suffixes: Sequence[str] = SUFFIXES
    ) -> None:
        """Raise now if a summary of `paths` could not be saved under those names."""
        sources, targets = set[Path](), list(map(resolve, outputs))
        if any(os.path.lexists(each) or each.suffix.lower() == ".srt" for each in outputs):
            sources = {*originals(self._catalogue.videos()), *scope.originals_in(as_paths(paths), targets)}
        for number, output in enumerate(outputs):
            check_target(output, sources, force, suffixes)
            check_not_sidecar(targets[number], sources, as_paths(paths)[0] if suffixes == [".srt"] else None)
            if targets[number] in targets[:number]:
                raise FileError(output, "is named twice as an output")

    def videos(self, id: int | None = None) -> list[Entry]:
        """Every file that the library knows, or those of one id."""
        return scope.entries(self._catalogue, id)

    def ids(self, videos: Iterable[Path]) -> dict[Path, int]:
        """The ids of those that the library knows."""
        return self._catalogue.ids(videos)

    def transcript(self, video: PathLike) -> list[Line]:
        """What is said in a video, sentence by sentence, from its transcript or else its subtitles."""
        return self._composer.transcript(self._shelf.timeline(self._shelf.video(video).path)[0].videos[0].path)

    def forget(self, paths: Paths) -> list[Path]:
        """Erase what is kept of those files, and of all files under those folders. The files themselves stay."""
        known, forgotten = self._catalogue.videos(), []
        for path in as_paths(paths):
            if not (under := [each for each in known if each.is_relative_to(path)]):
                raise FileError(path, "is not in the library, so nothing was forgotten")
            forgotten += under
        self._catalogue.forget(forgotten)
        Segments(self.folder).tidy()
        erase_previews(self.folder)
        vars(self).pop("_finder", None)  # which keeps erased files open
        return list(dict.fromkeys(forgotten))

    def frame(self, video: PathLike, seconds: float) -> Picture:
        """The picture on screen at that time, as displayed: height × width × RGB."""
        from skimreel.media.photo import Frame
        from skimreel.media.sample import read_frame

        frame = read_frame(resolve(video), seconds).view(Frame)
        frame.origin = resolve(video), seconds
        return frame

    def thumbnail(self, video: PathLike, seconds: float) -> bytes:
        """A small JPEG of the shot at that time."""
        indexed = self._shelf.video(video)
        if not 0 <= seconds <= indexed.seconds:
            raise FileError(indexed.path, f"has no picture at {seconds:g} s")
        return self._catalogue.thumbnail(indexed, seconds)

    @cached_property
    def _finder(self) -> Finder:
        from skimreel.calls.finding import Finder

        return Finder(self._shelf, self._listener)

    def _scorer(self, model: PathLike | None, features: PathLike | None, queries: list[str]) -> Scorer | None:
        if model is None:
            if features is not None:
                raise SkimreelError("Features go with a model.")
            return None
        from skimreel.calls.scoring import Scorer

        return Scorer(model, features, queries, self.folder, self._listener)


def check_limit(limit: int | None) -> None:
    if limit is not None and limit < 1:
        raise SkimreelError(f"Bad limit {limit}: it must be 1 or more.")


def as_texts(texts: Texts) -> list[str]:
    given = [] if texts is None else [texts] if isinstance(texts, str) else list(texts)
    for text in given:
        if not text.strip():
            raise SkimreelError("A query is empty. Say what to look for.")
        if len(text) > LONGEST_QUERY:
            raise SkimreelError(f"A query is longer than {LONGEST_QUERY} characters.")
    return list(dict.fromkeys(text.strip().encode(errors="replace").decode() for text in given))
