from types import SimpleNamespace

import clips
import numpy as np
import onnx
import pytest

from skimreel import FileError
from skimreel.attention.features import features_named
from skimreel.attention.precomputed import Files, read_features
from skimreel.calls.shelf import Shelf
from skimreel.encoders.siglip import embed_picture
from skimreel.store.catalogue import Catalogue
from skimreel.store.database import transaction

ROWS = np.arange(15, dtype=np.float32).reshape(5, 3)


def described(library, video, name, count, tasks=None):
    listener = (tasks if tasks is not None else []).append
    timeline = Shelf(Catalogue(library.folder), listener).timeline(video)[0]
    start = np.arange(count) * 5.0
    return features_named(name, library.folder, listener).of(timeline, 0, start, start + 5)


def small_3d_network(path, frames=15):
    """Stands in for I3D: each of its features is a colour's mean in one frame."""
    weights = np.zeros((frames * 3, 3, frames, 1, 1), np.float32)
    for number in range(frames * 3):
        weights[number, number % 3, number // 3] = 1
    model = onnx.parser.parse_model(
        f'<ir_version: 10, opset_import: ["" : 20]> small (float[1, 3, {frames}, 224, 224] clip)'
        f" => (float[1, {frames * 3}, 1, 7, 7] maps) {{ maps = Conv<strides = [1, 32, 32]>(clip, weights) }}"
    )
    model.graph.initializer.append(onnx.numpy_helper.from_array(weights, "weights"))
    onnx.save(model, path)
    return path


def test_the_index_describes_each_bin(library, show):
    kind, rows = described(library, show, "index", 5)
    names = "coffee", "cat", "coins", "rocket", "astronaut"
    assert kind.startswith("index:")
    assert (rows @ np.transpose([embed_picture(clips.photo(name)) for name in names])).argmax(axis=1).tolist() == [
        *range(5)
    ]


def test_a_users_3d_network_sees_15_frames_a_shot_once(library, tmp_path):
    video = clips.write(tmp_path / "a.mp4", lambda time: clips.plain((round(time * 7), 0, 255)), 33, rate=12)
    network, tasks = small_3d_network(tmp_path / "i3d.onnx"), []
    kind, rows = described(library, video, network, 7)
    levels = (rows.reshape(-1, 3) + 1) * 127.5
    assert np.abs(levels - [(min(n / 3, 32.9) * 7, 0, 255) for n in range(105)]).max() < 6
    again = described(library, video, network, 7, tasks)
    assert (again.kind, again.rows.tolist(), tasks) == (kind, rows.tolist(), [])

    clips.write(video, lambda _: clips.plain(255), 33)
    assert described(library, video, network, 7).rows.min() > 0.9
    library.forget(video)
    with transaction(library.folder) as db:
        assert not db.execute("SELECT * FROM features").fetchall()


def test_a_network_of_another_shape_is_refused(library, show, tmp_path):
    with pytest.raises(FileError, match=r"i3d.onnx: must take floats of shape"):
        described(library, show, small_3d_network(tmp_path / "i3d.onnx", frames=16), 5)


def test_xclip_agrees_with_transformers():
    from skimreel.encoders.xclip import video_tower

    with np.load(clips.REFERENCE) as reference:
        assert video_tower()(clips.rabbit_frames()) @ reference["video_vector"] > 0.98


def test_xclip_tells_motion_from_a_still_of_the_same_scene(library, tmp_path):
    def picture(time):
        return np.roll(clips.photo("cat"), round(max(0, time - 10) * 90), axis=1)

    _, (still, same, moving) = described(library, clips.write(tmp_path / "a.mp4", picture, 15), "xclip", 3)
    assert len(still) == 512
    assert np.linalg.norm(still - moving) > 3 * np.linalg.norm(still - same)


def test_published_layouts_read_the_same(tmp_path):
    h5py = pytest.importorskip("h5py", reason="needs the train extra")
    np.save(tmp_path / "V1_I3D.npy", ROWS.astype(float))
    with h5py.File(tmp_path / "V2_resnet_avg.h5", "w") as file:
        file["feature"] = ROWS
    with h5py.File(tmp_path / "P03_clip.h5", "w") as file:
        file["features"], file["seg_len"] = np.insert(ROWS, 2, 0, axis=0).reshape(2, 3, 3), [2, 3]
    for number, kind in enumerate(["file:i3d-3", "file:resnet_avg-3", "file:clip-3"], 1):
        found = read_features(tmp_path, [f"P0{number}", f"V{number}"], 5)
        assert (found.kind, found.rows.tolist()) == (kind, ROWS.tolist())


@pytest.mark.parametrize(
    ("rows", "cause"),
    [
        (ROWS[:4], "has 4 rows, but P01 has 5 shots"),
        (ROWS.ravel(), "shots × width"),
        (np.where(ROWS == 7, np.nan, ROWS), "row 3"),
        (ROWS.astype(object), "Pickles are never loaded"),
    ],
)
def test_a_bad_feature_file_is_named(tmp_path, rows, cause):
    np.save(tmp_path / "P01.npy", rows)
    with pytest.raises(FileError, match=rf"P01.npy: .*{cause}"):
        read_features(tmp_path, ["P01"], 5)


def test_a_file_of_features_is_of_one_video(tmp_path):
    np.save(tmp_path / "day_resnet.npy", ROWS)
    np.save(tmp_path / "day_2_resnet.npy", -ROWS)
    files = Files(tmp_path)
    day, second, namesake = (
        SimpleNamespace(id=n, path=tmp_path / name, seconds=25)
        for n, name in enumerate(["day.mp4", "day_2.mp4", "b/day.mp4"])
    )
    assert [files(video).rows[0, 1] for video in (day, second)] == [1, -1]
    with pytest.raises(FileError, match="could be of"):
        files(namesake)
