"""Runs the clops-image named by CLOPS_IMAGE on tiny files, as a user would."""

import os
import subprocess
import tempfile
import unittest
from pathlib import Path

from image_files import npy, read_npy

PROGRAM = Path(os.environ["CLOPS_IMAGE"]).resolve()
RAMP = npy("u1", (1, 10), list(range(10)))
ROW = npy("u1", (1, 3), [10, 20, 200])


class Case(unittest.TestCase):
    def setUp(self):
        self.folder = Path(self.enterContext(tempfile.TemporaryDirectory()))
        self.env = dict(os.environ)

    def put(self, name, contents):
        (self.folder / name).write_bytes(contents)

    def call(self, *words):
        device = ["--device", self.env.get("CLOPS_TEST_DEVICE", "")]
        return subprocess.run(
            [PROGRAM, *words, *([] if "--device" in words else device)],
            cwd=self.folder,
            env=self.env,
            capture_output=True,
            text=True,
            check=False,
        )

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

    def assert_fails(self, words, cause, status=1):
        """One line names the cause, and no file is made or changed."""

        def files():
            return {path: path.is_file() and path.read_bytes() for path in self.folder.iterdir()}

        before = files()
        result = self.call(*words)
        self.assertEqual((result.returncode, result.stdout), (status, ""), result.stderr)
        self.assertRegex(result.stderr, rf"\Aclops-image: .*(?:{cause}).*\n\Z")
        self.assertEqual(files(), before)

    def assert_refuses(self, contents, steps, cause, status=1, out="out.npy"):
        with self.subTest(steps=steps, cause=cause, size=len(contents)):
            self.put("in", contents)
            self.put(out, b"an earlier result")
            self.assert_fails(["in", out, *steps.split()], cause, status)
