import shutil
from pathlib import Path

import clips
import pytest
from hypothesis import settings

from skimreel import Library
from skimreel.base import isolation
from skimreel.indexing import views

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=100, database=None)
settings.load_profile("seeded")


@pytest.fixture(autouse=True)
def own_folders(tmp_path, monkeypatch):
    monkeypatch.setenv("SKIMREEL_LIBRARY", str(tmp_path / "library"))
    monkeypatch.setenv("SKIMREEL_WHISPER", "base")
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def library():
    return Library()


@pytest.fixture(scope="session")
def data():
    folder = Path(__file__).parents[2] / "shared" / "data"
    if not folder.is_dir():
        pytest.skip("needs the public data sets in ../shared/data")
    return folder


@pytest.fixture(scope="session")
def _show(tmp_path_factory):
    scenes = clips.slides(("coffee", 4.3), ("cat", 9.1), ("coins", 13.7), ("rocket", 18.5), ("astronaut", 24))
    return clips.write(tmp_path_factory.mktemp("clips") / "show.mp4", scenes, 24)


@pytest.fixture
def show(_show, tmp_path):
    """Five photos, cut between keyframes: a cat from 4.3 to 9.1 s, a rocket from 13.7 to 18.5 s."""
    return Path(shutil.copy(_show, tmp_path))


@pytest.fixture
def in_process(monkeypatch):
    """Work runs in this process, where a test can watch it."""
    monkeypatch.setattr(isolation, "isolated", lambda _, function, *given, **named: function(*given, **named))
    monkeypatch.setattr(isolation, "start_early", lambda *_: None)


@pytest.fixture
def embedded(monkeypatch, in_process):
    """The pictures that the real model has been given."""
    pictures, embed = [], views.embed_picture
    monkeypatch.setattr(views, "embed_picture", lambda picture: (pictures.append(picture), embed(picture))[1])
    return pictures


@pytest.fixture(scope="session")
def _gallery(tmp_path_factory):
    def scene(name, corners=None):
        backdrop = clips.photo(name, (640, 360))
        return clips.laid_over(backdrop, clips.poster(), corners) if corners else backdrop

    upright = scene("coffee", [(40, 40), (300, 40), (300, 300), (40, 300)])
    askew = scene("rocket", [(460, 60), (590, 120), (540, 270), (400, 200)])
    scenes = (scene("cat"), 4), (upright, 8), (scene("coins"), 12), (askew, 16), (scene("cameraman"), 20)
    return clips.write(tmp_path_factory.mktemp("clips") / "gallery.mp4", clips.slides(*scenes), 20)


@pytest.fixture
def gallery(_gallery, tmp_path):
    """A poster hangs upright from 4 to 8 s and askew from 12 to 16 s. A cat comes first, and coins between."""
    return Path(shutil.copy(_gallery, tmp_path))
