"""reference.npz holds transformers' vectors; `benchmarks/encoder.py --write` makes it."""

from pathlib import Path

import clips
import numpy as np

from skimreel.cli.commands import SAMPLE
from skimreel.encoders import siglip
from skimreel.media.sample import read_frame

REFERENCE = np.load(Path(__file__).with_name("reference.npz"))


def test_pictures_agree_with_transformers():
    for seconds, expected in zip(REFERENCE["times"], REFERENCE["picture_vectors"], strict=True):
        assert siglip.embed_picture(read_frame(SAMPLE, float(seconds))) @ expected > 0.99


def test_texts_agree_with_transformers():
    for text, expected in zip(REFERENCE["texts"], REFERENCE["text_vectors"], strict=True):
        assert siglip.embed_text(str(text)) @ expected > 0.995


def test_a_vector_does_not_depend_on_what_came_before():
    first = siglip.embed_picture(clips.photo("cat"))
    siglip.embed_picture(clips.plain(255))
    assert np.array_equal(siglip.embed_picture(clips.photo("cat")), first)
