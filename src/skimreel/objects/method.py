"""Which stages run. docs/performance.md has the measurements that the default follows."""

from dataclasses import dataclass

from skimreel.base.errors import SkimreelError

VOCABULARY = 1  # tools/make_vocabulary.py makes its file; other words need a new number
DETECTOR = 1  # raise it with any change to keyframes, regions or descriptors that should redo indexes
TRACKER = 1  # likewise, for tracking and grouping


@dataclass(frozen=True)
class Method:
    # In indexing:
    every_second: bool = False  # whatever it costs to decode, and however little has changed
    stability: bool = False
    # In tracking:
    detect_every: int = 6  # frames
    flow: bool = True
    repair: bool = True
    # In a query:
    stop_list: tuple[float, float] = (0.0, 0.0)  # the shares of commonest and of rarest words that are left out
    far_views: bool = True
    words_tried: int = 4  # for each region of the query
    hamming: bool = True
    burstiness: bool = True
    consistency: bool = False
    expansion: bool = False

    @property
    def recipe(self) -> str:
        """Names all that stored postings depend on."""
        return f"words-{VOCABULARY}_regions-{DETECTOR}{'_dense' * self.every_second}{'_stable' * self.stability}"

    @property
    def tracking_recipe(self) -> str:
        """Names all that stored objects depend on."""
        stages = f"every-{self.detect_every}{'_flow' * self.flow}{'_repair' * self.repair}"
        return f"words-{VOCABULARY}_regions-{DETECTOR}_tracks-{TRACKER}_{stages}"


PRESETS = {
    "default": Method(),
    "paper": Method(
        every_second=True,
        stability=True,
        detect_every=1,
        flow=False,
        stop_list=(0.05, 0.10),
        far_views=False,
        words_tried=1,
        hamming=False,
        burstiness=False,
        consistency=True,
    ),
}


Preset = str | Method


def as_method(preset: Preset) -> Method:
    if isinstance(preset, Method):
        return preset
    if preset not in PRESETS:
        raise SkimreelError(f"Bad preset {preset!r}: it must be {' or '.join(PRESETS)}.")
    return PRESETS[preset]
