"""How clops-image refuses bad files and bad command lines."""

import math
import unittest

from image_case import RAMP, ROW, Case
from image_files import npy


class Faults(Case):
    def test_unreadable_inputs(self):
        self.assert_fails(["absent.png", "out.png"], "absent.png: .*No such file")
        self.assert_fails([".", "out.png"], "directory")
        self.assert_refuses(ROW, "add --with absent.npy", "absent.npy: .*No such file")
        self.assert_refuses(b"", "", "empty")
        self.assert_refuses(b"some text", "", "not a PNG, JPEG or .npy")

    def test_truncated_inputs(self):
        source = npy("u1", (16, 16, 3), [i * i % 251 for i in range(768)])
        for out in ("out.npy", "out.png", "out.jpg"):
            file = self.convert(source, out=out)
            for length in (7, 20, 40, len(file) // 2, *(len(file) - n for n in (40, 12, 4, 2, 1))):
                self.assert_refuses(file[:length], "", "truncated")

    def test_npy_that_is_no_image(self):
        self.assert_refuses(npy("f8", (1, 1), [0]), "", "dtype '<f8'")
        self.assert_refuses(npy("i4", (1, 1), [0]), "", "cannot be s32")
        for shape in ((), (1,), (1, 1, 1, 1)):
            self.assert_refuses(npy("u1", shape, [0]), "", "not HW or HWC")
        for shape in ((-1, -1), (10**30, 1)):
            self.assert_refuses(npy("u1", shape, [0]), "", "malformed")
        self.assert_refuses(npy("u1", (2**32, 2**32), []), "", "truncated")
        self.assert_refuses(ROW + b"\0", "", "more data")
        self.assert_refuses(ROW.replace(b"shape", b"shade"), "", "malformed")

    def test_results_that_the_format_cannot_hold(self):
        for source, out, cause in (
            (npy("f4", (1, 1), [0.5]), "out.png", "PNG cannot hold f32"),
            (npy("i2", (1, 1), [-1]), "out.png", "PNG cannot hold s16"),
            (npy("u2", (1, 1), [256]), "out.jpg", "JPEG cannot hold u16"),
            (npy("u1", (1, 1, 4), [0] * 4), "out.jpg", "transparency"),
            (npy("u1", (1, 1, 5), [0] * 5), "out.png", "4 channels"),
            (npy("u1", (1, 70000), [0] * 70000), "out.jpg", "65500"),
            (npy("u1", (0, 1), []), "out.png", "empty"),
        ):
            self.assert_refuses(source, "", cause, out=out)

    def test_unwritable_outputs(self):
        self.put("in", ROW)
        (self.folder / "folder.png").mkdir()
        self.assert_fails(["in", "absent/out.png"], "absent/out.png: .*No such file")
        self.assert_fails(["in", "folder.png"], "folder.png: .*directory")

    def test_steps_that_the_library_refuses(self):
        self.put("ramp.npy", RAMP)
        self.assert_refuses(ROW, "add --with ramp.npy", "add: .*1x1x3x1.*1x1x10x1")
        self.assert_refuses(ROW, "gaussian --size 4", "odd")
        self.assert_refuses(ROW, "filter --size 3x3 --weights 1,2", "9 weights")
        self.assert_refuses(ROW, "resize --size 2000000000x2000000000", "too large")
        self.assert_refuses(ROW, "resize --size 100000000x1000000", "cannot allocate")
        self.assert_refuses(ROW, "crop --size 3x1 --at 1,0", "crop: .*3x1")
        self.assert_refuses(ROW, "pad --margins -1", "pad: .*from 0")
        self.assert_refuses(ROW, "channel --index 1", "no channel 1")
        self.assert_refuses(ROW, "colour --from bgr --to rgb", "BGR has 3")
        self.assert_refuses(ROW, "space-to-depth --size 2", "does not divide 3x1")
        self.assert_refuses(
            ROW, "erode --size 2000 --shape ellipse", "erode: the mask is 2000x2000"
        )
        self.assert_refuses(ROW, "normalize --mean 1,2,3", "3 numbers for 1 channels")
        self.assert_refuses(ROW, "normalize --deviation 0", "not 0")

    def test_images_that_a_step_cannot_take(self):
        for steps in ("fast --threshold 9", "to-yuv --format nv12", "from-yuv --format nv12"):
            self.assert_refuses(npy("u2", (6, 2), [0] * 12), steps, "is u16 but it must be u8")
        for shape, steps, cause in (
            ((1, 1, 5), "colour --to grey", "colour: .*5 channels"),
            ((3, 2, 3), "to-yuv --format nv12", "2x3 .*even"),
            ((1, 1, 3), "to-yuv --format i420", "1x1 .*even"),
            ((2, 3, 3), "to-yuv --format yuyv", "3x2 .*even"),
            ((3, 3), "from-yuv --format nv21", "3x2 .*even"),
            ((4, 2), "from-yuv --format i420", "multiple of 3 rows"),
            ((3, 2, 3), "from-yuv --format nv12", "1 channel"),
            ((3, 2), "from-yuv --format uyvy", "2 channels"),
        ):
            self.assert_refuses(npy("u1", shape, [0] * math.prod(shape)), steps, cause)

    def test_usage(self):
        for steps, cause in {
            "sharpen": "sharpen",
            "resize": "--size",
            "blur --size 3": "blur",
            "resize --size 3": "WxH",
            "resize --size 0x5": "WxH",
            "resize --size -3x5": "WxH",
            "resize --size 99999999999999999999x1": "WxH",
            "resize --size 3x3 --mode cubic": "cubic",
            "resize --size 3x3 --like gimp": "gimp",
            "resize --size 3x3 --mode area --antialias": "area does not go with --antialias",
            "resize --size 3x3 --mode lanczos --like pytorch": "--like pytorch --antialias",
            "warp --matrix 1,0,0,0,1,0 --mode bicubic": "bicubic",
            "resize --size 3x3 --size 4x4": "--size",
            "warp --matrix 1,0,0,0,1": "6 or 9",
            "warp --matrix 1,0,0,0,1,zero": "6 or 9",
            "gaussian --size 3.5": "whole number",
            "gaussian --size 3 --value 9": "--border constant",
            "filter --size 1x1 --weights nan": "finite",
            "box --size 0": "K or WxH",
            "median --size 3x": "WxH",
            "erode --size 3 --shape star": "star",
            "sobel --size 4": r"3\|5\|7",
            "fast --threshold 256": "0 to 255",
            "crop --size 1x1 --at 1": "X,Y",
            "pad --margins 1,2": "1 or 4",
            "normalize --mean red": "numbers",
            "apply --function cube": "gelu.*cube",
            "to-yuv": "--format",
            "add": "--with or --value",
            "add --value 1 --with in": "--with or --value",
            "cast --type f64": "f64",
        }.items():
            self.assert_refuses(ROW, steps, cause, status=2)
        self.assert_refuses(ROW, "", "OUT must end in", status=2, out="out.gif")
        self.assert_fails([], "IN", status=2)

    def test_a_picture_is_not_made_invisible(self):
        opaque = npy("u1", (1, 2, 4), [10, 20, 30, 255] * 2)
        self.assert_refuses(opaque, "sub --value 255", "transparent.*colour --to rgb", out="a.png")
        self.assert_refuses(ROW, "cast --type f32 colour --to rgba", "opaque alpha; cast")

    def test_help(self):
        for words, text in ((["--help"], "squared-diff"), (["warp", "--help"], "--matrix")):
            result = self.call(*words)
            self.assertEqual((result.returncode, result.stderr), (0, ""))
            self.assertIn(text, result.stdout)

    def test_an_unknown_device(self):
        self.assert_refuses(ROW, "--device abacus", 'no OpenCL device matches "abacus"')

    def test_no_device_says_what_to_install(self):
        (self.folder / "vendors").mkdir()
        self.env["OCL_ICD_VENDORS"] = str(self.folder / "vendors")
        self.env.pop("OCL_ICD_FILENAMES", None)
        self.assert_refuses(ROW, "", "no OpenCL device.*pocl-opencl-icd")


if __name__ == "__main__":
    unittest.main()
