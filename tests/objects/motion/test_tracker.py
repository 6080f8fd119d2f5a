from dataclasses import replace

import clips
import cv2
import numpy as np
import pytest

from skimreel.objects.method import PRESETS
from skimreel.objects.motion.bodies import chained
from skimreel.objects.motion.correlation import patches
from skimreel.objects.motion.linking import correlated, epipolar
from skimreel.objects.motion.tracker import Tracker

STEP = np.array([2.5, -1.0])


def panned(frame, step=STEP):
    grey = cv2.cvtColor(clips.photo("rabbit", (640, 360)), cv2.COLOR_RGB2GRAY)
    return cv2.warpAffine(grey, np.column_stack([np.eye(2), frame * step - 80]), (320, 200))


def tracks_of(frames, method):
    tracker = Tracker(method)
    for grey in frames:
        tracker.add(grey)
    return tracker.points()[1]


@pytest.mark.parametrize(("preset", "step"), [("default", STEP), ("default", 6 * STEP), ("paper", STEP)])
def test_tracks_follow_a_pan(preset, step):
    points = tracks_of([panned(n, step) for n in range(5)], PRESETS[preset])
    misses = np.linalg.norm(points[:, -1] - points[:, 0] - 4 * step, axis=1)
    assert (misses < 1.5).sum() > 150
    assert (misses > 3).sum() < 0.03 * (misses < 1.5).sum()


@pytest.mark.parametrize(
    ("gap", "repair", "bridged"), [(2, True, True), (5, True, True), (6, True, False), (2, False, False)]
)
def test_gaps_of_up_to_five_frames_are_bridged(gap, repair, bridged):
    frames = [panned(n) * (not 7 <= n < 7 + gap) for n in range(15)]
    points = tracks_of(frames, replace(PRESETS["default"], repair=repair))
    misses = np.linalg.norm(points[:, -1] - points[:, 0] - 14 * STEP, axis=1)
    assert (misses < 1).sum() > 150 if bridged else np.isnan(misses).all()
    assert not (misses > 3).any()


def test_links_are_near_alike_and_unambiguous():
    looks = patches(panned(0), np.float32([[50, 50], [150, 80], [250, 120], [90, 150]]))
    places = np.float32([[0, 0], [200, 0], [400, 0], [600, 0]])
    regions = np.float32([[30, 0], [190, 0], [215, 0], [460, 0], [600, 0]])
    assert correlated(places, looks, regions, looks[[0, 1, 1, 2, 0]], 50).tolist() == [0, -1, -1, -1]


def test_links_against_the_epipolar_geometry_are_dropped():
    chance = np.random.default_rng(0)
    before = chance.uniform(0, 500, (106, 2))
    after = before + chance.uniform(5, 40, (106, 1)) * [1, 0]
    after[100:, 1] += 20
    assert epipolar(before, after).tolist() == [True] * 100 + [False] * 6


@pytest.mark.parametrize(("together", "things"), [({2}, 2), ({0, 1, 2, 4}, 1)])
def test_things_that_only_meet_stay_apart(together, things):
    tracks = np.arange(20)
    places = np.stack([tracks, tracks], axis=1)
    halves = [(tracks[:10], places[:10]), (tracks[10:], places[10:])]
    assert len(chained([[(tracks, places)] if n in together else halves for n in range(5)])) == things
