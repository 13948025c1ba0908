"""Compares statistics, edges, corners, pyramids and tracks with OpenCV's, on photographs."""

import os
import subprocess
import unittest
from functools import partial
from itertools import product
from pathlib import Path

from peers import EXACT, Comparison, need, photo, photos


class Vision(Comparison):
    def setUp(self):
        super().setUp()
        self.cv2 = need("cv2")
        self.rgb = photos()
        self.grey = self.cv2.cvtColor(self.rgb, self.cv2.COLOR_RGB2GRAY)

    def test_histogram(self):
        def counts(image, bins, low, high):
            rows = [self.cv2.calcHist([image], [c], None, [bins], [low, high]) for c in range(3)]
            return self.np.reshape(rows, (3, bins)).astype("int32")

        self.assert_step("histogram", self.rgb, partial(counts, bins=256, low=0, high=256))
        # OpenCV miscounts values on the edge of a bin, unless its width is a power of two.
        self.assert_step(
            "histogram --bins 25 --range 10,210",
            self.rgb,
            partial(counts, bins=25, low=10, high=210),
        )

    def test_equalize(self):
        for image in (self.grey, self.grey // 3 + 50):
            self.assert_step("equalize", image, self.cv2.equalizeHist)

    def test_integral(self):
        self.assert_step(
            "integral", self.rgb, lambda image: self.cv2.integral(image)[1:, 1:].astype("int64")
        )

    def test_statistics(self):
        ours = self.clops(self.rgb, "statistics")
        extremes = map(self.cv2.minMaxLoc, self.cv2.split(self.rgb))
        rows = [(least, *at_least, most, *at_most) for least, most, at_least, at_most in extremes]
        self.assert_agree("extremes", [(ours[:, 2:], self.np.float32(rows))], EXACT)
        # A few roundings of f32, for values up to 255.
        moments = self.np.hstack(self.cv2.meanStdDev(self.rgb)).astype("float32")
        self.assert_agree("mean and deviation", [(ours[:, :2], moments)], 255 * 4 * 2**-24)

    def test_pyramids(self):
        for image in (self.rgb, self.grey[1:, 1:], self.grey.astype("uint16") * 257):
            self.assert_step("pyramid-down", image, self.cv2.pyrDown)
            self.assert_step("pyramid-up", image, self.cv2.pyrUp)

    def test_canny(self):
        for low, high in ((10, 30), (50, 150)):
            canny = partial(self.cv2.Canny, threshold1=low, threshold2=high)
            steps = f"canny --low {low} --high {high}"
            self.assert_step(steps, self.grey, canny)
            self.assert_step(f"{steps} --euclidean", self.grey, partial(canny, L2gradient=True))

    def test_harris(self):
        scores = self.cv2.cornerHarris(self.grey, 3, 3, 0.04)
        pair = self.clops(self.grey, "harris"), scores
        self.assert_agree("harris", [pair], 32 * 2**-24 * scores.max())
        for count in (20, 300):
            theirs = self.cv2.goodFeaturesToTrack(
                self.grey, count, 0.001, 0, useHarrisDetector=True
            )
            ours = self.clops(self.grey, f"corners --count {count} --quality 0.001")
            self.assertEqual(len(ours), count)
            self.assertCountEqual(ours[:, :2].tolist(), theirs.reshape(-1, 2).tolist())

    def track(self, before, after):
        """Where the example finds corners away from the edges, and where it follows them to."""
        self.np.save(self.folder / "a.npy", before)
        self.np.save(self.folder / "b.npy", after)
        words = [Path(os.environ["CLOPS_TRACK"]).resolve(), "a.npy", "b.npy", "c.npy"]
        words += ["--table", "t.npy", "--device", os.environ.get("CLOPS_TEST_DEVICE", "")]
        subprocess.run(words, cwd=self.folder, check=True)
        table = self.np.load(self.folder / "t.npy")
        table = table[(abs(table[:, :2] - 256) < 230).all(axis=1)]
        self.assertGreater(len(table), 100)
        self.assertTrue(table[:, 4].all())
        return table[:, :2].copy(), table[:, 2:4]

    def test_tracks(self):
        np, cv2 = self.np, self.cv2
        for name, motion in product(("camera", "gravel"), ((-14, 11), (9.3, -6.6))):
            before, shift = photo(name), np.float32(motion)
            after = cv2.warpAffine(
                before,
                np.c_[np.eye(2), shift],
                (512, 512),
                flags=cv2.INTER_LANCZOS4,
                borderMode=cv2.BORDER_REFLECT_101,
            )
            start, end = self.track(before, after)
            theirs, _, _ = cv2.calcOpticalFlowPyrLK(before, after, start, None)
            self.assert_agree(f"tracks in {name}, by {motion}", [(end, theirs)], 0.1)
            # Between pixels, the method itself is biased: OpenCV is up to 0.12 from the truth.
            if not (shift % 1).any():
                self.assert_agree("    and the truth", [(end, start + shift)], 0.1)


if __name__ == "__main__":
    unittest.main()
