"""PyTorch on CUDA, eager and compiled."""

from collections.abc import Callable
from functools import partial

import torch
from job import DEVIATION, MEAN, Job, Launch, Routes
from torch.nn.functional import gelu, interpolate

finish = torch.cuda.synchronize


def device() -> str:
    return f"PyTorch {torch.__version__} on {torch.cuda.get_device_name()}"


def images(job: Job, size: list[int]) -> torch.Tensor:
    """Random NHWC images with the job's padding between rows."""
    width, height = size
    row = width * job.channels
    rows = torch.randint(
        1, 256, (job.batch, height, row + job.padding), dtype=torch.uint8, device="cuda"
    )
    rows = rows.float() if job.type == "f32" else rows
    return rows[..., :row].unflatten(2, (width, job.channels))


def routes(job: Job) -> Routes:
    def resized(x: torch.Tensor) -> torch.Tensor:
        return interpolate(x.permute(0, 3, 1, 2), job.to[::-1], mode="bilinear")

    other = images(job, job.size)
    bias = torch.tensor(job.values, device="cuda")
    mean, deviation = torch.tensor([MEAN, DEVIATION], device="cuda")[..., None, None]
    functions: dict[tuple[str, str], Callable[..., torch.Tensor]] = {
        ("add", "f32"): lambda x: x + other,
        ("bias", "f32"): lambda x: x + bias,
        ("scale", "u8"): lambda x: x * (1 / 255),
        ("gelu", "f32"): gelu,
        ("split", "u8"): lambda x: x.permute(0, 3, 1, 2).contiguous(),
        ("bilinear", "f32"): resized,
        ("preprocess", "u8"): lambda x: (
            ((resized(x.float()) - mean) / deviation).half().contiguous()
        ),
    }
    eager = functions.get((job.op, job.type))
    if eager is None:
        return []

    def bound(function: Callable[..., torch.Tensor]) -> Launch:
        return partial(function, images(job, job.size))

    ways = [eager]
    if job.op in ("bilinear", "preprocess"):
        ways.append(torch.compile(eager, dynamic=False))
    return [partial(bound, way) for way in ways]
