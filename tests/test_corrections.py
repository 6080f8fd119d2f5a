import shutil

import clips

from skimreel import Library


def spans(moments):
    return [(each.video.name, each.start, each.end) for each in moments]


def keep(library, paths, kept, undone=()):
    library.correct(library.summarize(paths, "a cat", 6, keep=kept, refine=False), kept, undone)


def kept(library):
    return spans(each for made in library.corrections(query="A  cat") for each in made.kept)


def test_a_save_leaves_the_corrections_that_it_does_not_name(library, show):
    keep(library, show, [(show, 1, 3), (show, 10, 12)])
    keep(library, show, [(show, 11, 13), (show, 20, 22)])
    assert kept(library) == [("show.mp4", 1, 3), ("show.mp4", 11, 13), ("show.mp4", 20, 22)]
    keep(library, show, [], undone=[(show, 0, 24)])
    assert library.corrections() == []


def test_corrections_follow_a_move_but_not_other_content(library, show):
    keep(library, show, [(show, 20, 22)])
    library.index(moved := show.rename(show.with_name("moved.mp4")))
    assert kept(library) == [("moved.mp4", 20, 22)]
    library.index(clips.write(moved, lambda _: clips.photo("stars"), 3))
    assert kept(library) == []


def test_a_moment_of_a_copy_is_one_of_the_video(library, show):
    library.index([show, copy := shutil.copy(show, "Z copy.mp4")])
    summary = Library(indexing=False).summarize(None, length=2, keep=[(copy, 1, 3)])
    assert spans(summary.moments) == [("show.mp4", 1, 3)]


def test_a_wish_whose_matches_are_dropped_is_not_said_to_be_shown(library, show, caplog):
    summary = library.summarize(show, "a cat", 8, drop=[(show, "0:04", "0:10")])
    assert {each.reason for each in summary.moments} == {"context"}
    assert not caplog.text
