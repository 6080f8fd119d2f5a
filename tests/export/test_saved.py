import json
import os

import pytest

from skimreel import FileError, Moment, Summary

MOMENT = {"video": "é.mp4", "start": 1, "end": 2.5, "at": 2, "score": 0.5, "reason": "match"}


@pytest.mark.parametrize("name", ["é 日本 100% it's <b>#1.mp4", os.fsdecode(b"caf\xe9.mp4")])
def test_a_summary_reads_back_the_same(library, tmp_path, name):
    summary = Summary([Moment(tmp_path / name, 1, 2.5, 2, 0.5, "match", (1, 2, 3, 4), 'a "cat"\n')], unmatched=["x"])
    assert library.load(summary.save("a.json")) == summary


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_editors_encodings_and_relative_paths(library, tmp_path, encoding):
    (tmp_path / "in").mkdir()
    (tmp_path / "in/a.json").write_text(json.dumps({"moments": [MOMENT]}, ensure_ascii=False), encoding)
    assert library.load("in/a.json").moments == [Moment(tmp_path / "in/é.mp4", 1, 2.5, 2, 0.5, "match")]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "valid JSON"),
        ("[]", "should be an object"),
        ('{"version": 2}', "newer"),
        (json.dumps({"moments": [MOMENT | {"start": "soon"}]}), "moments 1 start"),
        (json.dumps({"moments": [MOMENT | {"end": 0}]}), "moment 1 must"),
        (json.dumps({"moments": [MOMENT | {"end": float("nan")}]}), "moment 1 must"),
    ],
)
def test_faults_are_named(library, tmp_path, text, cause):
    (tmp_path / "a.json").write_text(text)
    with pytest.raises(FileError, match=cause):
        library.load("a.json")


def test_a_moved_source_is_found_and_a_changed_one_refused(library, show):
    library.summarize(show, "a cat", "5s").save("a.json")
    moved = show.rename(show.with_name("moved.mp4"))
    with pytest.raises(FileError, match="index its new place"):
        library.load("a.json")
    library.index(moved)
    assert {moment.video for moment in library.load("a.json").moments} == {moved}
    moved.rename(show).write_bytes(b"another video")
    with pytest.raises(FileError, match="has changed"):
        library.load("a.json")
