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
