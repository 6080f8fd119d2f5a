"""The encoder's vectors and speed beside transformers'. With --write, also the tests' reference vectors."""

import sys
import time

import cv2
import numpy as np
import torch
from baseline import Reference
from common import HERE, arguments

from skimreel import Library
from skimreel.cli.commands import SAMPLE
from skimreel.encoders import model, runtime, siglip

if write := "--write" in sys.argv:
    sys.argv.remove("--write")
options = arguments(__doc__)
torch.set_num_threads(1)
reference = Reference()
photos = [cv2.imread(str(path), cv2.IMREAD_COLOR_RGB) for path in sorted((options.data / "coco").glob("*.jpg"))[:64]]
began = time.perf_counter()
expected = np.concatenate([reference.pictures(photos[n : n + 8]) for n in range(0, len(photos), 8)])
print(f"transformers, float32: {(time.perf_counter() - began) / len(photos) * 1000:.0f} ms a picture on one core")
for int8 in (False, True):
    tower = runtime.load_tower(model.picture_tower(int8))
    began = time.perf_counter()
    cosines = [tower(siglip.square(photo)) @ vector for photo, vector in zip(photos, expected, strict=True)]
    speed = f"{(time.perf_counter() - began) / len(photos) * 1000:.0f} ms"
    print(f"{'int8' if int8 else 'float32'}: {speed}, cosine {np.mean(cosines):.4f} (least {min(cosines):.4f})")

texts = (HERE / "absent.txt").read_text().splitlines()[1:33]
cosines = [siglip.embed_text(text) @ vector for text, vector in zip(texts, reference.texts(texts).numpy(), strict=True)]
print(f"text, int8: cosine {np.mean(cosines):.4f} (least {min(cosines):.4f})")

if write:
    times, texts = [4, 10, 23, 40], ["A Dog on the beach", "eine Katze schläft", "火箭", "it's 100% <b>odd</b>"]
    pictures = reference.pictures([Library().frame(SAMPLE, seconds) for seconds in times])
    vectors = {"picture_vectors": pictures.half().numpy(), "text_vectors": reference.texts(texts).half().numpy()}
    np.savez(HERE.parent / "tests/encoders/reference.npz", times=times, texts=texts, **vectors)
