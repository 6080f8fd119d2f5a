"""Track the stretches that a video lacks, storing each as it comes, and join the appearances of one thing."""

from collections import deque
from collections.abc import Callable, Sequence
from concurrent.futures import Future

import numpy as np
from scipy.cluster.hierarchy import DisjointSet

from skimreel.base.boxes import coincide, overlap
from skimreel.base.progress import Listener, Progress
from skimreel.base.workers import local_workers
from skimreel.encoders.siglip import picture_folder
from skimreel.indexing.crew import hired
from skimreel.indexing.relay import check_not_rewritten
from skimreel.indexing.tracking import track_stretch
from skimreel.media.jpeg import from_jpeg
from skimreel.objects.method import Method
from skimreel.objects.motion.rejoin import inverted, matching
from skimreel.store.tracked import Appearance, Found, Stretch, Tracked, unpack_tracks

EDGE = 0.25  # seconds from a stretch's edge within which an appearance may go on in the next
TOGETHER = 0.5  # seconds on screen at once that make two things different, however alike


def add_stretches(
    tracked: Tracked,
    stretches: Sequence[Stretch],
    method: Method,
    listener: Listener,
    tell: Callable[[list[Appearance]], None],
) -> None:
    """They are stored in order, so that ids don't depend on the workers' pace."""
    video = tracked.video
    running: deque[tuple[Stretch, Future[tuple[list[int], list[Found]]]]] = deque()
    done, total = 0.0, sum(each.stop - each.start for each in stretches) * video.tick_seconds

    def collect(leave: int) -> None:
        nonlocal done
        while len(running) > leave:
            stretch, future = running.popleft()
            cuts, found = future.result()
            check_not_rewritten(video.path, video.stamp)
            tell(tracked.add(stretch, cuts, found))
            listener(Progress("Tracking", done := done + (stretch.stop - stretch.start) * video.tick_seconds, total))

    picture_folder()  # the first use downloads the model, which the user should hear of
    listener(Progress("Tracking", done, total))
    with hired(None) as crew:
        threads = max(1, crew.width // len(stretches))
        for stretch in stretches:
            collect(leave=2 * crew.width)
            running.append((stretch, crew.submit(video.path, track_stretch, video.path, stretch, method, threads)))
        collect(leave=0)


def join_appearances(tracked: Tracked, listener: Listener) -> None:
    """Compare each new one with all the video's others."""
    appearances, joins = tracked.appearances()
    by_id, new = {each.id: each for each in appearances}, [each for each in appearances if not each.compared]
    regions = [each for each in tracked.regions() if each[0] in by_id]
    index, tick = inverted([each for _, each in regions]), tracked.video.tick_seconds
    same = DisjointSet(list(by_id))
    for pair in joins:
        same.merge(*pair)

    def rivals(a: int, b: int) -> bool:
        first, second = (np.array([by_id[n][1:3] for n in by_id.keys() & same.subset(each)]) for each in (a, b))
        shared = np.minimum(first[:, 1:], second[:, 1]) - np.maximum(first[:, :1], second[:, 0])
        return bool(shared.max() * tick > TOGETHER)

    def likes(appearance: Appearance) -> list[int]:
        batches = [batch for side in tracked.sides([appearance.id]) for batch in matching(index, from_jpeg(side))]
        found = [pair for sides, evidence in batches for pair in zip(evidence, sides, strict=True)]
        return list(dict.fromkeys(regions[side][0] for _, side in sorted(found, reverse=True)))

    def accepted(proposed: list[tuple[int, int]]) -> list[tuple[int, int]]:
        return [pair for pair in proposed if not same.connected(*pair) and not rivals(*pair) and same.merge(*pair)]

    tracked.join([], accepted(continuations(tracked, appearances)))
    done, total = 0.0, sum(each.stop - each.start for each in new) * tick
    with local_workers() as workers:
        for own, others in zip(new, workers.map(likes, new), strict=True):
            tracked.join([own.id], accepted([(own.id, other) for other in others]))
            listener(Progress("Matching objects", done := done + (own.stop - own.start) * tick, total))


def continuations(tracked: Tracked, appearances: list[Appearance]) -> list[tuple[int, int]]:
    """Pairs that are in one place where two stretches meet, the closest first."""
    slack, pairs, stretches = EDGE / tracked.video.tick_seconds, [], tracked.stretches()
    times = np.array([(each.start, each.stop) for each in appearances])
    cuts = np.array([cut for each in stretches for cut in each.cuts or ()])
    for stretch in stretches[1:]:
        near = np.abs(times - stretch.start) <= slack
        ending, starting = (
            [appearances[n] for n in np.flatnonzero(near[:, end] & ~near[:, 1 - end])] for end in (1, 0)
        )
        if all(each.compared for each in ending + starting) or (np.abs(cuts - stretch.start) <= slack).any():
            continue
        contents = tracked.contents([each.id for each in ending + starting])
        last, first = (
            {each.id: bounds(contents[each.id][1], frame) for each in side if each.id in contents}
            for side, frame in ((ending, -1), (starting, 0))
        )
        meeting = [(a, b) for a in last for b in first if coincide(last[a], first[b])]
        pairs += sorted(meeting, key=lambda pair: -overlap(last[pair[0]], first[pair[1]]))
    return pairs


def bounds(tracks: bytes, frame: int) -> tuple[float, ...]:
    places = unpack_tracks(tracks)[1][:, frame]
    low = np.nanmin(places, axis=0)
    return *low, *(np.nanmax(places, axis=0) - low)
