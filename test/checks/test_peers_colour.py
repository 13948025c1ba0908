"""Compares colour conversions with OpenCV's, on photographs. Its YUV is BT.601, limited range."""

import math
import unittest
from functools import partial

from peers import EXACT, ONE_ROUNDING, Comparison, need, photo, photos

# OpenCV decodes any Y under 16 as 16, and a step of Y is 255 / 219 of a colour.
CLAMPED_LUMA = math.ceil(16 * 255 / 219)


class Colour(Comparison):
    def setUp(self):
        super().setUp()
        self.cv2 = need("cv2")
        self.rgb = photos()

    def opencv(self, code):
        return partial(self.cv2.cvtColor, code=getattr(self.cv2, "COLOR_" + code))

    def test_pixel_formats(self):
        translucent = self.np.dstack([self.rgb, self.rgb[::-1, :, 0]])
        for options, image, code, bound in (
            ("--to grey", self.rgb, "RGB2GRAY", ONE_ROUNDING),
            ("--from bgra --to grey", translucent, "BGRA2GRAY", ONE_ROUNDING),
            ("--to rgb", photo("camera"), "GRAY2RGB", EXACT),
            ("--to bgr", self.rgb, "RGB2BGR", EXACT),
            ("--to bgra", self.rgb, "RGB2BGRA", EXACT),
            ("--from bgra --to rgba", translucent, "BGRA2RGBA", EXACT),
        ):
            self.assert_step(f"colour {options}", image, self.opencv(code), bound)

    def test_packed_yuv(self):
        for name in ("YUYV", "UYVY"):
            encode, decode = self.opencv(f"RGB2YUV_{name}"), self.opencv(f"YUV2RGB_{name}")
            frame = encode(self.rgb)
            self.assert_step(f"to-yuv --format {name.lower()}", self.rgb, encode, ONE_ROUNDING)
            self.assert_step(f"from-yuv --format {name.lower()}", frame, decode, ONE_ROUNDING)

    def interleaved(self, i420, name):
        """An I420 frame in the order of any 4:2:0 format. OpenCV encodes no NV12 or NV21."""
        luma, chroma = self.np.split(i420, [len(i420) // 3 * 2])
        planes = chroma.reshape(2, -1)
        ordered = {"I420": planes, "NV12": planes.T, "NV21": planes[::-1].T}[name]
        return self.np.vstack([luma, ordered.reshape(chroma.shape)])

    def test_planar_yuv(self):
        encode = self.opencv("RGB2YUV_I420")

        def blocks(small):
            return small.repeat(2, axis=0).repeat(2, axis=1)

        def with_mean_chroma(rgb, name):
            """OpenCV takes a block's chroma from its top left pixel, and clops from its mean."""
            frame, rows = encode(rgb), len(rgb)
            self.assertTrue((frame[rows:] == encode(blocks(rgb[::2, ::2]))[rows:]).all())
            means = self.cv2.resize(rgb, None, fx=0.5, fy=0.5, interpolation=self.cv2.INTER_AREA)
            frame[rows:] = encode(blocks(means))[rows:]
            return self.interleaved(frame, name)

        for name in ("I420", "NV12", "NV21"):
            options = f"--format {name.lower()}"
            frame = self.interleaved(encode(self.rgb), name)
            self.assert_step(
                f"to-yuv {options}", self.rgb, partial(with_mean_chroma, name=name), ONE_ROUNDING
            )
            self.assert_step(
                f"from-yuv {options}", frame, self.opencv(f"YUV2RGB_{name}"), ONE_ROUNDING
            )

    def test_luma_under_16(self):
        steps = "from-yuv --format i420"
        frame = self.opencv("RGB2YUV_I420")(self.rgb)
        luma = frame[: len(self.rgb)]
        luma[:] = self.opencv("RGB2GRAY")(self.rgb)
        self.assertLess(luma.min(), 16)
        theirs = self.opencv("YUV2RGB_I420")(frame)
        self.assert_agree("Y from 0", [(self.clops(frame, steps), theirs)], CLAMPED_LUMA)
        luma[luma < 16] = 16
        self.assert_agree(
            "Y from 0, raised to 16", [(self.clops(frame, steps), theirs)], ONE_ROUNDING
        )


if __name__ == "__main__":
    unittest.main()
