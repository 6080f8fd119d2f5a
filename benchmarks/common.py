"""What the benchmarks share: their arguments, and how they state a share."""

import argparse
import json
import logging
import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Sequence
from contextlib import suppress
from pathlib import Path

import psutil

HERE = Path(__file__).parent
SKIMREEL = [sys.executable, "-m", "skimreel"]


def arguments(description: str | None, *choices: str) -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("data", type=Path, help="the folder of data sets that docs/performance.md lists")
    parser.add_argument("--work", type=Path, default=HERE / "work", help="where made videos are kept between runs")
    parser.add_argument("--tuning-half", action="store_true", help="measure on the half that settings are tuned on")
    if choices:
        parser.add_argument("--only", choices=choices, nargs="+", default=choices)
    parsed = parser.parse_args()
    os.environ.pop("PYTHONDONTWRITEBYTECODE", None)  # or each command would compile the package anew
    logging.getLogger("skimreel").setLevel(logging.ERROR)
    parsed.work.mkdir(parents=True, exist_ok=True)
    parsed.half = slice(0 if parsed.tuning_half else 1, None, 2)
    return parsed


def try_each(options: argparse.Namespace, *trials: Callable[[Path], None]) -> None:
    """Those that were asked for, each in a scratch folder."""
    for trial in trials:
        if trial.__name__ in options.only:
            with tempfile.TemporaryDirectory(dir=options.work) as folder:
                trial(Path(folder).resolve())


def share(outcomes: Sequence[bool]) -> str:
    """With its 95% Wilson interval."""
    hits, count, z = sum(map(bool, outcomes)), len(outcomes), 1.96
    middle = (hits + z * z / 2) / (count + z * z)
    reach = z * (hits * (count - hits) / count + z * z / 4) ** 0.5 / (count + z * z)
    return f"{hits / count:.1%} ({hits} of {count}; {middle - reach:.0%} to {middle + reach:.0%})"


def run(command: Sequence[object], output: Path | None = None) -> tuple[float, float]:
    """The seconds that a command takes, and the peak resident memory in GB of it and its workers, polled."""
    began, peak = time.perf_counter(), 0
    with Path(output or os.devnull).open("w") as stdout:
        process = psutil.Popen(list(map(str, command)), stdout=stdout, stderr=subprocess.PIPE)
    while True:
        try:
            with suppress(psutil.Error):
                peak = max(peak, sum(each.memory_info().rss for each in (process, *process.children())))
            errors = process.communicate(timeout=0.1)[1]
            break
        except subprocess.TimeoutExpired:
            pass
    if process.returncode not in (0, 1) or b"Traceback" in errors:
        sys.exit(errors.decode())
    return time.perf_counter() - began, peak / 1e9


def run_baseline(
    video: Path, texts: Sequence[str], scratch: Path, name: str = "baseline"
) -> tuple[list[float], float, float]:
    """The time of each text's best frame, the seconds spent indexing (start-up aside), and peak memory."""
    exchange = scratch / "baseline.json"
    exchange.write_text(json.dumps(texts))
    python = [sys.executable] if name == "baseline" else ["uv", "run", "--quiet", "--script"]
    _, memory = run([*python, HERE / f"{name}.py", video, exchange])
    return *json.loads(exchange.read_text()), memory
