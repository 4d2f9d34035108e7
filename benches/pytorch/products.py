"""Times matrix products in PyTorch: `python products.py '[HARDWARE, SHAPES, REPEATS]'`."""

import json
import sys
import time

import torch


def open_device(hardware: str) -> torch.device:
    # cuDNN would otherwise round its operands to ten bits, and not compute what repairkit does.
    torch.backends.cudnn.allow_tf32 = False
    torch.set_flush_denormal(True)
    return torch.device("cuda" if hardware == "gpu" else "cpu")


def clock(device: torch.device) -> float:
    if device.type == "cuda":
        torch.cuda.synchronize()
    return time.perf_counter()


def product_rate(device: torch.device, shape: list[int], repeats: int) -> float:
    """Floating-point operations a second, at the best of five rounds."""
    rows, depth, cols = shape
    left, right = torch.rand(rows, depth, device=device), torch.rand(depth, cols, device=device)
    out, times = torch.empty(rows, cols, device=device), []
    for _ in range(5):
        started = clock(device)
        for _ in range(repeats):
            torch.mm(left, right, out=out)
        times.append(clock(device) - started)
    return 2 * rows * depth * cols * repeats / min(times)


if __name__ == "__main__":
    hardware, shapes, repeats = json.loads(sys.argv[1])
    print(json.dumps([product_rate(open_device(hardware), shape, repeats) for shape in shapes]))
