"""Compares filters, morphology, corners and borders with OpenCV's, on photographs."""

import unittest
from functools import partial

from peers import EXACT, FLOAT_SUMS, ONE_ROUNDING, Comparison, need, photos


def filter_step(weights, divisor=1):
    height, width = weights.shape
    listed = ",".join(map(str, weights.flat))
    return f"filter --size {width}x{height} --divisor {divisor} --weights {listed}"


class Filters(Comparison):
    def setUp(self):
        super().setUp()
        self.cv2 = need("cv2")
        self.rgb = photos()

    def compare(self, steps, function, bound=EXACT, dtype="uint8", **arguments):
        """Compares with the border that OpenCV's linear filters have by default."""
        theirs = partial(function, borderType=self.cv2.BORDER_REFLECT_101, **arguments)
        self.assert_step(f"{steps} --border reflect", self.rgb.astype(dtype), theirs, bound)

    def test_gaussian(self):
        for side in (3, 5):
            self.compare(
                f"gaussian --size {side}", self.cv2.GaussianBlur, ksize=(side, side), sigmaX=0
            )

    def test_gaussian_with_a_sigma(self):
        np = self.np
        steps = "gaussian --size 9 --sigma 1.7"
        blur = partial(self.cv2.GaussianBlur, ksize=(9, 9), sigmaX=1.7)
        self.compare(steps, blur, FLOAT_SUMS, "float32")
        # For bytes, OpenCV rounds the weights' running sum to 256ths. Given those, clops agrees.
        true = self.cv2.getGaussianKernel(9, 1.7).ravel()
        coarse = np.diff(np.rint(256 * true.cumsum()), prepend=0).astype(int)
        self.compare(filter_step(np.outer(coarse, coarse), 256**2), blur)
        # At worst, the pixels are 255 under the weights that grew and 0 under the others.
        errors = np.outer(coarse, coarse) / 256**2 - np.outer(true, true)
        self.compare(steps, blur, np.ceil(255 * errors[errors > 0].sum()))

    def test_box(self):
        # OpenCV's fixed point rounds a mean of 16 up from 7/16. It tips neither of the others.
        for width, height, bound in ((3, 3, EXACT), (4, 4, ONE_ROUNDING), (31, 17, EXACT)):
            self.compare(
                f"box --size {width}x{height}", self.cv2.blur, bound, ksize=(width, height)
            )

    def test_filter(self):
        weights = self.np.array([[1, 0, -2, 3, 0], [-1, 4, 2, 0, -3], [0, -5, 1, 2, -1]])
        filter2d = partial(self.cv2.filter2D, ddepth=-1)
        self.compare(filter_step(weights), filter2d, kernel=weights.astype("float32"))
        # OpenCV rounds a tie to even, and clops up.
        self.compare(
            filter_step(weights + 1, 16), filter2d, ONE_ROUNDING, kernel=(weights + 1) / 16
        )

    def test_derivatives(self):
        cv2 = self.cv2
        for axis, dx, dy in (("x", 1, 0), ("y", 0, 1)):
            order = {"ddepth": cv2.CV_16S, "dx": dx, "dy": dy}
            for side in (3, 5, 7):
                self.compare(
                    f"sobel --gradient {axis} --size {side}", cv2.Sobel, ksize=side, **order
                )
            self.compare(f"scharr --gradient {axis}", cv2.Scharr, **order)

    def test_median(self):
        for side in (3, 5, 9):
            self.assert_step(
                f"median --size {side}", self.rgb, partial(self.cv2.medianBlur, ksize=side)
            )

    def test_morphology(self):
        cv2 = self.cv2
        shapes = {
            "rectangle": cv2.MORPH_RECT,
            "cross": cv2.MORPH_CROSS,
            "ellipse": cv2.MORPH_ELLIPSE,
        }
        for name, width, height, shape in (
            ("erode", 3, 3, "rectangle"),
            ("dilate", 4, 6, "rectangle"),
            ("erode", 41, 25, "rectangle"),
            ("dilate", 5, 5, "cross"),
            ("erode", 7, 7, "ellipse"),
            ("dilate", 21, 17, "ellipse"),
        ):
            mask = cv2.getStructuringElement(shapes[shape], (width, height))
            steps = f"{name} --size {width}x{height} --shape {shape}"
            self.assert_step(steps, self.rgb, partial(getattr(cv2, name), kernel=mask))

    def test_fast(self):
        cv2 = self.cv2
        grey = cv2.cvtColor(self.rgb, cv2.COLOR_RGB2GRAY)

        def corners(grey, threshold, suppress):
            """With no suppression OpenCV gives no responses, so its corners are marked with 1."""
            found = cv2.FastFeatureDetector_create(threshold, suppress).detect(grey)
            image = self.np.zeros_like(grey)
            for corner in found:
                image[int(corner.pt[1]), int(corner.pt[0])] = corner.response if suppress else 1
            return image

        def scores(grey, threshold):
            """A score is the highest threshold at which OpenCV still finds the corner."""
            image = self.np.zeros_like(grey)
            while (found := corners(grey, threshold, False)).any():
                image[found > 0] = threshold
                threshold += 1
            return image

        for threshold in (10, 40):
            steps = f"fast --threshold {threshold}"
            self.assertTrue(corners(grey, threshold, True).any())
            self.assert_step(steps, grey, partial(corners, threshold=threshold, suppress=True))
            self.assert_step(
                f"{steps} --no-suppression", grey, partial(scores, threshold=threshold)
            )

    def test_pad(self):
        cv2 = self.cv2
        pad = partial(cv2.copyMakeBorder, left=3, top=40, right=17, bottom=0, value=[114] * 3)
        for border, kind in (
            ("constant --value 114", cv2.BORDER_CONSTANT),
            ("replicate", cv2.BORDER_REPLICATE),
            ("reflect", cv2.BORDER_REFLECT_101),
        ):
            self.assert_step(
                f"pad --margins 3,40,17,0 --border {border}",
                self.rgb,
                partial(pad, borderType=kind),
            )


if __name__ == "__main__":
    unittest.main()
