import clips
import numpy as np
import pytest
from PIL import Image

from skimreel import FileError, SkimreelError
from skimreel.media.photo import read_photo


@pytest.mark.parametrize("suffix", ["jpg", "png", "webp", "avif", "tiff", "bmp", "gif"])
def test_formats(suffix):
    Image.fromarray(clips.poster()).save(f"a.{suffix}")
    assert clips.unlike(read_photo(f"a.{suffix}").picture, clips.poster()) < 3


@pytest.mark.parametrize("mode", ["L", "CMYK", "I;16"])
def test_modes(mode):
    grey = np.asarray(Image.fromarray(clips.poster()).convert("L"))
    (Image.fromarray(grey * np.uint16(257)) if mode == "I;16" else Image.fromarray(grey).convert(mode)).save("a.tiff")
    assert clips.unlike(read_photo("a.tiff").picture, np.dstack([grey] * 3)) < 4


def test_a_box_is_in_the_upright_picture():
    upright, exif = clips.photo("cat"), Image.Exif()
    exif[0x0112] = 6
    Image.fromarray(np.rot90(upright)).save("phone.jpg", exif=exif)
    assert clips.unlike(read_photo("phone.jpg", (200, 20, 120, 100)).crop, upright[20:120, 200:]) < 3


def test_what_is_transparent_is_not_looked_for():
    layers = np.dstack([clips.photo("cat"), np.zeros((180, 320), np.uint8)])
    layers[30:90, 100:200, 3] = 255
    photo = read_photo(layers)
    assert photo.box == (100, 30, 100, 60)
    assert np.ptp(photo.picture[:30]) == 0


@pytest.mark.parametrize("box", [(-1, 0, 9, 9), (300, 0, 21, 9), (0, 0, 0, 9), (0, 0, 9), (0, 0, 9, np.nan), "box"])
def test_a_bad_box(box):
    with pytest.raises(SkimreelError, match=r"Bad box|outside the picture, which is 320x180"):
        read_photo(clips.photo("cat"), box)


def test_unreadable_pictures(tmp_path):
    Image.fromarray(clips.poster()).save("whole.jpg")
    (tmp_path / "cut.jpg").write_bytes((tmp_path / "whole.jpg").read_bytes()[:3000])
    (tmp_path / "text.png").write_text("words")
    Image.new("1", (20_000, 10_000)).save("vast.png")
    for name, cause in [("cut.jpg", "cut off"), ("text.png", "not a picture"), ("vast.png", "megapixels")]:
        with pytest.raises(FileError, match=f"{name}.*{cause}"):
            read_photo(name)


@pytest.mark.parametrize(("picture", "cause"), [(np.zeros((9, 9, 4), np.uint8), "transparent"), (b"JFIF", "not bytes")])
def test_no_picture(picture, cause):
    with pytest.raises(SkimreelError, match=cause):
        read_photo(picture)
