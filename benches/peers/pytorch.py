"""Times PyTorch on the cases of src/gpu_shapes.rs, and prints each name with its seconds."""

import statistics
import time
from collections.abc import Callable

import torch

LEN = 1 << 28


def case(name: str, call: Callable[[], object]) -> None:
    def sample(calls: int) -> float:
        start = time.perf_counter()
        for _ in range(calls):
            call()
        torch.cuda.synchronize()
        return (time.perf_counter() - start) / calls

    sample(1)
    is_slow = sample(1) > 0.002
    samples = [sample(1 if is_slow else 8) for _ in range(3 if is_slow else 15)]
    print(f"{name}\t{statistics.median(samples)}")


x = torch.randint(-128, 128, (LEN,), device="cuda").float()
out, keep = x.clone(), x < 9
case("inner product, f32", lambda: torch.dot(x, out).item())
case("norm2, f32", lambda: torch.linalg.vector_norm(x).item())
case("masked max_loc, f32", lambda: torch.where(keep, x, -torch.inf).argmax().item())
for row in [4, 32, 256, 1 << 26]:
    case(f"row sums, rows of {row}", lambda: x.view(-1, row).sum(1))
for row in [4, 32, 256]:
    case(f"row max_loc, rows of {row}", lambda: x.view(-1, row).argmax(1))
for row in [4, 256, 4096, 1 << 26]:
    case(f"row scans, rows of {row}", lambda: torch.cumsum(x.view(-1, row), 1, out=out.view(-1, row)))
for width in [4, 256]:
    case(f"column sums, {width} columns", lambda: x.view(-1, width).sum(0))
for width in [256, 4096, 1 << 20]:
    case(f"column scans, {width} columns", lambda: torch.cumsum(x.view(-1, width), 0, out=out.view(-1, width)))
