"""NVIDIA's NPP, called through ctypes on PyTorch's memory."""

import ctypes
from ctypes import c_double, c_int, c_size_t, c_void_p
from functools import cache, partial

import torch
from job import Job, Launch, Routes
from peer_torch import images

finish = torch.cuda.synchronize

NEAREST, LINEAR, REPLICATE = 1, 2, 2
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


def call(job: Job, held: list[torch.Tensor]) -> tuple[str, str, tuple[object, ...]]:
    """The library, function and arguments. A batch is one tall image."""
    source, other, target, weights = (rows(tensor) for tensor in held)
    size = (job.size[0], job.size[1] * job.batch)
    to = (job.to[0], job.to[1] * job.batch)
    kind = f"{'32f' if job.type == 'f32' else '8u'}_C{job.channels}R"
    window = (*source, Pair(*size), Pair(0, 0), *target, Pair(*to))
    if job.op == "add":
        both = (*source, *other, *target, Pair(*size))
        if job.type == "f32":
            return "ial", f"Add_{kind}", both
        return "ial", f"Add_{kind}Sfs", (*both, 0)
    if job.op in ("bilinear", "nearest"):
        ends = (*source, Pair(*size), Rect(0, 0, *size), *target, Pair(*to), Rect(0, 0, *to))
        return "ig", f"Resize_{kind}", (*ends, LINEAR if job.op == "bilinear" else NEAREST)
    if job.op in MASKS:
        return "if", f"FilterGaussBorder_{kind}", (*window, MASKS[job.op], REPLICATE)
    if job.op == "filter":
        taps = (weights[0], Pair(5, 5), Pair(2, 2))
        return "if", f"FilterBorder32f_{kind}", (*window, *taps, REPLICATE)
    matrix = (c_double * len(job.values))(*job.values)
    areas = (source[0], Pair(*size), source[1], Rect(0, 0, *size), *target, Rect(0, 0, *to))
    return "ig", f"Warp{job.op.capitalize()}Back_{kind}", (*areas, matrix, LINEAR)


def bound(job: Job) -> Launch:
    held = [images(job, size) for size in (job.size, job.size, job.to)]
    held.append(torch.tensor([job.values], device="cuda"))
    part, name, arguments = call(job, held)
    function = getattr(library(part), f"nppi{name}_Ctx")
    context = stream_context()

    def launch() -> object:
        if (status := function(*arguments, context)) < 0:
            raise RuntimeError(f"nppi{name} failed with status {status}")
        return held

    return launch


def routes(job: Job) -> Routes:
    ops = ("add", "bilinear", "nearest", "filter", "affine", "perspective", *MASKS)
    return [partial(bound, job)] if job.op in ops and job.type != "q8" else []
