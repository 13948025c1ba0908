"""Runs the clops-image named by CLOPS_IMAGE on tiny files, as a user would."""

import os
from pathlib import Path

from image_files import npy, read_npy
from program_case import ProgramCase

PROGRAM = Path(os.environ["CLOPS_IMAGE"]).resolve()
RAMP = npy("u1", (1, 10), list(range(10)))
ROW = npy("u1", (1, 3), [10, 20, 200])


class Case(ProgramCase):
    program = PROGRAM

    def convert(self, contents, steps="", out="out.npy"):
        """The output file of a run that succeeds in silence."""
        self.put("in", contents)
        result = self.call("in", out, *steps.split())
        self.assertEqual((result.returncode, result.stdout, result.stderr), (0, "", ""))
        return (self.folder / out).read_bytes()

    def array(self, contents, steps=""):
        return read_npy(self.convert(contents, steps))

    def assert_values(self, contents, cases):
        for steps, values in cases.items():
            with self.subTest(steps):
                self.assertEqual(self.array(contents, steps).values, values)

    def assert_near(self, array, expected, delta=0):
        """Each value is within `delta`, and a few roundings of f32."""
        self.assertEqual(array[:2], expected[:2])
        for value, wanted in zip(array.values, expected.values, strict=True):
            self.assertAlmostEqual(value, wanted, delta=delta + 1e-6 * abs(wanted))

    def assert_refuses(self, contents, steps, cause, status=1, out="out.npy"):
        with self.subTest(steps=steps, cause=cause, size=len(contents)):
            self.put("in", contents)
            self.put(out, b"an earlier result")
            self.assert_fails(["in", out, *steps.split()], cause, status)
