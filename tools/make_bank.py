"""Embed the bank of concepts, which takes too long to leave to each user's first run."""

import numpy as np

from skimreel.encoders.concepts import BANK, CONCEPTS, read_concepts
from skimreel.encoders.queries import embed_query

np.save(BANK, np.array([embed_query(concept) for concept in read_concepts(CONCEPTS.read_text("utf-8"))], np.float16))
