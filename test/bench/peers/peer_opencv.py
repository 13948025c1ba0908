"""OpenCV's OpenCL path on the GPU, for a machine that has OpenCV only for Python."""

from collections.abc import Callable
from functools import partial

import cv2
import numpy as np
from job import Job, Launch, Routes

finish = cv2.ocl.finish


def device() -> str:
    chosen = cv2.ocl.Device.getDefault()
    if not cv2.ocl.useOpenCL() or not chosen.isNVidia():
        raise RuntimeError("OpenCV has no NVIDIA device; set OPENCV_OPENCL_DEVICE=NVIDIA:GPU:")
    return f"OpenCV {cv2.__version__} on {chosen.name()}"


def image(job: Job, size: list[int]) -> cv2.UMat:
    """A batch is one tall image."""
    width, height = size[0], size[1] * job.batch
    shape = (height, width + job.padding, job.channels)
    pixels = np.random.default_rng(1).integers(0, 256, shape, np.uint8)
    whole = cv2.UMat(pixels.astype(np.float32) if job.type == "f32" else pixels)
    return cv2.UMat(whole, (0, height), (0, width))


def bound(job: Job, function: Callable[..., object]) -> Launch:
    other = [image(job, job.size)] if job.op == "add" else []
    return partial(function, image(job, job.size), *other, dst=image(job, job.to))


def routes(job: Job) -> Routes:
    to = (job.to[0], job.to[1] * job.batch)
    values = np.array(job.values)
    warp = {"dsize": to, "flags": cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP}
    window = {"ddepth": -1, "borderType": cv2.BORDER_REPLICATE | cv2.BORDER_ISOLATED}
    ways: list[Callable[..., object]] = []
    if job.op == "add" and job.type != "q8":
        ways = [cv2.add]
    elif job.op in ("bilinear", "nearest"):
        mode = cv2.INTER_LINEAR if job.op == "bilinear" else cv2.INTER_NEAREST
        ways = [partial(cv2.resize, dsize=to, interpolation=mode)]
    elif job.op.startswith("gaussian"):
        # GaussianBlur would fall back to the host.
        line = cv2.getGaussianKernel(int(job.op[-1]), 0, cv2.CV_32F)
        ways = [
            partial(cv2.filter2D, kernel=line @ line.T, **window),
            partial(cv2.sepFilter2D, kernelX=line, kernelY=line, **window),
        ]
    elif job.op == "filter":
        ways = [partial(cv2.filter2D, kernel=values.reshape(5, 5), **window)]
    elif job.op in ("affine", "perspective"):
        function = cv2.warpAffine if job.op == "affine" else cv2.warpPerspective
        ways = [partial(function, M=values.reshape(-1, 3), **warp)]
    return [partial(bound, job, way) for way in ways]
