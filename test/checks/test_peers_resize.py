"""Compares each preset of resize with its library, on photographs whose values are 0 to 255."""

import unittest

from peers import EXACT, FLOAT_SUMS, ONE_ROUNDING, Comparison, need, photo

# Enlarging; shrinking by an odd ratio, a whole one and a large one; and each axis its own way.
CASES = [
    ("astronaut", (777, 1000)),
    ("coffee", (224, 171)),
    ("coffee", (300, 100)),
    ("astronaut", (37, 23)),
    ("chelsea", (620, 130)),
    ("chelsea", (246, 410)),
]

# A rounding can tip in the first of two passes, whose errors the second weighs by under 2 in all.
TWO_ROUNDINGS = 2
# A position under 1024 in f32 is up to 2^-14 pixel off on each axis, on a slope of up to 255.
FLOAT_POSITIONS = 255 * 2 * 2**-14


class Resize(Comparison):
    def compare(self, library, resize, rows):
        """A row is the options, the library's own word for them, and the bounds of u8 and f32."""
        for options, theirs, *bounds in rows:
            for dtype, bound in zip(("uint8", "float32"), bounds, strict=True):
                if bound is None:
                    continue
                pairs = []
                for name, (width, height) in CASES:
                    image = photo(name).astype(dtype)
                    steps = f"resize --size {width}x{height} --like {library} --mode {options}"
                    pairs.append((self.clops(image, steps), resize(image, (width, height), theirs)))
                with self.subTest(options=options, dtype=dtype):
                    self.assert_agree(f"{library} {options}, {dtype}", pairs, bound)

    def test_opencv(self):
        cv2 = need("cv2")
        self.compare(
            "opencv",
            lambda image, size, flag: cv2.resize(image, size, interpolation=flag),
            [
                ("nearest", cv2.INTER_NEAREST, EXACT, EXACT),
                ("bilinear", cv2.INTER_LINEAR, ONE_ROUNDING, FLOAT_POSITIONS),
                ("bicubic", cv2.INTER_CUBIC, ONE_ROUNDING, FLOAT_POSITIONS),
                ("lanczos", cv2.INTER_LANCZOS4, ONE_ROUNDING, FLOAT_POSITIONS),
                ("area", cv2.INTER_AREA, ONE_ROUNDING, FLOAT_SUMS),
            ],
        )

    def test_letterbox(self):
        cv2 = need("cv2")
        pairs = []
        for name, (width, height) in (("chelsea", (640, 640)), ("chelsea", (416, 171))):
            image = photo(name)
            scale = min(width / image.shape[1], height / image.shape[0])
            inner = [int(side * scale + 0.5) for side in image.shape[1::-1]]
            x, y = width - inner[0], height - inner[1]
            margins = y // 2, y - y // 2, x // 2, x - x // 2
            theirs = cv2.copyMakeBorder(
                cv2.resize(image, inner), *margins, cv2.BORDER_CONSTANT, value=[114] * 3
            )
            pairs.append(
                (self.clops(image, f"letterbox --size {width}x{height} --value 114"), theirs)
            )
        self.assert_agree("opencv letterbox", pairs, ONE_ROUNDING)

    def test_pillow(self):
        pil = need("PIL.Image")

        def resize(image, size, method):
            # Pillow's floats have one channel.
            planes = [pil.fromarray(image[..., c]).resize(size, method) for c in range(3)]
            return self.np.dstack(planes)

        self.compare(
            "pillow",
            resize,
            [
                ("nearest", pil.NEAREST, EXACT, EXACT),
                ("bilinear", pil.BILINEAR, TWO_ROUNDINGS, FLOAT_SUMS),
                ("bicubic", pil.BICUBIC, TWO_ROUNDINGS, FLOAT_SUMS),
                ("lanczos", pil.LANCZOS, TWO_ROUNDINGS, FLOAT_SUMS),
                ("area", pil.BOX, TWO_ROUNDINGS, FLOAT_SUMS),
            ],
        )

    def test_pytorch(self):
        torch = need("torch")

        def resize(image, size, arguments):
            batch = torch.from_numpy(image)[None].permute(0, 3, 1, 2)
            result = torch.nn.functional.interpolate(batch, size[::-1], **arguments)
            return result[0].permute(1, 2, 0).numpy()

        def row(mode, flag=None):
            options = f"{mode} --{flag.replace('_', '-')}" if flag else mode
            arguments = {"mode": mode} | ({flag: True} if flag else {})
            return options, arguments, TWO_ROUNDINGS, FLOAT_POSITIONS

        flags = (None, "align_corners", "antialias")
        self.compare(
            "pytorch",
            resize,
            [
                ("nearest", {"mode": "nearest"}, EXACT, EXACT),
                *(row(mode, flag) for mode in ("bilinear", "bicubic") for flag in flags),
                row("lanczos", "antialias"),
                ("area", {"mode": "area"}, None, FLOAT_SUMS),  # PyTorch has none for bytes
            ],
        )


if __name__ == "__main__":
    unittest.main()
