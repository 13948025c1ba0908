"""Small .npy, PNG and JPEG files, written and read without the code under test."""

import ast
import struct
import zlib
from typing import NamedTuple

CODES = {"u1": "B", "u2": "H", "i2": "h", "f4": "f", "f8": "d", "i4": "i", "i8": "q"}
PNG_CHANNELS = {0: 1, 2: 3, 4: 2, 6: 4}


class Array(NamedTuple):
    dtype: str
    shape: tuple[int, ...]
    values: list[float]


def npy(
    dtype: str,
    shape: tuple[int, ...],
    values: list[float],
    order: str = "<",
    fortran: bool = False,
    version: int = 1,
) -> bytes:
    header = f"{dict(descr=order + dtype, fortran_order=fortran, shape=shape)}\n".encode()
    length = struct.pack("<H" if version == 1 else "<I", len(header))
    elements = struct.pack(f"{order}{len(values)}{CODES[dtype]}", *values)
    return b"\x93NUMPY" + bytes([version, 0]) + length + header + elements


def read_npy(file: bytes) -> Array:
    start = 10 + int.from_bytes(file[8:10], "little")
    assert file.startswith(b"\x93NUMPY\1\0") and start % 64 == 0
    header = ast.literal_eval(file[10:start].decode())
    assert not header["fortran_order"]
    dtype = header["descr"][1:]
    values = [value for (value,) in struct.iter_unpack("<" + CODES[dtype], file[start:])]
    return Array(dtype, header["shape"], values)


def chunk(name: bytes, data: bytes) -> bytes:
    return struct.pack(">I", len(data)) + name + data + struct.pack(">I", zlib.crc32(name + data))


def png(width: int, rows: list[bytes], colour: int, depth: int = 8, extra: bytes = b"") -> bytes:
    header = struct.pack(">2I5B", width, len(rows), depth, colour, 0, 0, 0)
    data = zlib.compress(b"".join(b"\0" + row for row in rows))
    chunks = chunk(b"IHDR", header) + extra + chunk(b"IDAT", data) + chunk(b"IEND", b"")
    return b"\x89PNG\r\n\x1a\n" + chunks


def png_header(file: bytes) -> tuple[int, int, int, int]:
    """Width, height, channels and bits, from a header whose checksum is right."""
    assert file[8:33] == chunk(b"IHDR", file[16:29])
    width, height, depth, colour = struct.unpack(">2I2B", file[16:26])
    return width, height, PNG_CHANNELS[colour], depth


def exif(orientation: int, order: str) -> bytes:
    """EXIF data, in either byte order, that hold only an orientation."""
    tiff = struct.pack(f"{order}HIHHHIHHI", 42, 8, 1, 0x112, 3, 1, orientation, 0, 0)
    return (b"II" if order == "<" else b"MM") + tiff


def segment(marker: int, data: bytes) -> bytes:
    return struct.pack(">BBH", 0xFF, marker, len(data) + 2) + data


def oriented(jpeg: bytes, orientation: int, order: str, before: bytes = b"") -> bytes:
    return jpeg[:2] + before + segment(0xE1, b"Exif\0\0" + exif(orientation, order)) + jpeg[2:]


def progressive_jpeg(grey: int) -> bytes:
    """A flat block of 8x8, from 192 to 255. One scan gives its high bits, and another the last."""
    high, low = divmod(grey - 128, 2)
    steps = segment(0xDB, bytes([0] + [8] * 64))
    frame = segment(0xC2, struct.pack(">BHH4B", 8, 8, 8, 1, 1, 0x11, 0))
    # The only code is the bit 0, which announces a value of 6 bits. Ones fill a scan's last byte.
    codes = segment(0xC4, bytes([0, 1, *[0] * 15, 6]))
    first = segment(0xDA, bytes([1, 1, 0, 0, 0, 0x01])) + bytes([high << 1 | 1])
    second = segment(0xDA, bytes([1, 1, 0, 0, 0, 0x10])) + (b"\xff\0" if low else b"\x7f")
    return b"\xff\xd8" + steps + frame + codes + first + second + b"\xff\xd9"
