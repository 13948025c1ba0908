"""PyTorch on CUDA, eager and compiled."""

from collections.abc import Callable
from functools import partial

import torch
from job import DEVIATION, MEAN, Job, Launch, Routes
from torch.nn import functional

finish = torch.cuda.synchronize

TYPES = {"f32": torch.float32, "f16": torch.float16}


def device() -> str:
    return f"PyTorch {torch.__version__} on {torch.cuda.get_device_name()}"


def images(job: Job, size: list[int], channels: int = 0) -> torch.Tensor:
    """Random NHWC images with the job's padding between rows. Floats are from -1 to 1."""
    width, height = size
    row = width * (channels or job.channels)
    rows = torch.randint(
        1, 256, (job.batch, height, row + job.padding), dtype=torch.uint8, device="cuda"
    )
    if job.type in TYPES:
        rows = (rows / 128 - 1).to(TYPES[job.type])
    return rows[..., :row].unflatten(2, (width, -1))


def planar(x: torch.Tensor) -> torch.Tensor:
    return x.permute(0, 3, 1, 2)


def to_rgb(frames: torch.Tensor) -> torch.Tensor:
    """From NV12 to planes of floats."""
    height = frames.shape[1] * 2 // 3
    y = (frames[:, :height, :, 0].float() - 16) * 1.164
    chroma = frames[:, height:, :, 0].unflatten(2, (-1, 1, 2)).unsqueeze(2).float() - 128
    u, v = chroma.expand(-1, -1, 2, -1, 2, -1).reshape(*y.shape, 2).unbind(3)
    return torch.stack([y + 1.596 * v, y - 0.392 * u - 0.813 * v, y + 2.017 * u], 1).clamp(0, 255)


def routes(job: Job) -> Routes:
    def resized(x: torch.Tensor, size: list[int]) -> torch.Tensor:
        return functional.interpolate(x, size[::-1], mode="bilinear")

    def normalised(x: torch.Tensor) -> torch.Tensor:
        return ((x - mean) / deviation).half().contiguous()

    def letterboxed(x: torch.Tensor) -> torch.Tensor:
        margin = (job.to[1] - shown[1]) // 2
        return functional.pad(resized(x, shown), (0, 0, margin, margin), value=114)

    shown = [job.to[0], job.to[0] * job.size[1] // job.size[0]]
    window = [int(value) for value in job.values]
    other = images(job, job.size)
    bias = torch.tensor(job.values, device="cuda")
    order = torch.randperm(job.size[1], device="cuda")
    axes = [int(axis) for axis in job.values]
    gains = torch.rand(job.channels, device="cuda", dtype=TYPES.get(job.type))
    mean, deviation = torch.tensor([MEAN, DEVIATION], device="cuda")[..., None, None]
    functions: dict[str, Callable[..., torch.Tensor]] = {
        "scale": lambda x: x * (1 / 255),
        "split": lambda x: planar(x).contiguous(),
        "merge": lambda x: x.permute(3, 1, 2, 0).contiguous(),
        "transpose": lambda x: x.transpose(1, 2).contiguous(),
        "mirror": lambda x: x.flip(2),
        "concatenate": lambda x: torch.cat([x, other], 3),
        "tile": lambda x: x.repeat(1, 2, 2, 1),
        "gather": lambda x: x.index_select(1, order),
        "to_depth": lambda x: functional.pixel_unshuffle(planar(x), 2),
        "to_space": lambda x: functional.pixel_shuffle(planar(x), 2),
        "shuffle": lambda x: x.unflatten(3, (2, -1)).transpose(3, 4).contiguous(),
        "mean": lambda x: x.mean(axes, dtype=TYPES.get(job.type, torch.float32)),
        "max": lambda x: x.amax(axes),
        "arg_max": lambda x: x.argmax(axes[0]),
        "softmax": lambda x: x.softmax(axes[0]),
        "layer_norm": lambda x: functional.layer_norm(x, [job.channels], gains, gains),
        "instance_norm": lambda x: functional.instance_norm(planar(x), weight=gains, bias=gains),
        "preprocess": lambda x: normalised(resized(planar(x).float(), job.to)),
        "camera": lambda x: normalised(letterboxed(to_rgb(x))),
    }
    if job.type in TYPES:
        functions |= {name: getattr(torch, name) for name in ("tanh", "exp", "log", "sin", "erf")}
        functions |= {name: getattr(functional, name) for name in ("elu", "softplus", "gelu")}
        functions |= {
            "add": lambda x: x + other,
            "bias": lambda x: x + bias,
            "logistic": torch.sigmoid,
            "swish": functional.silu,
            "magnitude": lambda x: torch.hypot(x, other),
            "phase": lambda x: torch.atan2(x, other),
            "bilinear": lambda x: resized(planar(x), job.to),
            "max_pool": lambda x: functional.max_pool2d(planar(x), *window),
            "average_pool": lambda x: functional.avg_pool2d(planar(x), *window, False, False),
            "local_response": lambda x: functional.local_response_norm(planar(x), job.side, 1),
        }
    if job.op not in functions:
        return []

    def bound(function: Callable[..., torch.Tensor]) -> Launch:
        return partial(function, images(job, job.stored))

    ways = [functions[job.op]]
    if job.op in ("bilinear", "preprocess", "camera"):
        ways.append(torch.compile(ways[0], dynamic=False))
    return [partial(bound, way) for way in ways]
