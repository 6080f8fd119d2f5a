import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.spatial.transform import Rotation
from threadpoolctl import threadpool_info, threadpool_limits

from skimreel import SkimreelError, group_tracks
from skimreel.objects.motion import grouping
from skimreel.objects.motion.grouping import safe_groups
from skimreel.objects.motion.rigid import strain
from skimreel.objects.motion.seams import Seams
from skimreel.objects.motion.votes import co_occurrence


def body(count, middle, turn, step, frames=30, size=60, seed=0):
    """A cloud of points that turns and slides, seen from afar with some noise."""
    chance = np.random.default_rng([seed, count])
    cloud, times = chance.uniform(-size, size, (count, 3)), np.arange(frames)[:, None]
    turned = np.einsum("fij,nj->nfi", Rotation.from_rotvec(times * turn).as_matrix(), cloud)
    return turned[..., :2] + middle + times * step + chance.normal(0, 0.2, (count, frames, 2))


def scene(frames=30):
    bodies = [
        body(150, (320, 240), (0, 0.002, 0), (0.5, 0), frames, 240),
        body(80, (200, 200), (0.02, 0.01, 0), (3, 1), frames),
        body(50, (450, 300), (0, -0.02, 0.02), (-2, -2), frames),
    ]
    return np.vstack(bodies), np.repeat(range(3), [len(each) for each in bodies])


@pytest.mark.parametrize("count", [3, None])
@pytest.mark.parametrize("frames", [10, 30])
def test_three_motions_largest_first(count, frames):
    points, truth = scene(frames)
    assert (group_tracks(points, count) == truth).mean() > 0.98


def test_it_runs_on_one_thread_and_gives_the_others_back(monkeypatch):
    def threads():
        return {pool["num_threads"] for pool in threadpool_info() if pool["internal_api"] == "openblas"}

    during = []
    monkeypatch.setattr(grouping, "co_occurrence", lambda places: during.append(threads()) or co_occurrence(places))
    with threadpool_limits(2):
        before = threads()
        group_tracks(scene(10)[0])
        assert threads() == before
    assert during == [{1} if before else set()]


def test_gaps_and_false_tracks():
    (points, truth), chance = scene(), np.random.default_rng(1)
    points = np.vstack([points, chance.uniform(100, 500, (28, 1, 2)) + chance.normal(0, 6, (28, 30, 2)).cumsum(axis=1)])
    points[chance.random(points.shape[:2]) < 0.3] = np.nan
    labels = group_tracks(points, 3)
    assert (labels[: len(truth)] == truth).mean() > 0.95
    assert (labels[len(truth) :] == -1).mean() > 0.9


def test_tracks_that_do_not_vote_join_the_groups():
    points, truth = scene()
    assert (group_tracks(points, most_voters=150) == truth).mean() > 0.97


def test_tracks_of_one_motion_share_most_votes():
    points, truth = scene()
    shares, moving = co_occurrence(points.astype(np.float32))
    np.fill_diagonal(shares, 0)
    assert moving.all()
    assert (truth[shares.argmax(axis=1)] == truth).all()


def test_safe_groups_leave_out_weakly_tied_tracks():
    shares = np.full((13, 13), 0.1)
    shares[:6, :6] = shares[6:12, 6:12] = 0.9
    groups = safe_groups(shares, np.repeat([0, 1], [6, 7]), 1)
    assert [each.tolist() for each in groups] == [[*range(6)], [*range(6, 12)]]


def test_halves_of_one_body_fit_one_motion():
    rows = scene()[0].reshape(280, -1)
    assert strain(rows[150:190], rows[190:230]) < 1.5
    assert strain(rows[150:230], rows[230:]) > 5


def test_a_thing_that_slides_over_a_still_background_is_apart_though_both_fit_one_motion():
    points = np.vstack([body(200, (320, 240), (0, 0, 0), (0, 0), size=240), body(60, (250, 240), (0, 0, 0), (4, 0))])
    assert strain(*np.split(points.reshape(260, -1), [200])) < 1.5
    assert Seams(points).jump(np.arange(200), np.arange(200, 260)) > 20
    assert group_tracks(points).tolist() == [0] * 200 + [1] * 60


@pytest.mark.parametrize("step", [(0, 0), (3, 1)])
def test_exactly_one_motion(step):
    points = np.random.default_rng(0).uniform(0, 500, (80, 1, 2)) + np.arange(20)[:, None] * step
    assert not group_tracks(points).any()


@settings(max_examples=60)
@given(st.integers(0, 40), st.integers(0, 9), st.sampled_from([0, 0.3, 0.9]), st.none() | st.integers(1, 50))
def test_any_tracks_get_labels(tracks, frames, missing, count):
    chance = np.random.default_rng(tracks)
    points = chance.integers(0, 3, (tracks, frames, 2)).cumsum(axis=1) + chance.integers(0, 99, (tracks, 1, 2)) * 1.0
    points[chance.random((tracks, frames)) < missing] = np.nan
    labels = group_tracks(points, count)
    assert labels.shape == (tracks,)
    assert set(labels) - {-1} == set(range(labels.max(initial=-1) + 1))
    assert labels.max(initial=-1) < (count or 99)
    assert (labels[(~np.isnan(points[..., 0])).sum(axis=1) < 2] == -1).all()


@pytest.mark.parametrize(("points", "count"), [(np.zeros((9, 9)), 2), ("tracks", 2), (np.zeros((9, 9, 2)), 0)])
def test_bad_input(points, count):
    with pytest.raises(SkimreelError, match="Bad"):
        group_tracks(points, count)


def test_real_tracks(data):
    sequence = np.load(data / "hopkins155/cars9.npz")
    labels, truth = group_tracks(sequence["points"], 3), sequence["labels"]
    assert sum(np.bincount(truth[labels == each]).max() for each in range(3)) > 0.9 * len(truth)
