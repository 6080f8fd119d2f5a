"""The network of "Watch Hours in Minutes" (Nalla et al.). Numbers in brackets are the paper's equations."""

from itertools import pairwise

import torch
from torch import Tensor, nn

from skimreel.attention.settings import Settings


class Affinity(nn.Module):
    """Z tanh(W₁ first + W₂ second + b): a score for each dimension (1, 4, 7). The two are broadcast together."""

    def __init__(self, width: int) -> None:
        super().__init__()
        self.w1 = nn.Linear(width, width, bias=False)
        self.w2 = nn.Linear(width, width)
        self.z = nn.Linear(width, width, bias=False)

    def forward(self, first: Tensor, second: Tensor) -> Tensor:
        scores: Tensor = self.z(torch.tanh(self.w1(first) + self.w2(second)))
        return scores


def pooled(scores: Tensor, values: Tensor, present: Tensor | None = None) -> Tensor:
    """A softmax over the values for each dimension (2, 5, 8), and their sum by those weights (3, 6, 9)."""
    if present is not None:
        scores = scores.masked_fill(~present[..., None], -torch.inf)
    return (scores.softmax(dim=-2) * values).sum(dim=-2)


class Reduction(nn.Module):
    """A fully connected layer, on input brought to the unit variance that Xavier's initialisation assumes."""

    mean: Tensor
    scale: Tensor

    def __init__(self, usual: Tensor, width: int) -> None:
        super().__init__()
        spread = usual.var(dim=0, correction=0).mean().sqrt()
        self.register_buffer("mean", usual.mean(dim=0))
        self.register_buffer("scale", 1 / spread if spread > 1e-6 else torch.tensor(1.0))
        self.layer = nn.Linear(usual.shape[1], width)

    def forward(self, values: Tensor) -> Tensor:
        reduced: Tensor = self.layer((values - self.mean) * self.scale)
        return reduced


class Network(nn.Module):
    """Gives logits: a shot's score is their sigmoid. `prepare` sees a whole video, and `score` some of its shots."""

    def __init__(self, settings: Settings, usual_features: Tensor, usual_queries: Tensor) -> None:
        super().__init__()
        self.without, d = settings.without, settings.width
        self.visual, self.textual = Reduction(usual_features, d), Reduction(usual_queries, d)
        self.local, self.relevant = Affinity(d), Affinity(d)
        self.across = self.relevant if settings.shared else Affinity(d)
        self.join = nn.Linear(3 * d, d)
        widths = [4 * d] + [d] * (settings.head_layers - 1)
        self.hidden = nn.Sequential(*(each for pair in pairwise(widths) for each in (nn.Linear(*pair), nn.ReLU())))
        self.output = nn.Linear(widths[-1], 1)
        generator = torch.Generator().manual_seed(settings.seed)
        for layer in self.modules():
            if isinstance(layer, nn.Linear):
                nn.init.xavier_uniform_(layer.weight, generator=generator)
                if layer.bias is not None:
                    nn.init.zeros_(layer.bias)

    def prepare(self, features: Tensor, query: Tensor, members: Tensor) -> tuple[Tensor, Tensor, Tensor]:
        """The visual features, the textual feature, and each segment's representative.

        `members` holds each segment's shots, and -1 where it is shorter than others.
        """
        visual, textual = self.visual(features), self.textual(query)
        return visual, textual, self.representatives(visual, textual, members)

    def representatives(self, visual: Tensor, textual: Tensor, members: Tensor) -> Tensor:
        """The query relevant segment representation module (4 to 6). Without it, a segment's mean."""
        scores = torch.zeros_like(visual) if "query" in self.without else self.relevant(visual, textual)
        return pooled(scores[members], visual[members], members >= 0)

    def local_attention(self, own: Tensor, visual: Tensor, neighbours: Tensor) -> Tensor:
        """Each shot attends to those of its segment (1 to 3)."""
        values = visual[neighbours]
        return pooled(self.local(own[:, None], values), values, neighbours >= 0)

    def global_attention(self, own: Tensor, representatives: Tensor) -> Tensor:
        """Each shot attends to all segments (7 to 9). It takes shots × segments × d numbers."""
        return pooled(self.across(own[:, None], representatives), representatives)

    def fuse(self, condensed: Tensor, textual: Tensor) -> Tensor:
        """The fusion unit: sum, product and concatenation. Without it, only global attention sees the query."""
        textual = (textual * ("fusion" not in self.without)).expand_as(condensed)
        return torch.cat([condensed + textual, condensed * textual, condensed, textual], dim=-1)

    def score(
        self, visual: Tensor, textual: Tensor, representatives: Tensor, shots: Tensor, neighbours: Tensor
    ) -> Tensor:
        """`neighbours` holds, for each of the shots, its segment's row of `members`."""
        own = visual[shots]
        near = torch.zeros_like(own) if "local" in self.without else self.local_attention(own, visual, neighbours)
        far = torch.zeros_like(own) if "global" in self.without else self.global_attention(own, representatives)
        condensed = self.join(torch.cat([own, near, far], dim=-1))
        logits: Tensor = self.output(self.hidden(self.fuse(condensed, textual)))
        return logits[:, 0]

    def forward(self, features: Tensor, query: Tensor, members: Tensor, shots: Tensor, neighbours: Tensor) -> Tensor:
        return self.score(*self.prepare(features, query, members), shots, neighbours)
