# /// script
# dependencies = ["materialsearch-core==0.3.0", "transformers<5", "sentencepiece", "protobuf"]
# ///
"""materialsearch-core, on skimreel's model and in an environment of its own. It is called as baseline.py is.

It pads a text less than this model was trained with, so texts are embedded here; the pictures' vectors are its own.
"""

import json
import os
import sys
import time
from pathlib import Path

os.environ.update(MODEL_NAME="google/siglip2-base-patch16-224", DEVICE="cpu")
video, exchange = Path(sys.argv[1]).resolve(), Path(sys.argv[2]).resolve()
os.chdir(exchange.parent)  # it makes folders where it runs

import numpy as np  # noqa: E402
import torch  # noqa: E402
from materialsearch_core.process_assets import model, process_video, processor  # noqa: E402

began = time.perf_counter()
times, vectors = zip(*process_video(str(video)), strict=True)
seconds, best = time.perf_counter() - began, []
with torch.inference_mode():
    for text in json.loads(exchange.read_text()):
        tokens = processor(text=text.lower(), padding="max_length", max_length=64, truncation=True, return_tensors="pt")
        best.append(times[np.argmax(np.array(vectors) @ model.get_text_features(tokens["input_ids"])[0].numpy())])
exchange.write_text(json.dumps([best, seconds]))
