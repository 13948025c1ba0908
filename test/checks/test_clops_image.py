"""Runs the clops-image named by CLOPS_IMAGE on tiny files, as a user would."""

import os
import subprocess
import tempfile
import unittest
from pathlib import Path

from image_files import Array, chunk, npy, oriented, png, png_header, read_npy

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


class Steps(Case):
    def test_resize(self):
        self.assert_values(
            RAMP,
            {
                "resize --size 3x1 --mode nearest": [1, 5, 8],
                "resize --size 4x1 --align-corners": [0, 3, 6, 9],
                "resize --size 2x1": [2, 7],
                "resize --size 4x1 --mode area": [1, 3, 6, 8],
                "resize --size 3x1 --mode nearest --like opencv": [0, 3, 6],
                "resize --size 4x1 --mode lanczos --align-corners": [0, 3, 6, 9],
            },
        )

    def test_resize_of_an_edge(self):
        self.assert_values(
            npy("u1", (1, 4), [64, 64, 192, 192]),
            {
                "resize --size 2x1 --mode bicubic": [56, 200],
                "resize --size 2x1 --mode bicubic --like opencv": [52, 204],
                "resize --size 2x1 --antialias": [82, 174],
            },
        )

    def test_resize_keeps_proportions(self):
        grey = npy("u1", (4, 6), [7] * 24)
        self.assertEqual(self.array(grey, "resize --size 3x"), ("u1", (2, 3), [7] * 6))
        self.assertEqual(self.array(grey, "resize --size x6"), ("u1", (6, 9), [7] * 54))

    def test_warp(self):
        self.assert_values(
            ROW,
            {
                "warp --matrix 1,0,1,0,1,0": [20, 200, 0],
                "warp --matrix 1,0,0.5,0,1,0 --value 100 --size 4x1": [15, 110, 150, 100],
                "warp --matrix -1,0,2.2,0,1,0 --mode nearest": [200, 20, 10],
                "warp --matrix 2,0,2,0,2,0,0,0,2 --border reflect": [20, 200, 20],
            },
        )

    def test_gaussian(self):
        self.assert_values(
            npy("u1", (1, 3), [0, 0, 160]),
            {
                "gaussian --size 3": [0, 40, 120],
                "gaussian --size 3 --border constant --value 16": [10, 28, 50],
                "gaussian --size 3 --sigma 1000": [0, 53, 107],
            },
        )

    def test_filter(self):
        self.assert_values(
            ROW,
            {
                "filter --size 3x1 --weights 0,1,1 --divisor 2": [15, 110, 200],
                "cast --type s16 filter --size 3x1 --weights -1,1,0": [0, 10, 180],
                "filter --size 1x1 --weights 0.5": [5, 10, 100],
            },
        )

    def test_arithmetic_with_a_file(self):
        self.put("other.npy", npy("u1", (1, 3), [2, 30, 100]))
        self.assert_values(
            ROW,
            {
                "add --with other.npy": [12, 50, 255],
                "sub --with other.npy": [8, 0, 100],
                "mul --with other.npy": [20, 255, 255],
                "div --with other.npy": [5, 0, 2],
                "max --with other.npy": [10, 30, 200],
                "min --with other.npy": [2, 20, 100],
                "squared-diff --with other.npy": [64, 100, 255],
                "pow --with other.npy": [100, 255, 255],
            },
        )

    def test_types_promote_and_channels_broadcast(self):
        self.put("other.npy", npy("i2", (1, 1, 2), [-100, 100]))
        self.assertEqual(
            self.array(ROW, "add --with other.npy"),
            ("i2", (1, 3, 2), [-90, 110, -80, 120, 100, 300]),
        )
        self.assertEqual(
            self.array(npy("u2", (1, 1), [65535]), "add --with other.npy"),
            ("f4", (1, 1, 2), [65435, 65635]),
        )

    def test_numbers(self):
        self.assertEqual(self.array(ROW, "add --value -15"), ("u1", (1, 3), [0, 5, 185]))
        self.assertEqual(self.array(ROW, "mul --value 1.5"), ("f4", (1, 3), [15, 30, 300]))

    def test_steps_repeat_in_order_and_keep_their_own_options(self):
        self.put("other.npy", ROW)
        self.assert_values(
            ROW,
            {
                "add --value 1 mul --value 2 add --with other.npy add --value 3": [35, 65, 255],
                "resize --size 6x1 --mode nearest resize --size 2x1": [10, 200],
                "resize --size 1x1 --align-corners resize --size 3x1 max --value 5": [10, 10, 10],
                "warp --matrix 1,0,1,0,1,0 --value 9 warp --matrix 1,0,1,0,1,0": [200, 9, 0],
            },
        )

    def test_a_chain_is_one_kernel_and_compiles_in_silence(self):
        self.env["POCL_CACHE_DIR"] = str(self.folder / "cold-cache")
        self.put("in", RAMP)
        steps = ["resize", "--size", "2x1", "sub", "--value", "1", "div", "--value", "2.0"]
        result = self.call("in", "out.npy", *steps, "--time")
        self.assertEqual((result.returncode, result.stderr), (0, ""))
        self.assertRegex(result.stdout, r"device: .+\ncompile: \d+ ms\nkernels: .* in 1 launch\n")
        self.assertEqual(read_npy((self.folder / "out.npy").read_bytes()).values, [0.5, 3])


class Files(Case):
    def test_npy_round_trips(self):
        for array in (
            Array("u1", (2, 1), [0, 255]),
            Array("u2", (1, 2, 1), [1, 65535]),
            Array("i2", (1, 1, 2), [-32768, 2]),
            Array("f4", (1, 2), [-0.25, 2.0**70]),
            Array("u1", (0, 3), []),
        ):
            with self.subTest(array):
                self.assertEqual(self.array(npy(*array)), array)

    def test_npy_in_other_orders_and_versions(self):
        array = Array("u2", (2, 3, 2), list(range(12)))
        by_columns = [0, 6, 2, 8, 4, 10, 1, 7, 3, 9, 5, 11]
        self.assertEqual(self.array(npy(*array, order=">")), array)
        self.assertEqual(self.array(npy(*array, version=2)), array)
        self.assertEqual(self.array(npy("u2", array.shape, by_columns, fortran=True)), array)

    def test_png_of_every_kind(self):
        palette = chunk(b"PLTE", bytes([1, 2, 3, 4, 5, 6]))
        for file, array in (
            (png(2, [b"\1\2"], 0), ("u1", (1, 2), [1, 2])),
            (png(2, [b"\x40"], 0, depth=1), ("u1", (1, 2), [0, 255])),
            (png(1, [b"\1\2"], 4), ("u1", (1, 1, 2), [1, 2])),
            (png(1, [b"\1\2\3\4"], 6), ("u1", (1, 1, 4), [1, 2, 3, 4])),
            (png(2, [b"\1\0"], 3, extra=palette), ("u1", (1, 2, 3), [4, 5, 6, 1, 2, 3])),
            (
                png(2, [b"\1\2"], 0, extra=chunk(b"tRNS", b"\0\2")),
                ("u1", (1, 2, 2), [1, 255, 2, 0]),
            ),
            (png(1, [b"\1\2"], 0, depth=16), ("u2", (1, 1), [258])),
        ):
            with self.subTest(array):
                self.assertEqual(self.array(file), array)

    def test_png_round_trips(self):
        for dtype, bits in (("u1", 8), ("u2", 16)):
            for channels in (1, 2, 3, 4):
                with self.subTest(bits=bits, channels=channels):
                    values = [i * i * 7919 % 2**bits for i in range(15 * channels)]
                    file = self.convert(npy(dtype, (3, 5, channels), values), out="out.png")
                    self.assertEqual(png_header(file), (5, 3, channels, bits))
                    self.assertEqual(self.array(file).values, values)

    def test_jpeg_round_trips_without_its_opaque_alpha(self):
        colour = [200, 100, 50]
        file = self.convert(npy("u1", (9, 17, 4), [*colour, 255] * 153), out="out.jpg")
        array = self.array(file + b"a camera's trailer")
        self.assertEqual(array.shape, (9, 17, 3))
        self.assertLessEqual(
            max(abs(a - b) for a, b in zip(array.values, colour * 153, strict=True)), 2
        )

    def test_exif_orientations(self):
        grey = dict(zip("abcdef", range(20, 240, 40), strict=True))

        def blocks(picture):
            """A flat block of 8x8, which a JPEG keeps exactly, for each letter."""
            rows = [row for row in picture.split() for _ in range(8)]
            values = [grey[letter] for row in rows for letter in row for _ in range(8)]
            return Array("u1", (len(rows), 8 * len(rows[0])), values)

        file = self.convert(npy(*blocks("abc def")), out="out.jpg")
        upright = ["abc def", "cba fed", "fed cba", "def abc"]
        upright += ["ad be cf", "da eb fc", "fc eb da", "cf be ad"]
        for orientation, picture in (*enumerate(upright, 1), (0, upright[0]), (9, upright[0])):
            with self.subTest(orientation):
                array = self.array(oriented(file, orientation, "<>"[orientation % 2]))
                self.assertEqual((array.shape[:2], array.values[::3]), blocks(picture)[1:])
        turned = self.array(oriented(file, 6, "<"), "resize --size 2x --mode area")
        self.assertEqual(turned.values[::3], [grey[letter] for letter in "daebfc"])

    def test_a_real_result_returns_to_the_type_of_the_input_in_a_png(self):
        file = self.convert(ROW, "mul --value 1.37", out="out.png")
        self.assertEqual(self.array(file), ("u1", (1, 3), [14, 27, 255]))

    def test_names_with_spaces_accents_and_capitals(self):
        self.assertEqual(png_header(self.convert(ROW, out="un été.PNG")), (3, 1, 1, 8))
        self.assertEqual(self.call("un été.PNG", "naïve copy.JPEG").returncode, 0)
        self.assertEqual((self.folder / "naïve copy.JPEG").read_bytes()[:2], b"\xff\xd8")

    def test_the_output_may_be_the_input_and_keeps_its_link_and_permissions(self):
        self.put("in", ROW)
        (self.folder / "in").chmod(0o600)
        (self.folder / "out.npy").symlink_to("in")
        self.convert(ROW, "add --value -15")
        self.assertEqual(read_npy((self.folder / "in").read_bytes()).values, [0, 5, 185])
        self.assertEqual((self.folder / "in").stat().st_mode & 0o777, 0o600)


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
        self.assert_refuses(npy("i4", (1, 1), [0]), "", "dtype '<i4'")
        for shape in ((), (1,), (1, 1, 1, 1), (-1, -1), (10**30, 1)):
            self.assert_refuses(npy("u1", shape, [0]), "", "not HW or HWC")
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
            "add": "--with or --value",
            "add --value 1 --with in": "--with or --value",
            "cast --type f64": "f64",
        }.items():
            self.assert_refuses(ROW, steps, cause, status=2)
        self.assert_refuses(ROW, "", "OUT must end in", status=2, out="out.gif")
        self.assert_fails([], "IN", status=2)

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
