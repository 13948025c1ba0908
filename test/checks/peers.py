"""What the comparisons with other libraries share: photographs, clops-image and a report.

A library that is not installed skips its tests, unless CLOPS_PEERS lists its module.
"""

import importlib
import os
import subprocess
import tempfile
import unittest
from pathlib import Path

PROGRAM = Path(os.environ["CLOPS_IMAGE"]).resolve()

# The bounds, by their cause.
EXACT = 0
# Weights in fixed point, or another rule for ties, can tip a rounding.
ONE_ROUNDING = 1
# Sums of floats in another order: a few dozen roundings of values up to 255.
FLOAT_SUMS = 255 * 32 * 2**-24


def need(module):
    try:
        return importlib.import_module(module)
    except ImportError:
        if module.split(".")[0] in os.environ.get("CLOPS_PEERS", "").split():
            raise
        raise unittest.SkipTest(f"{module} is not installed") from None


def photo(name):
    """One of the photographs in scikit-image's package: grey or RGB bytes."""
    return getattr(need("skimage.data"), name)()


def photos():
    """Three RGB photographs in one image, which needs fewer kernels than three shapes would.

    It is 450x1210. So a row is no whole number of vectors, and a plane of I420 ends within a row.
    """
    parts = [photo(name)[:, :450] for name in ("astronaut", "coffee", "chelsea")]
    return need("numpy").vstack(parts)[:1210]


class Comparison(unittest.TestCase):
    def setUp(self):
        self.np = need("numpy")
        self.folder = Path(self.enterContext(tempfile.TemporaryDirectory()))

    def clops(self, source, steps=""):
        """The result of clops-image's steps on an array, or on a file."""
        if not isinstance(source, Path):
            self.np.save(self.folder / "in.npy", source)
            source = self.folder / "in.npy"
        device = ["--device", os.environ.get("CLOPS_TEST_DEVICE", "")]
        words = [PROGRAM, source, self.folder / "out.npy", *steps.split(), *device]
        result = subprocess.run(words, capture_output=True, text=True, check=False)
        self.assertEqual((result.returncode, result.stderr), (0, ""))
        return self.np.load(self.folder / "out.npy")

    def assert_agree(self, title, pairs, bound):
        """Prints the largest difference within the pairs of arrays, and holds it to the bound."""
        largest, differing, count = 0.0, 0, 0
        for ours, theirs in pairs:
            self.assertEqual((ours.shape, ours.dtype), (theirs.shape, theirs.dtype))
            difference = abs(ours.astype(float) - theirs)
            largest = self.np.maximum(largest, difference.max())  # NaN stays
            differing += self.np.count_nonzero(difference)
            count += difference.size
        share = 100 * differing / count
        print(f"{title:<56} {largest:<8.2g} bound {bound:<8.2g} {share:6.2f}% differ", flush=True)
        self.assertLessEqual(largest, bound)

    def assert_step(self, steps, image, theirs, bound=EXACT):
        """The same, for the steps and another library's function on one image."""
        with self.subTest(steps):
            pair = self.clops(image, steps), theirs(image)
            self.assert_agree(f"{steps[:46]}, {image.dtype}", [pair], bound)
