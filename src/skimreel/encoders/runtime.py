"""Load graphs into ONNX Runtime."""

import os
from collections.abc import Callable, Sequence
from contextlib import AbstractContextManager, nullcontext
from pathlib import Path
from threading import Lock
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from skimreel.base.errors import FileError
from skimreel.base.files import check_readable

if TYPE_CHECKING:
    from onnx import ModelProto

# ONNX Runtime reports usage to its maker unless this is set before it loads.
os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")
import onnxruntime

GPU_PROVIDERS = ("CUDAExecutionProvider", "MIGraphXExecutionProvider", "ROCMExecutionProvider", "DmlExecutionProvider")
CPU_PROVIDER = "CPUExecutionProvider"
LARGEST_GRAPH = 1 << 30  # bytes

Vector = NDArray[np.float32]
Tower = Callable[[NDArray[Any]], Vector]


def gpu_providers() -> list[str]:
    return [name for name in GPU_PROVIDERS if name in onnxruntime.get_available_providers()]


def read_graph(path: Path) -> "ModelProto":
    """A user's ONNX file. It must hold its own weights, so that it can't name other files to read."""
    import onnx
    from google.protobuf.message import DecodeError

    if check_readable(path).st_size > LARGEST_GRAPH:
        raise FileError(path, f"a model may have {LARGEST_GRAPH >> 30} GB at most")
    try:
        model = onnx.load(path, "protobuf", load_external_data=False)
    except DecodeError as error:
        raise FileError(path, "not an ONNX model. Pickles, such as PyTorch's .pt, are never loaded") from error
    if any(map(onnx.external_data_helper.uses_external_data, model.graph.initializer)):
        raise FileError(path, "its weights are in another file; export it with external_data=False")
    return model


def load_session(graph: Path | bytes, providers: Sequence[str] = (CPU_PROVIDER,)) -> Any:
    """Each run takes one core, and several threads may run it at once."""
    onnxruntime.disable_telemetry_events()
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    options.log_severity_level = 4
    # That fused step is five times as slow as the two that it replaces.
    return onnxruntime.InferenceSession(graph, options, providers, disabled_optimizers=["SkipLayerNormFusion"])


def load_tower(folder: Path, providers: Sequence[str] = (CPU_PROVIDER,)) -> Tower:
    session = load_session(folder / "graph.onnx", providers)
    # DirectML allows one run at a time, and a GPU gains nothing from more.
    turn: AbstractContextManager[object] = nullcontext() if len(providers) == 1 else Lock()

    def run(values: NDArray[Any]) -> Vector:
        with turn:
            return np.asarray(session.run(None, {"input": values})[0])

    return run
