"""The usual pipeline: decode every frame with OpenCV, and embed one each 2 s with transformers in float32.

    baseline.py VIDEO FILE.json

The file holds a list of texts. It is replaced by the time of each one's best frame, and the seconds spent indexing.
"""

import json
import sys
import time
from itertools import count
from pathlib import Path

import cv2
import torch
from transformers import AutoModel, AutoProcessor

from skimreel.encoders.model import SIGLIP

BATCH = 8


class Reference:
    def __init__(self) -> None:
        self.model = AutoModel.from_pretrained(SIGLIP.repository, revision=SIGLIP.revision).eval()
        self.processor = AutoProcessor.from_pretrained(SIGLIP.repository, revision=SIGLIP.revision)

    @torch.inference_mode()
    def pictures(self, pictures: list) -> torch.Tensor:
        output = self.model.vision_model(**self.processor(images=pictures, return_tensors="pt"))
        return torch.nn.functional.normalize(output.pooler_output)

    @torch.inference_mode()
    def texts(self, texts: list[str]) -> torch.Tensor:
        lower = [text.lower() for text in texts]
        tokens = self.processor(text=lower, padding="max_length", max_length=64, truncation=True, return_tensors="pt")
        return torch.nn.functional.normalize(self.model.text_model(input_ids=tokens["input_ids"]).pooler_output)


def main(video: str, exchange: Path) -> None:
    reference = Reference()
    began = time.perf_counter()
    capture = cv2.VideoCapture(video)
    rate = capture.get(cv2.CAP_PROP_FPS)
    times, batch, vectors = [], [], []
    for number in count():
        # grab decodes; only the sampled frames pay for conversion to RGB.
        if not capture.grab():
            break
        if number % round(2 * rate) == 0:
            times.append(number / rate)
            batch.append(cv2.cvtColor(capture.retrieve()[1], cv2.COLOR_BGR2RGB))
        if len(batch) == BATCH:
            vectors.append(reference.pictures(batch))
            batch = []
    if batch:
        vectors.append(reference.pictures(batch))
    seconds = time.perf_counter() - began
    texts, pictures = json.loads(exchange.read_text()), torch.cat(vectors)
    best = [(reference.texts(texts[n : n + BATCH]) @ pictures.T).argmax(1) for n in range(0, len(texts), BATCH)]
    exchange.write_text(json.dumps([[times[n] for n in torch.cat(best)], seconds]))


if __name__ == "__main__":
    main(sys.argv[1], Path(sys.argv[2]))
