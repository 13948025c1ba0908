"""What cuBLAS and cuDNN share: operands, and launches that are replayed as a CUDA graph."""

from functools import cache

import torch
from job import Launch, time_us

DEVICE = "cuda"
TYPES = {"f32": torch.float32, "f16": torch.float16, "s8": torch.int8}

# Sums are in f32 throughout, as clops' are.
torch.backends.cuda.matmul.allow_tf32 = False
torch.backends.cuda.matmul.allow_fp16_reduced_precision_reduction = False
torch.backends.cudnn.allow_tf32 = False
torch.backends.cudnn.benchmark = True


def noise(kind: str, *shape: int) -> torch.Tensor:
    """Any bytes, or floats from -1 to 1."""
    empty = torch.empty(shape, dtype=TYPES[kind], device=DEVICE)
    return empty.random_(-128, 128) if kind == "s8" else empty.uniform_(-1, 1)


@cache
def stream() -> torch.cuda.Stream:
    return torch.cuda.Stream()


def replayed_us(launches: list[Launch], batch_us: float) -> float:
    """The time of one launch, with none of Python's in it."""
    graph = torch.cuda.CUDAGraph()
    torch.cuda.synchronize()
    with torch.cuda.stream(stream()):
        launches[0]()  # chooses an algorithm, which it cannot do during a capture
        torch.cuda.synchronize()
        graph.capture_begin()
        # While these are kept, each set has an output of its own.
        outputs = [launch() for launch in launches]
        graph.capture_end()
    return time_us([graph.replay], torch.cuda.synchronize, batch_us) / len(outputs)
