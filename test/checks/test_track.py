"""Runs the tracking example named by CLOPS_TRACK on squares that move."""

import os
import unittest
from pathlib import Path

from image_files import npy, read_npy
from program_case import ProgramCase

WIDTH, HEIGHT = 96, 64


def frame(*places, dtype="u1"):
    """Squares of side 12, with their top left corners at the places."""
    pixels = [
        200 * any(0 <= x - left < 12 and 0 <= y - top < 12 for left, top in places)
        for y in range(HEIGHT)
        for x in range(WIDTH)
    ]
    return npy(dtype, (HEIGHT, WIDTH), pixels)


class Track(ProgramCase):
    program = Path(os.environ["CLOPS_TRACK"])

    def follow(self, before, after):
        """What it prints, the table's rows, and the picture's values."""
        self.put("a", before)
        self.put("b", after)
        result = self.call("a", "b", "out.npy", "--table", "table.npy")
        self.assertEqual((result.returncode, result.stderr), (0, ""))
        table, picture = (
            read_npy((self.folder / f"{name}.npy").read_bytes()) for name in ("table", "out")
        )
        self.assertEqual(picture.shape, (HEIGHT, WIDTH, 3))
        rows = [table.values[i : i + 5] for i in range(0, len(table.values), 5)]
        return result.stdout, rows, picture.values

    def test_it_follows_and_draws_each_corner(self):
        text, rows, picture = self.follow(frame((30, 24)), frame((35, 22)))
        self.assertEqual(text, "followed 4 of 4 corners\n")
        self.assertEqual([row[:2] for row in rows], [[30, 24], [41, 24], [30, 35], [41, 35]])
        for x0, y0, x1, y1, found in rows:
            self.assertLess(abs(complex(x1 - x0 - 5, y1 - y0 + 2)), 0.1)
            at = 3 * (round(y1) * WIDTH + round(x1))
            self.assertEqual((found, picture[at : at + 3]), (1, [0, 255, 60]))

    def test_sixteen_bits_need_not_all_be_used(self):
        text, _, picture = self.follow(frame((30, 24), dtype="u2"), frame((35, 22), dtype="u2"))
        self.assertEqual(text, "followed 4 of 4 corners\n")
        self.assertEqual(picture[3 * (28 * WIDTH + 41)], 255)

    def test_a_blank_frame_has_no_corners(self):
        text, rows, picture = self.follow(frame(), frame())
        self.assertEqual((text, rows, any(picture)), ("followed 0 of 0 corners\n", [], False))

    def test_faults_are_one_line(self):
        self.put("a", frame())
        self.put("small", npy("u1", (1, 2), [1, 2]))
        self.put("real", npy("f4", (1, 2), [1, 2]))
        self.assert_fails(["a", "small", "out.png"], "96x64 and 1 of 2x1")
        self.assert_fails(["a", "real", "out.png"], "u8 and f32, but must both be")
        self.assert_fails(["a", "a", "out.png", "--window", "4"], "window is 4")
        self.assert_fails(["a", "a", "out.png", "--table", "no/table.npy"], "cannot write")
        self.assert_fails(["a", "a", "out.gif"], "OUT must end", status=2)


if __name__ == "__main__":
    unittest.main()
