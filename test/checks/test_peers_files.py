"""Checks that clops-image sees in a photograph's file what Pillow sees."""

import unittest

from peers import Comparison, need, photo

# Two decoders may round a JPEG's inverse DCT, its chroma and its colours a step apart each, and
# blue takes 1.8 times the chroma.
DECODERS = 4


class Files(Comparison):
    def setUp(self):
        super().setUp()
        self.pil = need("PIL.Image")
        self.cat = self.pil.fromarray(photo("chelsea"))

    def compare(self, name, image, seen_as, bound, **options):
        path = self.folder / name
        image.save(path, **options)
        with self.subTest(name), self.pil.open(path) as saved:
            theirs = need("PIL.ImageOps").exif_transpose(saved).convert(seen_as)
            self.assert_agree(name, [(self.clops(path), self.np.asarray(theirs))], bound)

    def test_png(self):
        self.compare("grey.PNG", self.cat.convert("L"), "L", 0)
        self.compare("alpha.png", self.cat.convert("RGBA"), "RGBA", 0)
        self.compare("palette.png", self.cat.convert("P"), "RGB", 0)
        self.compare("clear palette.png", self.cat.convert("P"), "RGBA", 0, transparency=0)
        deep = self.pil.fromarray(photo("camera").astype("uint16") * 251)
        self.compare("16 bits.png", deep, "I;16", 0)

    def test_jpeg(self):
        self.compare("grey.JPG", self.cat.convert("L"), "L", DECODERS)
        self.compare("progressive été.jpeg", self.cat, "RGB", DECODERS, progressive=True)
        self.compare("cmyk.jpg", self.cat.convert("CMYK"), "RGB", DECODERS)

    def test_orientations(self):
        exif = self.pil.Exif()
        for orientation in range(1, 9):
            exif[need("PIL.ExifTags").Base.Orientation] = orientation
            self.compare(f"orientation {orientation}.jpg", self.cat, "RGB", DECODERS, exif=exif)
            self.compare(f"orientation {orientation}.png", self.cat, "RGB", 0, exif=exif)


if __name__ == "__main__":
    unittest.main()
