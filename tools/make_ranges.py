"""Measure, on the bundled sample, the range of each channel after the picture tower's layer norms.

uv run --group benchmark python tools/make_ranges.py
"""

import numpy as np
import torch
from transformers import AutoModel

from skimreel import Library
from skimreel.cli.commands import SAMPLE
from skimreel.encoders.model import SIGLIP
from skimreel.encoders.siglip import square
from skimreel.encoders.towers import RANGES
from skimreel.media.facts import read_facts

tower = AutoModel.from_pretrained(SIGLIP.repository, revision=SIGLIP.revision).vision_model.eval()
frames = np.array([square(Library().frame(SAMPLE, at)) for at in np.arange(1, read_facts(SAMPLE).seconds, 3)])
ranges = []
for layer in tower.encoder.layers:
    for norm in layer.layer_norm1, layer.layer_norm2:
        norm.register_forward_hook(
            lambda _, __, output: ranges.append(torch.stack(output.flatten(0, 1).aminmax(dim=0)))
        )
with torch.inference_mode():
    tower(torch.tensor(frames).permute(0, 3, 1, 2) / 127.5 - 1)
np.save(RANGES, torch.stack(ranges).half().numpy())
