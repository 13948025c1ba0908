"""NVIDIA's NPP, called through ctypes on PyTorch's memory."""

import ctypes
from ctypes import c_double, c_int, c_size_t, c_void_p
from functools import cache, partial

import torch
from job import Job, Launch, Routes
from peer_torch import images

finish = torch.cuda.synchronize

LINEAR, REPLICATE, VERTICAL_AXIS = 2, 2, 1
MODES = {"nearest": 1, "bilinear": LINEAR, "bicubic": 4, "area": 8}
MASKS = {"gaussian3": 200, "gaussian5": 201}


def struct(*fields: type) -> type:
    members = [(f"field{i}", field) for i, field in enumerate(fields)]
    return type("Struct", (ctypes.Structure,), {"_fields_": members})


Pair = struct(c_int, c_int)
Rect = struct(c_int, c_int, c_int, c_int)
StreamContext = struct(c_void_p, *[c_int] * 4, c_size_t, *[c_int] * 4)


@cache
def library(name: str) -> ctypes.CDLL:
    return ctypes.CDLL(f"libnpp{name}.so")


def device() -> str:
    return f"NPP on {torch.cuda.get_device_name()}"


def stream_context() -> object:
    gpu = torch.cuda.get_device_properties(0)
    threads = (gpu.max_threads_per_multi_processor, 1024)
    rest = (gpu.shared_memory_per_block, gpu.major, gpu.minor, 0, 0)
    return StreamContext(None, 0, gpu.multi_processor_count, *threads, *rest)


def rows(image: torch.Tensor) -> tuple[c_void_p, int]:
    return c_void_p(image.data_ptr()), image.stride(1) * image.element_size()


Call = tuple[str, str, tuple[object, ...]]


def calls(job: Job, held: list[torch.Tensor]) -> list[Call]:
    """The library, function and arguments of each step. A batch is one tall image."""
    source, other, target, weights = (rows(tensor) for tensor in held)
    size = (job.size[0], job.size[1] * job.batch)
    to = (job.to[0], job.to[1] * job.batch)
    kind = f"{'32f' if job.type == 'f32' else '8u'}_C{job.channels}R"
    window = (*source, Pair(*size), Pair(0, 0), *target, Pair(*to))
    whole = (*source, *target, Pair(*size))
    if job.op == "add":
        both = (*source, *other, *target, Pair(*size))
        if job.type == "f32":
            return [("ial", f"Add_{kind}", both)]
        return [("ial", f"Add_{kind}Sfs", (*both, 0))]
    if job.op in MODES:
        ends = (*source, Pair(*size), Rect(0, 0, *size), *target, Pair(*to), Rect(0, 0, *to))
        return [("ig", f"Resize_{kind}", (*ends, MODES[job.op]))]
    if job.op in MASKS:
        return [("if", f"FilterGaussBorder_{kind}", (*window, MASKS[job.op], REPLICATE))]
    if job.op == "filter":
        taps = (weights[0], Pair(5, 5), Pair(2, 2))
        return [("if", f"FilterBorder32f_{kind}", (*window, *taps, REPLICATE))]
    if job.op == "box":
        square = (Pair(job.side, job.side), Pair(job.side // 2, job.side // 2))
        return [("if", f"FilterBoxBorder_{kind}", (*window, *square, REPLICATE))]
    if job.op == "erode":
        return [("im", f"Erode3x3Border_{kind}", (*window, REPLICATE))]
    if job.op == "sobel":
        slopes = [(*window[:4], *out, Pair(*to), MASKS["gaussian3"]) for out in (other, target)]
        return [
            ("if", f"FilterSobel{way}Border_8u16s_C1R", (*arguments, REPLICATE))
            for way, arguments in zip(("Horiz", "Vert"), slopes, strict=True)
        ]
    if job.op == "decode":
        planes = (c_void_p * 2)(source[0], (source[0].value or 0) + source[1] * size[1])
        return [("icc", "NV12ToRGB_8u_P2C3R", (planes, source[1], *target, Pair(*size)))]
    simple: dict[str, Call] = {
        "transpose": ("idei", f"Transpose_{kind}", whole),
        "mirror": ("ig", f"Mirror_{kind}", (*whole, VERTICAL_AXIS)),
        "grey": ("icc", "RGBToGray_8u_C3C1R", whole),
        "bgr": ("idei", f"SwapChannels_{kind}", (*whole, (c_int * 3)(2, 1, 0))),
    }
    if job.op in simple:
        return [simple[job.op]]
    matrix = (c_double * len(job.values))(*job.values)
    areas = (source[0], Pair(*size), source[1], Rect(0, 0, *size), *target, Rect(0, 0, *to))
    return [("ig", f"Warp{job.op.capitalize()}Back_{kind}", (*areas, matrix, LINEAR))]


def bound(job: Job) -> Launch:
    held = [images(job, job.stored), images(job, job.size), images(job, *job.result)]
    if job.op == "sobel":
        held[1:] = [tensor.short() for tensor in held[1:]]
    held.append(torch.tensor([job.values], device="cuda"))
    steps = [
        partial(getattr(library(part), f"nppi{name}_Ctx"), *arguments, stream_context())
        for part, name, arguments in calls(job, held)
    ]

    def launch() -> object:
        for step in steps:
            if (status := step()) < 0:
                raise RuntimeError(f"NPP failed on {job.op} with status {status}")
        return held

    return launch


def routes(job: Job) -> Routes:
    ops = {*MODES, *MASKS, "add", "filter", "affine", "perspective", "sobel", "decode"}
    ops |= {"transpose", "mirror", "grey", "bgr"}
    small = (job.op == "erode" and job.side == 3) or (job.op == "box" and job.side < 100)
    usable = (job.op in ops or small) and job.type not in ("q8", "f16")
    return [partial(bound, job)] if usable else []
