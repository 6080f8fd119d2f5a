"""Storyboards, contact sheets, tables, clips and padding."""

import csv
import io
from base64 import b64decode
from html.parser import HTMLParser

import clips
import numpy as np
import pytest
from PIL import Image

from skimreel import FileError, Moment, Summary
from skimreel.export.stills import COLOURS
from skimreel.moments import Footage

HOSTILE = '=1+1;@x <script>alert("é")</script>\n'


@pytest.fixture
def summary(show):
    moments = [Moment(show, 4.3, 9.1, 6, 0.9, "match", None, HOSTILE), Moment(show, 10, 12, 11, 0.2, "context")]
    return Summary(moments, [Footage(show, 24)])


def test_a_storyboard_holds_its_pictures_and_no_paths(summary, tmp_path):
    text, tags = summary.save(tmp_path / "a.html").read_text("utf-8"), []
    parser = HTMLParser()
    parser.handle_starttag = lambda tag, attributes: tags.append((tag, dict(attributes)))
    parser.feed(text)
    pictures = [b64decode(own["src"].partition(",")[2]) for tag, own in tags if tag == "img"]
    assert [clips.scene_of(np.asarray(Image.open(io.BytesIO(each)))) for each in pictures] == ["cat", "coins"]
    assert "script" not in dict(tags)
    assert tmp_path.name not in text


def test_a_contact_sheet_shows_the_frames_and_where_they_lie(summary):
    sheet = np.asarray(Image.open(summary.save("a.png")))
    assert [clips.scene_of(sheet[90:270, left : left + 320]) for left in (12, 344)] == ["cat", "coins"]
    marked = np.flatnonzero((sheet[62, 12:-12] == COLOURS["match"]).all(axis=1)) / (sheet.shape[1] - 24) * 24
    assert (marked.min(), marked.max()) == pytest.approx((4.3, 9.1), abs=0.1)


def test_a_table_holds_no_formula(summary, show):
    with summary.save("a.csv").open(encoding="utf-8-sig", newline="") as file:
        first, second = csv.DictReader(file)
    assert (first["video"], first["start"], first["end"], second["reason"]) == (str(show), "4.3", "9.1", "context")
    assert first["query"] == "'=1+1;'@x <script>alert(\"é\")</script>\\n"


def test_padding_stays_in_the_video_and_plays_nothing_twice(library, summary):
    moments = library.load(summary.save("a.json", pad=20)).moments
    assert [(each.start, each.end) for each in moments] == [(0, 9.55), (9.55, 24)]


def test_each_clip_gets_its_whole_padding_and_replaces_nothing(summary, tmp_path):
    first, second = summary.save_clips(tmp_path / "new/clips", pad=1)
    assert (first.name, second.name) == ("01-show-0-03.mp4", "02-show-0-09.mp4")
    assert [len(clips.frames_of(each)) for each in (first, second)] == [204, 120]
    first.unlink()
    with pytest.raises(FileError, match="already exists"):
        summary.save_clips(first.parent, pad=1)
    assert not first.exists()
