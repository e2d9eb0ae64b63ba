"""Save a picture. Pyglet's own writer is pure Python, and slow."""

import os
import struct
import zlib
from pathlib import Path

import numpy as np
from numpy.typing import NDArray


def save(path: str | os.PathLike[str], pixels: NDArray[np.uint8]) -> None:
    height, width, _ = pixels.shape
    lines = np.pad(pixels.reshape(height, -1), ((0, 0), (1, 0)))  # 0: no filter
    chunks = (
        b"IHDR" + struct.pack(">2I5B", width, height, 8, 2, 0, 0, 0),
        b"IDAT" + zlib.compress(lines.tobytes(), 9),
        b"IEND",
    )
    body = (struct.pack(">I", len(c) - 4) + c + struct.pack(">I", zlib.crc32(c)) for c in chunks)
    Path(path).write_bytes(b"\x89PNG\r\n\x1a\n" + b"".join(body))
