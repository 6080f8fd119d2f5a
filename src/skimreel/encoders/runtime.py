"""Load graphs into ONNX Runtime."""

import os
from collections.abc import Callable, Sequence
from contextlib import AbstractContextManager, nullcontext
from pathlib import Path
from threading import Lock
from typing import Any

import numpy as np
from numpy.typing import NDArray

# ONNX Runtime reports usage to its maker unless this is set before it loads.
os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")
import onnxruntime

GPU_PROVIDERS = ("CUDAExecutionProvider", "MIGraphXExecutionProvider", "ROCMExecutionProvider", "DmlExecutionProvider")
CPU_PROVIDER = "CPUExecutionProvider"

Vector = NDArray[np.float32]
Tower = Callable[[NDArray[Any]], Vector]


def gpu_providers() -> list[str]:
    return [name for name in GPU_PROVIDERS if name in onnxruntime.get_available_providers()]


def load_session(graph: Path | bytes, providers: Sequence[str] = (CPU_PROVIDER,)) -> Any:
    """Each run takes one core, and several threads may run it at once."""
    onnxruntime.disable_telemetry_events()
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    options.log_severity_level = 4
    return onnxruntime.InferenceSession(graph, options, providers)


def load_tower(folder: Path, providers: Sequence[str] = (CPU_PROVIDER,)) -> Tower:
    session = load_session(folder / "graph.onnx", providers)
    # DirectML allows one run at a time, and a GPU gains nothing from more.
    turn: AbstractContextManager[object] = nullcontext() if len(providers) == 1 else Lock()

    def run(values: NDArray[Any]) -> Vector:
        with turn:
            return np.asarray(session.run(None, {"input": values})[0])

    return run
