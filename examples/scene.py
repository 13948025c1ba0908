"""Draws a sun over hills and a chequered floor, and saves it as a .npy file of RGB bytes."""

import math
import sys
from pathlib import Path

WIDTH, HEIGHT, HORIZON = 1280, 720, 430

Colour = tuple[int, ...]


def blend(a: Colour, b: Colour, share: float) -> Colour:
    return tuple(round(p + (q - p) * share) for p, q in zip(a, b, strict=True))


def sky_row(y: int) -> list[Colour]:
    sky = blend((30, 60, 140), (230, 160, 110), y / HORIZON)

    def colour(x: int) -> Colour:
        if y > 370 + 30 * math.sin(x / 90) + 20 * math.sin(x / 37):
            return (45, 70, 65)
        return (230, 215, 130) if math.hypot(x - 880, y - 240) < 90 else sky

    return [colour(x) for x in range(WIDTH)]


def floor_row(y: int) -> list[Colour]:
    depth = 900 / (y - HORIZON + 40)
    haze = depth / 25
    tiles = [blend(tile, (150, 130, 120), haze) for tile in ((170, 40, 40), (225, 220, 205))]
    return [
        tiles[(math.floor((x - WIDTH / 2) * depth / 500) + int(depth)) % 2] for x in range(WIDTH)
    ]


def main() -> None:
    rows = (sky_row(y) if y < HORIZON else floor_row(y) for y in range(HEIGHT))
    pixels = bytes(value for row in rows for colour in row for value in colour)
    fields = {"descr": "|u1", "fortran_order": False, "shape": (HEIGHT, WIDTH, 3)}
    header = f"{fields!s:117}\n".encode()
    start = b"\x93NUMPY\1\0" + len(header).to_bytes(2, "little")
    Path(sys.argv[1]).write_bytes(start + header + pixels)


if __name__ == "__main__":
    main()
