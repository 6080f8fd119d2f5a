import re

import numpy as np
import pytest
import qfvs

from skimreel import FileError
from skimreel.attention.qfvs import Annotated, Query, read_annotations

TAGS = "Dense_per_shot_tags/P02/P02.txt"
ORACLE = "Query-Focused_Summaries/Oracle_Summaries/P03/Book_Car_oracle.txt"


def test_files_saved_on_windows_read_the_same(tmp_path):
    tables = qfvs.write(tmp_path)
    first = int((tmp_path / ORACLE).read_text().split()[0])
    for path in tmp_path.rglob("*.txt"):
        path.write_text(path.read_text().replace(",", ", ") + "\n\n", "utf-8-sig", newline="\r\n")
    annotations = read_annotations(tmp_path)
    assert (annotations.concepts, annotations.tag_source) == (qfvs.CONCEPTS, "Dense_per_shot_tags")
    assert all(np.array_equal(video.tags, tags) for video, tags in zip(annotations.videos, tables, strict=True))
    query = annotations.videos[2].queries[0]
    assert (query.concepts, query.oracle[0]) == ((0, 1), first - 1)


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        (TAGS, None, "no such file"),
        (TAGS, b"Sky\nTree,Cupglas\n", 'line 2: "Cupglas" is not a known concept; the nearest is "Cupglass"'),
        (TAGS, "Sky".encode("utf-16"), "UTF-8"),
        (ORACLE, b"3\n0\n", 'line 2: "0" is not a shot number from 1 to 110'),
        (ORACLE, b"111\n", "from 1 to 110"),
        (ORACLE, b"\n", "holds no shots"),
        (ORACLE.replace("Car", "Trees"), b"1\n", 'the nearest is "Tree"'),
        ("Tags.mat", b"not a matrix", "damaged"),
    ],
)
def test_a_fault_names_its_file(tmp_path, name, content, cause):
    qfvs.write(tmp_path)
    (tmp_path / name).unlink() if content is None else (tmp_path / name).write_bytes(content)
    with pytest.raises(FileError, match=re.escape(cause)) as raised:
        read_annotations(tmp_path)
    assert raised.value.path == tmp_path / name


def test_the_four_scenarios():
    video = Annotated("a", np.array([[1, 1, 0, 0, 0], [0, 0, 1, 0, 0]], bool), [])
    scenarios = [video.scenario(Query(pair, np.array([0]))) for pair in [(0, 1), (0, 2), (2, 3), (3, 4)]]
    assert scenarios == ["together", "apart", "one", "neither"]
