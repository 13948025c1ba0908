"""Small .npy and PNG files, written and read without the code under test."""

import ast
import struct
import zlib
from typing import NamedTuple

CODES = {"u1": "B", "u2": "H", "i2": "h", "f4": "f", "f8": "d", "i4": "i"}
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


def oriented(jpeg: bytes, orientation: int, order: str) -> bytes:
    """The JPEG with an EXIF segment, in either byte order, that holds only an orientation."""
    tiff = struct.pack(f"{order}HIHHHIHHI", 42, 8, 1, 0x112, 3, 1, orientation, 0, 0)
    segment = b"Exif\0\0" + (b"II" if order == "<" else b"MM") + tiff
    return jpeg[:2] + b"\xff\xe1" + struct.pack(">H", len(segment) + 2) + segment + jpeg[2:]
