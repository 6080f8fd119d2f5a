from fractions import Fraction

import clips
import cv2
import numpy as np
import pytest

from skimreel import Moment, Summary


def everywhere(library, path):
    """The first picture as a frame, in a thumbnail and in a reel."""
    thumbnail = cv2.imdecode(np.frombuffer(library.thumbnail(path, 0), np.uint8), cv2.IMREAD_COLOR_RGB)
    reel = Summary([Moment(path, 0, 0.5, 0, 1, "match")]).save("reel.mp4")
    return library.frame(path, 0), thumbnail, clips.frames_of(reel)[0][1]


@pytest.mark.parametrize("mirrored", [False, True])
@pytest.mark.parametrize("degrees", [0, 90, 180, 270])
def test_rotation_and_mirroring(library, tmp_path, degrees, mirrored):
    stored = clips.photo("coffee")
    path = clips.write(
        tmp_path / "a.mp4", lambda _: stored, 1, prepare=lambda _, video: video.set_display_rotation(degrees, mirrored)
    )
    expected = np.rot90(stored, degrees // 90)
    expected = np.ascontiguousarray(expected[:, ::-1] if mirrored else expected)
    for picture in everywhere(library, path):
        assert (picture.shape[0] > picture.shape[1]) == (degrees in (90, 270))
        assert clips.unlike(picture, expected) < 4


def test_wide_pixels_are_stretched(library, tmp_path):
    def widen(_, video):
        video.codec_context.sample_aspect_ratio = Fraction(4, 3)

    path = clips.write(tmp_path / "a.mp4", lambda _: clips.photo("cat", (240, 180)), 1, prepare=widen)
    for picture in everywhere(library, path):
        assert picture.shape[1] / picture.shape[0] == pytest.approx(16 / 9, abs=0.02)
