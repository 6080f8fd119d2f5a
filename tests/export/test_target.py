import os

import pytest

from skimreel import FileError, Moment, Summary


@pytest.fixture
def summary(show):
    return Summary([Moment(show, 1, 4, 2, 1, "context")])


@pytest.mark.parametrize("link", [None, os.link, os.symlink])
def test_a_source_is_never_overwritten_under_any_name(summary, show, link):
    before = show.read_bytes()
    if link:
        link(show, "other.mp4")
    with pytest.raises(FileError, match="source video"):
        summary.save("other.mp4" if link else show, force=True)
    assert show.read_bytes() == before


def test_other_files_are_replaced_only_by_force(summary, tmp_path):
    (target := tmp_path / "a.json").write_text("mine")
    with pytest.raises(FileError, match="already exists"):
        summary.save(target)
    assert target.read_text() == "mine"
    assert "moments" in summary.save(target, force=True).read_text()


def test_an_interrupted_render_leaves_the_old_file_and_no_other(summary, tmp_path):
    def interrupt(_):
        raise KeyboardInterrupt

    (target := tmp_path / "reel.mp4").write_text("mine")
    summary.listener = interrupt
    with pytest.raises(KeyboardInterrupt):
        summary.save(target, force=True)
    assert target.read_text() == "mine"
    assert sorted(path.name for path in tmp_path.iterdir()) == ["reel.mp4", "show.mp4"]


@pytest.mark.parametrize(
    ("name", "cause"),
    [("a.gif", "kind of file"), ("no/a.mp4", "no folder"), (".", "is a folder"), ("a" * 300 + ".mp4", "long")],
)
def test_bad_names_are_explained(summary, name, cause):
    with pytest.raises(FileError, match=cause):
        summary.save(name)
