"""Fills a folder with .npy files of every type, rank, order and version."""

import itertools
import sys
from pathlib import Path

import numpy as np

TYPES = ("?", "u1", "i1", "<u2", ">i2", ">u4", "<i4", ">i8", "<f2", "<f4", "<f8", "u1,f4")
SHAPES = ((), (3,), (2, 3), (0, 2**40), (2, 1, 3, 2), (1, 2, 1, 2, 3, 2))

for number, (dtype, shape, order) in enumerate(itertools.product(TYPES, SHAPES, "CF")):
    with Path(sys.argv[1], f"{number}.npy").open("wb") as file:
        np.lib.format.write_array(file, np.ones(shape, dtype, order), (number % 3 + 1, 0))
