"""cuDNN, through PyTorch."""

from collections.abc import Callable
from functools import partial

import torch
from job import Job, Launch, Routes
from products import TYPES, noise, replayed_us
from torch.nn import functional

timed_us = replayed_us

ACTIVATIONS: dict[str, Callable[[torch.Tensor], torch.Tensor]] = {
    "": lambda y: y,
    "relu": torch.relu_,
    "relu6": lambda y: y.clamp_(0, 6),
}


def device() -> str:
    return f"cuDNN {torch.backends.cudnn.version()} on {torch.cuda.get_device_name()}"


def routes(job: Job) -> Routes:
    p = job.product
    if not p or not job.op.startswith("convolve") or job.type not in TYPES:
        return []
    transposed = job.op == "convolve_transposed"
    stride, padding = (p.stride, p.stride), (p.margin, p.margin)

    def images(n: int, c: int, h: int, w: int) -> torch.Tensor:
        if p.planar:
            return noise(job.type, n, c, h, w)
        return noise(job.type, n, h, w, c).permute(0, 3, 1, 2)

    def plain(*operands: torch.Tensor) -> torch.Tensor:
        function = functional.conv_transpose2d if transposed else functional.conv2d
        y = function(*operands, stride=stride, padding=padding, groups=p.groups)
        return ACTIVATIONS[p.activation](y)

    def fused(*operands: torch.Tensor) -> torch.Tensor:
        y = torch.cudnn_convolution_relu(*operands, stride, padding, (1, 1), p.groups)
        return y.clamp_(max=6) if p.activation == "relu6" else y

    def bound(function: Callable[..., torch.Tensor]) -> Launch:
        outer, inner = (job.channels, p.outputs) if transposed else (p.outputs, job.channels)
        x = images(job.batch, job.channels, job.size[1], job.size[0])
        weights = images(outer, inner // p.groups, p.side, p.side)
        return partial(function, x, weights, noise(job.type, p.outputs) if p.bias else None)

    return [partial(bound, way) for way in ([plain, fused] if p.activation else [plain])]
