from skimreel import FileError
from skimreel.base.files import videos_in


def test_folders_give_videos_in_natural_order_without_hidden_files_or_loops(tmp_path):
    (tmp_path / "day").mkdir()
    for name in ("clip10.MOV", "clip2.mp4", "._clip2.mp4", "notes.txt", "day/a.mts"):
        (tmp_path / name).touch()
    (tmp_path / "day/loop").symlink_to(tmp_path)
    found = list(videos_in(tmp_path))
    assert not any(isinstance(each, FileError) for each in found)
    assert [path.name for path in found] == ["clip2.mp4", "clip10.MOV", "a.mts"]
