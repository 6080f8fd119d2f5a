import clips
import numpy as np
import pytest

from skimreel.media.cuts import find_cuts


def test_cuts_are_exact(show):
    assert find_cuts(show, 0, 24) == pytest.approx([4.3, 9.1, 13.7, 18.5])


def test_a_pan_with_a_flash_has_no_cut(tmp_path):
    def picture(time):
        return clips.plain(250) if 1.5 <= time < 1.55 else np.roll(clips.photo("coffee"), round(time * 60), axis=1)

    assert find_cuts(clips.write(tmp_path / "a.mp4", picture, 3, rate=30), 0, 3) == []
