import numpy as np
import pytest

from skimreel.encoders.concepts import CONCEPTS, bank, read_concepts
from skimreel.encoders.queries import embed_query, understand


def test_the_shipped_bank_is_that_of_the_concepts():
    concepts = read_concepts(CONCEPTS.read_text("utf-8"))
    assert len(concepts) == len(set(concepts)) == len(bank())
    for number in [*range(0, len(concepts), 50), -1]:
        assert embed_query(concepts[number]) @ bank()[number] > 0.998


def test_case_spacing_and_a_missing_article_make_no_difference():
    assert np.array_equal(embed_query("  DOG. "), embed_query("a dog"))


@pytest.mark.parametrize(("text", "general"), [("People", True), ("an animal", True), ("a person on a bicycle", False)])
def test_general_words_stand_for_their_kinds(text, general):
    assert bool(understand(text).kinds) == general
