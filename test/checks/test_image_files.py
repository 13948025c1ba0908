"""The files that clops-image reads and writes."""

import unittest

from image_case import ROW, Case
from image_files import (
    Array,
    chunk,
    exif,
    npy,
    oriented,
    png,
    png_header,
    progressive_jpeg,
    read_npy,
    segment,
)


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

    def test_exif_after_other_segments_of_a_jpeg(self):
        file = self.convert(ROW, out="out.jpg")
        thumbnail = segment(0xE2, oriented(file, 6, "<"))
        for before in (
            segment(0xFE, b"a comment"),
            segment(0xE1, b"http://ns.adobe.com/xap/1.0/\0") + segment(0xEC, b"Ducky"),
            segment(0xDD, b"\0\0") + b"\xff\xff",
        ):
            with self.subTest(before):
                self.assertEqual(self.array(oriented(file, 6, ">", before)).shape, (3, 1, 3))
        self.assertEqual(self.array(file[:2] + thumbnail + file[2:]).shape, (1, 3, 3))

    def test_exif_in_a_png(self):
        plain = png(2, [b"\1\2"], 0)
        turn = chunk(b"eXIf", exif(8, ">"))
        for place, at in {"before the pixels": 33, "after them": -12}.items():
            with self.subTest(place):
                self.assertEqual(self.array(plain[:at] + turn + plain[at:]), ("u1", (2, 1), [2, 1]))

    def test_progressive_jpeg(self):
        array = self.array(progressive_jpeg(201))
        self.assertEqual(array, ("u1", (8, 8), [201] * 64))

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


if __name__ == "__main__":
    unittest.main()
