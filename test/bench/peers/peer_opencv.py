"""OpenCV's OpenCL path on the GPU, for a machine that has OpenCV only for Python."""

from collections.abc import Callable
from functools import cache, partial

import cv2
import numpy as np
from job import Job, Launch, Routes
from picture import draw, scattered_points

finish = cv2.ocl.finish

BORDER = cv2.BORDER_REPLICATE | cv2.BORDER_ISOLATED
# A bicubic resize, and a large erosion, would fall back to the host.
MODES = {"nearest": cv2.INTER_NEAREST, "bilinear": cv2.INTER_LINEAR, "area": cv2.INTER_AREA}
COLOURS = {
    "bgr": cv2.COLOR_RGB2BGR,
    "grey": cv2.COLOR_RGB2GRAY,
    "rgba": cv2.COLOR_RGB2RGBA,
    "decode": cv2.COLOR_YUV2RGB_NV12,
}


def device() -> str:
    chosen = cv2.ocl.Device.getDefault()
    if not cv2.ocl.useOpenCL() or not chosen.isNVidia():
        raise RuntimeError("OpenCV has no NVIDIA device; set OPENCV_OPENCL_DEVICE=NVIDIA:GPU:")
    return f"OpenCV {cv2.__version__} on {chosen.name()}"


@cache
def noise(shape: tuple[int, ...]) -> np.ndarray:
    return np.random.default_rng(1).integers(0, 256, shape, np.uint8)


def image(job: Job, size: list[int], channels: int = 0) -> cv2.UMat:
    """A batch is one tall image."""
    width, height = size[0], size[1] * job.batch
    pixels = noise((height, width + job.padding, channels or job.channels))
    whole = cv2.UMat(pixels.astype(np.float32) if job.type == "f32" else pixels)
    return cv2.UMat(whole, (0, height), (0, width))


def bound(job: Job, function: Callable[..., object]) -> Launch:
    other = [image(job, job.size)] if job.op == "add" else []
    return partial(function, image(job, job.stored), *other, dst=image(job, *job.result))


def bound_to_picture(job: Job) -> Launch:
    first, second = (cv2.UMat(draw(job.picture, *job.size, frame)) for frame in (0, 1))
    out = image(job, job.to)
    if job.op == "track":
        points = cv2.UMat(scattered_points(job.size, job.side))
        return partial(cv2.calcOpticalFlowPyrLK, first, second, points, cv2.UMat())
    if job.op == "harris":
        return partial(cv2.goodFeaturesToTrack, first, job.side, 0.01, 0, useHarrisDetector=True)
    launches: dict[str, Launch] = {
        "histogram": partial(cv2.calcHist, [first], [0], None, [256], [0, 256], cv2.UMat()),
        "equalize": partial(cv2.equalizeHist, first, out),
        "integral": partial(cv2.integral, first, cv2.UMat(), cv2.CV_32S),
        "extremes": partial(cv2.minMaxLoc, first),
        "pyramid_down": partial(cv2.pyrDown, first, out),
        "pyramid_up": partial(cv2.pyrUp, first, out),
        "canny": partial(cv2.Canny, first, *job.values, out),
    }
    return launches[job.op]


def routes(job: Job) -> Routes:
    if job.picture:
        # meanStdDev would fall back to the host.
        return [] if job.op == "deviation" else [partial(bound_to_picture, job)]
    to = (job.to[0], job.to[1] * job.batch)
    values = np.array(job.values)
    warp = {"dsize": to, "flags": cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP}
    window = {"ddepth": -1, "borderType": BORDER}
    ways: list[Callable[..., object]] = []
    if job.op == "add" and job.type != "q8":
        ways = [cv2.add]
    elif job.op in MODES:
        ways = [partial(cv2.resize, dsize=to, interpolation=MODES[job.op])]
    elif job.op in COLOURS:
        ways = [partial(cv2.cvtColor, code=COLOURS[job.op])]
    elif job.op == "transpose" and job.type != "f16":
        ways = [cv2.transpose]
    elif job.op == "mirror":
        ways = [partial(cv2.flip, flipCode=1)]
    elif job.op == "pad":
        ways = [partial(cv2.copyMakeBorder, top=7, bottom=9, left=7, right=9, borderType=BORDER)]
    elif job.op == "erode" and job.side == 3:
        ways = [partial(cv2.erode, kernel=np.ones((job.side, job.side), np.uint8))]
    elif job.op == "box" and job.side < 100:
        ways = [partial(cv2.blur, ksize=(job.side, job.side), borderType=BORDER)]
    elif job.op == "median":
        ways = [partial(cv2.medianBlur, ksize=job.side)]
    elif job.op in ("gaussian3", "gaussian5"):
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
