"""What each step of clops-image computes."""

import math
import unittest

from image_case import RAMP, ROW, Case
from image_files import Array, npy, read_npy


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
                "abs-diff --with other.npy": [8, 10, 100],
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


class Neighbourhoods(Case):
    def test_box(self):
        self.assert_values(
            ROW,
            {"box --size 3 --border constant --value 50": [42, 59, 63]},
        )

    def test_morphology_and_median(self):
        self.assert_values(
            npy("u1", (3, 3), [9, 2, 7, 4, 5, 6, 3, 8, 1]),
            {
                "erode --size 3 --shape cross": [2, 2, 2, 3, 2, 1, 3, 1, 1],
                "median --size 3x1 --border reflect": [2, 7, 2, 5, 5, 5, 8, 3, 8],
            },
        )
        dot = npy("u1", (5, 5), [0] * 12 + [1] + [0] * 12)
        disc = [0, 0, 1, 0, 0, *[1] * 15, 0, 0, 1, 0, 0]
        self.assert_values(dot, {"dilate --size 5 --shape ellipse": disc})

    def test_gradients(self):
        slope = npy("u1", (2, 2), [4, 7, 0, 3])
        for steps, dtype, value in (
            ("sobel --gradient x", "i2", 3 * 4),
            ("cast --type u16 scharr --gradient y", "f4", -4 * 16),
        ):
            with self.subTest(steps):
                self.assert_near(self.array(slope, steps), Array(dtype, (2, 2), [value] * 4))

    def test_a_magnitude_does_not_saturate(self):
        slope = self.array(npy("u1", (2, 2), [120, 210, 0, 90]), "sobel --size 7")
        self.assert_near(slope, Array("f4", (2, 2), [math.hypot(90, 120) * 10 * 64] * 4))

    def test_fast(self):
        def row(*dots):
            """Seven rows, of which only the middle one is far enough from the edges to score."""
            return Array("u1", (7, 11), [0] * 36 + list(dots) + [0] * 36)

        dots = row(90, 50, 0, 70, 70)
        red = npy("u1", (7, 11, 3), [part for dot in dots.values for part in (dot, 0, 0)])
        self.assertEqual(self.array(npy(*dots), "fast --threshold 20"), row(89, 0, 0, 0, 0))
        self.assertEqual(
            self.array(red, "fast --threshold 20 --no-suppression"), row(26, 0, 0, 20, 20)
        )

    def test_canny(self):
        step = npy("u1", (2, 4), [0, 0, 10, 10] * 2)
        slant = npy("u1", (3, 3), [0, 0, 0, 0, 0, 10, 0, 10, 10])
        self.assert_values(
            step,
            {"canny --low 5 --high 39": [0, 255, 0, 0] * 2, "canny --low 5 --high 40": [0] * 8},
        )
        # The middle pixel's slopes are both 30.
        self.assertEqual(self.array(slant, "canny --low 50 --high 50").values[4], 255)
        self.assertEqual(self.array(slant, "canny --low 50 --high 50 --euclidean").values[4], 0)
        self.assert_refuses(step, "canny --low 9 --high 5", "thresholds are 9 and 5")

    def test_harris_and_corners(self):
        dots = [0] * 99
        dots[4 * 11 + 3], dots[4 * 11 + 8] = 100, 200
        image = npy("u1", (9, 11), dots)
        scores = self.array(image, "harris").values
        weak, strong = [3, 4, scores[4 * 11 + 3]], [8, 4, scores[4 * 11 + 8]]
        self.assertEqual(self.array(image, "corners"), ("f4", (2, 3), weak + strong))
        for option in ("--count 1", "--quality 0.5"):
            self.assertEqual(self.array(image, f"corners {option}"), ("f4", (1, 3), strong))
        self.assertEqual(self.array(ROW, "corners"), ("f4", (0, 3), []))

    def test_pyramids(self):
        dot = npy("u1", (1, 5), [0, 0, 160, 0, 0])
        self.assert_values(
            dot,
            {
                "pyramid-down": [20, 60, 20],
                "pyramid-down pyramid-up --size 5x1": [30, 40, 50, 40, 25],
            },
        )
        self.assert_refuses(dot, "pyramid-up --size 8x2", "8x2 does not halve to 5x1")


class Statistics(Case):
    PAIRS = npy("u1", (2, 2, 2), [1, 9, 3, 9, 3, 9, 1, 5])

    def test_equalize(self):
        self.assert_values(ROW, {"equalize": [0, 128, 255]})

    def test_histogram(self):
        counts = [int(level in (10, 20, 200)) for level in range(256)]
        self.assertEqual(self.array(ROW, "histogram"), ("i4", (1, 256), counts))
        self.assertEqual(
            self.array(self.PAIRS, "histogram --bins 3 --range 0,9"),
            ("i4", (2, 3), [2, 2, 0, 0, 1, 0]),
        )
        self.assert_refuses(ROW, "cast --type u16 histogram", "needs --range")

    def test_integral(self):
        sums = [1, 9, 4, 18, 4, 18, 8, 32]
        self.assertEqual(self.array(self.PAIRS, "integral"), ("i8", (2, 2, 2), sums))

    def test_statistics(self):
        rows = [2, 1, 1, 0, 0, 3, 1, 0, 8, math.sqrt(3), 5, 1, 1, 9, 0, 0]
        self.assert_near(self.array(self.PAIRS, "statistics"), Array("f4", (2, 8), rows))

    def test_a_table_is_the_end(self):
        self.assert_refuses(ROW, "histogram flip", "must be the last step", 2)
        self.assert_refuses(ROW, "integral", "OUT must end in .npy", 2, "out.png")


class Movement(Case):
    def test_moves(self):
        image = npy("u1", (2, 3), [1, 2, 3, 4, 5, 6])
        turned = self.array(image, "flip --direction vertical transpose")
        self.assertEqual(turned, ("u1", (3, 2), [4, 1, 5, 2, 6, 3]))
        framed = self.array(image, "flip crop --size 1x1 --at 2,1 pad --margins 2,0,0,1 --value 9")
        self.assertEqual(framed, ("u1", (2, 3), [9, 9, 4, 9, 9, 9]))

    def test_blocks(self):
        flat = Array("u2", (2, 4), list(range(8)))
        deep = Array("u2", (1, 2, 4), [0, 1, 4, 5, 2, 3, 6, 7])
        self.assertEqual(self.array(npy(*flat), "space-to-depth --size 2"), deep)
        self.assertEqual(self.array(npy(*deep), "depth-to-space --size 2"), flat)

    def test_letterbox(self):
        boxed = self.array(npy("u1", (2, 4), [0, 2, 4, 6] * 2), "letterbox --size 2x3 --value 114")
        self.assertEqual(boxed, ("u1", (3, 2), [114, 114, 1, 5, 114, 114]))


class Colours(Case):
    def test_colour(self):
        rgb = npy("u1", (1, 1, 3), [200, 100, 50])
        self.assertEqual(self.array(rgb, "colour --to grey"), ("u1", (1, 1), [124]))
        self.assert_values(
            rgb,
            {
                "colour --from bgr --to grey": [96],
                "channel --index 1": [100],
            },
        )
        self.assert_values(npy("u2", (1, 1, 2), [300, 7]), {"colour --to rgba": [300, 300, 300, 7]})

    def test_yuv_both_ways(self):
        """Two blocks, of red and of blue, with the values that the standards give them."""
        rgb = Array("u1", (2, 4, 3), ([255, 0, 0] * 2 + [0, 0, 255] * 2) * 2)
        for options, values in (
            ("nv12", [81, 81, 41, 41] * 2 + [90, 240, 240, 110]),
            ("nv21 --standard 709", [63, 63, 32, 32] * 2 + [240, 102, 118, 240]),
            ("nv12 --full-range", [76, 76, 29, 29] * 2 + [85, 255, 255, 107]),
        ):
            with self.subTest(options):
                frame = Array("u1", (3, 4), values)
                self.assertEqual(self.array(npy(*rgb), f"to-yuv --format {options}"), frame)
                # Y, U and V were rounded.
                self.assert_near(self.array(npy(*frame), f"from-yuv --format {options}"), rgb, 1)

    def test_yuv_within_a_chain(self):
        greys = Array("u1", (2, 4, 3), [grey for grey in range(8) for _ in range(3)])
        steps = "to-yuv --format nv12 --full-range from-yuv --format nv12 --full-range"
        self.assertEqual(self.array(npy(*greys), steps), greys)


class Functions(Case):
    def test_apply(self):
        values = [-2.25, 0.75, 4]
        steps = "apply --function relu apply --function sqrt apply --function gelu"
        roots = [math.sqrt(max(x, 0)) for x in values]
        expected = [x * (1 + math.erf(x / math.sqrt(2))) / 2 for x in roots]
        self.assert_near(
            self.array(npy("f4", (1, 3), values), steps), Array("f4", (1, 3), expected)
        )

    def test_normalize(self):
        result = self.array(
            npy("u1", (1, 1, 3), [10, 20, 200]), "normalize --mean 20,10,0 --deviation 4,2,8"
        )
        self.assertEqual(result, ("f4", (1, 1, 3), [-2.5, 5, 25]))

    def test_threshold(self):
        self.assertEqual(self.array(ROW, "threshold --level 20"), ("u1", (1, 3), [0, 0, 255]))
        self.assert_values(ROW, {"threshold --level 19.5 --above 1 --below 7": [7, 1, 1]})


if __name__ == "__main__":
    unittest.main()
