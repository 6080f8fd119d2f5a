"""The encoder's vectors and speed beside transformers'. With --write, also the tests' reference vectors."""

import sys
import time

import cv2
import numpy as np
import torch
from baseline import Reference
from common import HERE, arguments
from transformers import XCLIPModel

from skimreel import Library
from skimreel.cli.commands import SAMPLE
from skimreel.encoders import model, runtime, siglip, xclip
from skimreel.media.sample import read_squares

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

frames = read_squares(SAMPLE, [9 + n / 3 for n in range(xclip.FRAMES)], model.SIDE)
pixels = torch.tensor((frames - xclip.PIXEL_MEAN) / xclip.PIXEL_SPREAD).permute(0, 3, 1, 2)[None]
motion = XCLIPModel.from_pretrained(xclip.XCLIP.repository, revision=xclip.XCLIP.revision)
with torch.no_grad():
    video_vector = torch.nn.functional.normalize(motion.get_video_features(pixels).pooler_output)[0].numpy()
print(f"X-CLIP, int8: cosine {xclip.video_tower()(frames) @ video_vector:.4f}")

if write:
    np.savez(HERE.parent / "tests/encoders/xclip-reference.npz", video_vector=video_vector.astype(np.float16))
    times, texts = [4, 10, 23, 40], ["A Dog on the beach", "eine Katze schläft", "火箭", "it's 100% <b>odd</b>"]
    pictures = reference.pictures([Library().frame(SAMPLE, seconds) for seconds in times])
    vectors = {"picture_vectors": pictures.half().numpy(), "text_vectors": reference.texts(texts).half().numpy()}
    np.savez(HERE.parent / "tests/encoders/reference.npz", times=times, texts=texts, **vectors)
