"""Runs the camera example named by CLOPS_CAMERA."""

import os
import subprocess
import unittest


def camera(*words):
    device = ["--device", os.environ.get("CLOPS_TEST_DEVICE", "")]
    command = [os.environ["CLOPS_CAMERA"], *device, *words]
    return subprocess.run(command, capture_output=True, text=True, check=False)


class Camera(unittest.TestCase):
    def test_a_frame_takes_two_kernels_and_nothing_else(self):
        for options in [], ["--int8"]:
            result = camera("--frames", "20", *options)
            self.assertEqual((result.returncode, result.stderr), (0, ""))
            report = dict(line.split(": ", 1) for line in result.stdout.splitlines())
            counts = [report[key] for key in ("launches", "compiles", "allocations", "transfers")]
            self.assertEqual(counts, ["40", "0", "0", "0"])
            # YUV's rounding may move a colour by a step.
            red = float(report["first crop's red"]) * 58.395 + 123.675
            self.assertAlmostEqual(red, 255, delta=1.1)

    def test_a_bad_option_is_one_line(self):
        result = camera("--frames", "0")
        self.assertEqual((result.returncode, result.stdout), (2, ""))
        self.assertRegex(result.stderr, r"\Acamera: --frames.*\n\Z")


if __name__ == "__main__":
    unittest.main()
