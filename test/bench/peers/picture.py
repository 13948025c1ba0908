"""The pictures and points of picture.hpp."""

from functools import cache

import numpy as np


def shade(u: np.ndarray, v: np.ndarray, most: int) -> np.ndarray:
    return (u * 7919 + v * 104_729) % 9973 * (u + v + 31) % most


@cache
def draw(picture: str, width: int, height: int, frame: int) -> np.ndarray:
    y, x = np.ogrid[3 * frame : 3 * frame + height, 5 * frame : 5 * frame + width]
    levels = np.full((height, width), 77)
    if picture == "blocks":
        levels = 20 + shade(x, y, 5)
        for side in (97, 41, 17):
            levels += shade((4 * x + y) // (4 * side), (4 * y + 3 * x) // (5 * side), side)
    elif picture == "spiral":
        u, v = x - width // 2, y - height // 2
        wave = np.rint(100 + 20 * np.sin(0.6 * np.hypot(u, v) + np.arctan2(v, u)))
        levels = np.where((u == 4) & (v == 0), 255, wave)
    return levels.astype(np.uint8)


def scattered_points(size: list[int], count: int) -> np.ndarray:
    i = np.arange(count)
    x, y = (i * 7919 + 13) % (size[0] - 80), i * (size[1] - 80) // count
    return (40 + np.stack([x, y], axis=1)[None]).astype(np.float32)
