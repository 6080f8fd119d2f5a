import os
import shutil
import sqlite3
from concurrent.futures import ThreadPoolExecutor

import clips
import pytest
from clips import minutes

from skimreel import FileError, Library, SkimreelError


@pytest.mark.parametrize("move", [os.rename, shutil.copy, lambda old, new: (shutil.copy(old, new), old.unlink())])
def test_a_moved_or_copied_file_is_not_indexed_again(library, show, tmp_path, embedded, move):
    library.index(show)
    [before] = library.videos()
    embedded.clear()
    move(show, new := tmp_path / "new.mp4")
    assert library.index(new).skipped == [new]
    assert not embedded
    assert {(entry.id, entry.state) for entry in library.videos()} == {(before.id, "indexed")}
    assert [moment.video for moment in library.search("a cat")] == [new]


def test_a_search_of_the_library_follows_a_rename_and_leaves_out_what_is_gone(library, show, tmp_path, caplog):
    other = minutes(tmp_path / "other.mp4", "cat")
    library.index([show, other])
    other.unlink()
    new = show.rename(tmp_path / "new.mp4")
    assert [moment.video for moment in library.search("a cat")] == [new]
    assert "since missing" in caplog.text


def test_two_files_may_swap_names(library, tmp_path, embedded):
    a, b = minutes(tmp_path / "a.mp4", "cat"), minutes(tmp_path / "b.mp4", "rocket")
    library.index(tmp_path)
    embedded.clear()
    a.rename("c"), b.rename(a), (tmp_path / "c").rename(b)
    assert [moment.video for moment in library.search("a cat", tmp_path)] == [b]
    assert not embedded


def test_a_change_at_the_same_size_and_time_is_noticed(library, tmp_path):
    versions = [minutes(tmp_path / "a.mp4", "coffee", name).read_bytes() for name in ("cat", "rocket")]
    path, size = tmp_path / "a.mp4", max(map(len, versions))
    for data, present, absent in zip(versions, ("a cat", "a rocket"), ("a rocket", "a cat"), strict=True):
        path.write_bytes(data.ljust(size, b"\0"))
        os.utime(path, (1e9, 1e9))
        assert library.search(present, path)
        assert not library.search(absent)
    assert [entry.id for entry in library.videos()] == [1]


def test_a_growing_file_costs_only_its_new_part(library, tmp_path, embedded):
    whole = minutes(tmp_path / "a.ts", "coffee", "cat", "rocket").read_bytes()
    (tmp_path / "a.ts").write_bytes(whole[: len(whole) * 6 // 10 // 188 * 188])
    assert not library.search("a rocket", "a.ts")
    embedded.clear()
    (tmp_path / "a.ts").write_bytes(whole)
    assert library.search("a rocket")
    assert "coffee" not in map(clips.scene_of, embedded)


def test_changing_one_copy_leaves_the_other(library, tmp_path):
    a = minutes(tmp_path / "a.mp4", "cat")
    library.index([a, shutil.copy(a, "b.mp4")])
    minutes(tmp_path / "b.mp4", "rocket")
    assert [moment.video.name for moment in library.search("a cat") + library.search("a rocket")] == ["a.mp4", "b.mp4"]


def test_an_interrupted_index_resumes(tmp_path, embedded):
    def interrupt(progress):
        if progress.done:
            raise KeyboardInterrupt

    path = minutes(tmp_path / "a.mp4", "coffee", "cat", "rocket", "coins")
    with ThreadPoolExecutor(1) as executor, pytest.raises(KeyboardInterrupt):
        Library(progress=interrupt).index(path, executor=executor)
    [entry] = Library().videos()
    assert (entry.state, entry.indexed_seconds) == ("partial", 60)
    embedded.clear()
    assert Library().index(path).indexed == [path]
    assert len(embedded) == 3
    assert Library().search("a cat", weak=True) == Library("undisturbed").search("a cat", path, weak=True)


def test_two_callers_may_index_the_same_file_at_once(show):
    with ThreadPoolExecutor(2) as callers:
        first, second = callers.map(lambda _: Library().search("a cat", show), range(2))
    assert first == second != []
    assert len(Library().videos()) == 1


def test_forgetting_erases_names_thumbnails_and_vectors(library, show, tmp_path):
    kept = minutes(tmp_path / "kept.mp4", "stars")
    library.index(show), library.index(kept)
    thumbnail, before = library.thumbnail(show, 6), show.read_bytes()
    [vectors] = library.folder.glob("*.vectors")
    first_row = vectors.read_bytes()[:768]
    with pytest.raises(SkimreelError, match="empty"):
        library.forget("")
    assert library.forget(show) == [show]
    stored = b"".join(file.read_bytes() for file in library.folder.iterdir())
    assert not any(trace in stored for trace in (b"show.mp4", thumbnail[700:900], first_row))
    assert show.read_bytes() == before
    assert not library.search("a cat")
    assert library.search("stars and galaxies")
    with pytest.raises(FileError, match="not in the library"):
        library.forget(show)


@pytest.mark.skipif(os.name == "nt", reason="POSIX permissions")
def test_only_its_owner_can_read_a_library(library, show):
    library.index(show)
    assert not any(path.stat().st_mode & 0o077 for path in (library.folder, *library.folder.iterdir()))


def test_a_newer_or_damaged_library_is_refused_untouched(library, show):
    library.index(show)
    next(library.folder.glob("*.vectors")).write_bytes(b"")
    with pytest.raises(SkimreelError, match="cut short"):
        Library().search("a cat")
    catalogue = library.folder / "catalogue.sqlite"
    sqlite3.connect(catalogue).execute("PRAGMA user_version = 99").connection.close()
    before = catalogue.read_bytes()
    with pytest.raises(SkimreelError, match="newer skimreel"):
        Library().index(show)
    assert catalogue.read_bytes() == before
