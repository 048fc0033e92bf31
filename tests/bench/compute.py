"""Sets gpusol's arithmetic and burn-in beside a loop of cuBLAS, on GPU 0.

Usage: compute.py GPUSOL [SECONDS]. It needs PyTorch and pynvml. One thread samples the power in
the same way for all the loads, over the second half of each.
"""

import json
import statistics
import subprocess
import sys
import threading
import time
from collections.abc import Callable
from typing import Any

SIZE = 8192


def cublas(seconds: float) -> float:
    import torch

    a, b, c = (torch.randn(SIZE, SIZE, device="cuda", dtype=torch.bfloat16) for _ in range(3))
    torch.matmul(a, b, out=c)
    torch.cuda.synchronize()
    start, products = time.monotonic(), 0
    while time.monotonic() - start < seconds:
        for _ in range(50):
            torch.matmul(a, b, out=c)
        torch.cuda.synchronize()
        products += 50
    return 2 * SIZE**3 * products / (time.monotonic() - start) / 1e12


def rows(table: str, *command: str) -> list[dict[str, Any]]:
    report = json.loads(subprocess.check_output([*command, "--gpu", "0", "--json"]))
    return list(next(found for found in report["tables"] if found["name"] == table)["rows"])


def with_watts(load: Callable[[], float], seconds: float) -> tuple[float, float]:
    import pynvml

    pynvml.nvmlInit()
    gpu = pynvml.nvmlDeviceGetHandleByIndex(0)
    samples: list[tuple[float, float]] = []
    done = threading.Event()

    def sample() -> None:
        while not done.wait(0.1):
            samples.append((time.monotonic(), pynvml.nvmlDeviceGetPowerUsage(gpu) / 1e3))

    thread = threading.Thread(target=sample)
    thread.start()
    try:
        tflops = load()
    finally:
        done.set()
        thread.join()
    # The last two seconds are the program's end, and before them a burn-in swings its load.
    end = samples[-1][0] - 2 - seconds / 10
    return tflops, statistics.mean(watts for at, watts in samples if end - seconds / 2 < at < end)


def main(gpusol: str, duration: str = "15") -> None:
    seconds = float(duration)
    for row in rows("compute", gpusol, "compute"):
        print(f"{row['kind']}: {row['tflops']:.1f} TFLOP/s, {row['pct_of_peak']:.1f}% of the peak")

    def alone() -> float:
        command = (gpusol, "compute", "--kind", "bf16", "--duration", duration)
        return float(rows("compute", *command)[0]["tflops"])

    def burn_in(method: str) -> float:
        windows = rows("burn_in", gpusol, "check", "--duration", duration, "--method", method)
        return float(statistics.mean(window["tflops"] for window in windows))

    # cuBLAS comes last, since its context would make the GPU look busy to a check.
    loads = {
        "bf16": alone,
        "burn-in by ptx": lambda: burn_in("ptx"),
        "burn-in by cublas": lambda: burn_in("cublas"),
        "cuBLAS": lambda: cublas(seconds),
    }
    results = {name: with_watts(load, seconds) for name, load in loads.items()}
    their_tflops, their_watts = results["cuBLAS"]
    for name, (tflops, watts) in results.items():
        print(
            f"{name}: {tflops:.0f} TFLOP/s ({tflops / their_tflops:.3f}x), "
            f"{watts:.0f} W ({watts / their_watts:.3f}x)"
        )


if __name__ == "__main__":
    main(*sys.argv[1:])
