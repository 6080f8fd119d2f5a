import random
from fractions import Fraction

import av
import clips
import numpy as np
import pytest

from skimreel import FileError, Moment, Summary
from skimreel.media.picture import Geometry
from skimreel.media.render import choose_canvas


def reel_of(*pieces):
    return Summary([Moment(path, start, end, start, 1, "context") for path, start, end in pieces]).save("reel.mp4")


def test_sound_stays_in_sync_through_forty_pieces(tmp_path):
    rate = Fraction(30000, 1001)
    path = clips.write(
        tmp_path / "a.mp4",
        lambda time: clips.plain(255 * (time % 1 < 0.1), (64, 36)),
        60,
        rate,
        gop=300,
        sound=lambda time: 0.8 * np.sin(2000 * np.pi * time) * (time % 1 < 0.1),
    )
    chance = random.Random(0)
    pieces = [(path, n - chance.uniform(0.2, 0.5), n + chance.uniform(0.2, 0.5)) for n in range(10, 50)]
    reel = reel_of(*pieces)
    frames = clips.frames_of(reel)
    assert len(frames) / rate == pytest.approx(sum(end - start for _, start, end in pieces), abs=float(1 / rate))
    lit = np.array([time for time, picture in frames if picture.mean() > 128])
    loud = np.flatnonzero(np.abs(clips.sound_of(reel)) > 0.2) / 48_000
    flashes, beeps = (times[np.diff(times, prepend=-1) > 0.2] for times in (lit, loud))
    assert len(flashes) == 40
    # The source's own flashes come up to a frame after their beeps.
    lags = [float(-(-n * rate // 1) / rate - n) for n in range(10, 50)]
    assert flashes - beeps == pytest.approx(lags, abs=float(0.6 / rate))


def test_mixed_sources_share_one_canvas_and_leave_no_metadata(tmp_path):
    def tag(container, _):
        container.metadata.update(location="+48.8577+002.2950/", title="our secret holiday")

    wide = clips.write(
        tmp_path / "holiday.mp4", lambda _: clips.photo("cat"), 4, 25, sound=lambda t: np.sin(3000 * t) / 2, prepare=tag
    )
    tall = clips.write(tmp_path / "b.mp4", lambda _: clips.plain(200, (90, 160)), 3, 10)
    reel = reel_of((wide, 0.5, 3.5), (tall, 0, 2))
    with av.open(reel) as container:
        video, audio = container.streams.video[0].codec_context, container.streams.audio[0].codec_context
        assert (video.name, video.format.name, audio.name) == ("h264", "yuv420p", "aac")
        assert (video.width, video.height, container.streams.video[0].average_rate) == (320, 180, 25)
        assert [chapter["start"] * chapter["time_base"] for chapter in container.chapters()] == [0, 3]
    data = reel.read_bytes()
    assert data.index(b"moov") < data.index(b"mdat")
    assert b"holiday" not in data
    assert b"loci" in wide.read_bytes()
    assert b"loci" not in data
    last = clips.frames_of(reel)[-1][1]
    assert last[:, :100].max() < 10 < 190 < last[:, 120:200].min()
    sound = np.abs(clips.sound_of(reel))
    assert sound[:100].max() < 0.05 < 0.3 < sound[48_000:96_000].max()
    assert sound[143_900:].max() < 0.05


@pytest.mark.parametrize(
    ("size", "rate", "expected"),
    [
        ((3840, 2160), 120, ((1920, 1080), 60)),
        ((2160, 3840), 10, ((1080, 1920), 30)),
        ((161, 121), 24, ((160, 120), 24)),
    ],
)
def test_canvas_limits(size, rate, expected):
    canvas = choose_canvas([(Geometry(*size), Fraction(rate), 1.0)], 1080)
    assert (canvas.size, canvas.rate) == expected


def test_a_moment_past_the_end_is_refused(show):
    with pytest.raises(FileError, match="ends before"):
        reel_of((show, 20, 40))
