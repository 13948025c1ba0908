"""Runs the streaming example named by CLOPS_STREAM, which checks each frame that comes back."""

import os
import unittest
from pathlib import Path

from program_case import ProgramCase


class Stream(ProgramCase):
    program = Path(os.environ["CLOPS_STREAM"])

    def test_more_frames_than_slots_come_back_in_order(self):
        result = self.call("--frames", "11")
        self.assertEqual((result.returncode, result.stderr), (0, ""))
        self.assertRegex(result.stdout, r"\Adevice: .+\n(GB/s.*: [\d.]+\n){2}percent: [\d.]+\n\Z")

    def test_a_bad_option_is_one_line(self):
        self.assert_fails(["--shrink", "0"], "--shrink", status=2)


if __name__ == "__main__":
    unittest.main()
