import clips
import cv2
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from skimreel.objects import places
from skimreel.objects.features import describe
from skimreel.objects.harris import adapt_shapes, corners, select_scales
from skimreel.objects.mser import mser_ellipses
from skimreel.objects.pyramid import Pyramid
from skimreel.objects.regions import Kind, elongation, radius, rotations
from skimreel.objects.stability import stable
from skimreel.objects.vocabulary import closeness, project, quantise, trees

MIDDLE = np.float32([[100, 100]])


def grey(name):
    return cv2.cvtColor(clips.photo(name, (640, 360)), cv2.COLOR_RGB2GRAY)


def bell(across, down):
    x, y = np.meshgrid(np.arange(-100, 101), np.arange(-100, 101))
    return 30 + 200 * np.exp(-((x / across) ** 2 + (y / down) ** 2) / 2)


def circle(size):
    return np.eye(2, dtype=np.float32)[None] * size


def test_corners_are_found_and_edges_are_not():
    picture = np.zeros((100, 100))
    picture[30:70, 20:80] = 200
    found = corners(Pyramid(picture).levels[0])[0]
    assert found == pytest.approx(np.array([[20, 30], [79, 30], [20, 69], [79, 69]]), abs=1.5)


def test_the_selected_scale_follows_a_blob():
    small, large = (radius(select_scales(Pyramid(bell(s, s)), MIDDLE, circle(22)))[0] for s in (4.5, 6))
    assert large / small == pytest.approx(6 / 4.5, abs=0.15)


def test_a_circle_adapts_to_an_ellipse_of_the_same_area():
    [shape] = adapt_shapes(Pyramid(bell(10, 5)), MIDDLE, circle(24))
    assert shape[0, 0] / shape[1, 1] == pytest.approx(2, rel=0.2)
    assert radius(shape) == pytest.approx(24, rel=0.01)


def test_a_blob_gives_its_ellipse():
    picture = cv2.ellipse(np.full((300, 300), 200, np.uint8), (120, 150), (24, 8), 30, 0, 360, 40, -1)
    blobs = mser_ellipses(cv2.GaussianBlur(picture, (0, 0), 1), 1)
    assert blobs.centre[0] == pytest.approx([120, 150], abs=0.5)
    assert elongation(blobs.shape[0]) == pytest.approx(3, rel=0.2)
    x, y = np.linalg.eigh(blobs.shape[0])[1][:, 1]
    assert np.degrees(np.arctan(y / x)) == pytest.approx(30, abs=3)


@pytest.mark.parametrize("kind", Kind)
def test_descriptors_outlast_a_turn_a_tilt_and_other_light(kind):
    warp = np.diag([1, 0.65]) @ cv2.getRotationMatrix2D((320, 180), 50, 1.1) + [[0, 0, 0], [0, 0, 130]]
    before = describe(grey("astronaut"), 600)
    after = describe(cv2.warpAffine(grey("astronaut") // 2 + 40, warp, (640, 500)), 900, ambiguous=True)
    before = before[before.kind == kind]
    best = (before.sift @ after.sift.T).argmax(axis=1)
    errors = np.linalg.norm(before.centre @ warp[:, :2].T + warp[:, 2] - after.centre[best], axis=1)
    assert (errors < 4).mean() > 0.35
    assert np.linalg.norm(before.sift, axis=1) == pytest.approx(1, abs=1e-3)


@pytest.mark.parametrize("size", [(1, 1), (2, 300), (13, 13), (200, 200)])
def test_a_flat_or_tiny_picture_has_no_regions(size):
    found = describe(np.full(size, 90, np.uint8), 100)
    assert len(found) == len(quantise(found.sift, found.kind, 4)) == 0


def test_regions_that_do_not_last_are_dropped():
    frames = [np.roll(grey("coins"), 3 * n, axis=1) for n in range(3)]
    frames[2][:, 320:] = grey("cat")[:, 320:]
    first, *rest = (describe(frame, 800) for frame in frames)
    kept = stable([first, *rest])
    assert (first.centre[:, 0] > 350).sum() > 100
    assert (kept.centre[:, 0] > 350).sum() < 5 < 100 < len(kept)
    assert len(stable([first] * 3)) == pytest.approx(0.9 * len(first), abs=2)
    assert stable([first]) is first


def test_words_are_nearly_always_the_nearest_and_ignore_the_batch():
    found = describe(grey("coffee"), 400)
    words, tree = quantise(found.sift, found.kind).word, trees()[Kind.CORNER]
    own = found.kind == Kind.CORNER
    centres = tree.leaves.reshape(-1, 64)
    exact = closeness(project(found.sift[own], tree.mean, tree.axes), centres).argmax(axis=1)
    assert (words[own] == exact).mean() > 0.7
    assert words[own].max() < len(centres) <= words[~own].min()
    assert (quantise(found.sift[:50], found.kind[:50]).word == words[:50]).all()


@given(st.floats(0, 1279), st.floats(3, 300), st.floats(1, 7), st.floats(-4, 4), st.floats(-4, 4))
def test_a_packed_ellipse_comes_back(x, size, stretch, axis, turn):
    shape = size * rotations(np.array([axis])) @ np.diag([stretch**0.5, stretch**-0.5]) @ rotations(np.array([turn]))
    packed = places.pack(np.float32([[x, 7]]), shape.astype(np.float32))
    assert places.centres_of(packed)[0] == pytest.approx([x, 7], abs=0.04)
    assert np.linalg.inv(shape[0]) @ places.shapes_of(packed)[0] == pytest.approx(np.eye(2), abs=0.12)
