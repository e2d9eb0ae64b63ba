"""Save what was drawn. Pyglet's own writer is pure Python, and keeps the window's alpha."""

import ctypes
import os
import struct
import zlib
from pathlib import Path

import numpy as np
import pyglet


def save_framebuffer(path: str | os.PathLike[str], width: int, height: int) -> None:
    gl, pixels = pyglet.gl, np.empty((height, width, 4), np.uint8)
    into = ctypes.c_void_p(pixels.ctypes.data)
    gl.glReadPixels(0, 0, width, height, gl.GL_RGBA, gl.GL_UNSIGNED_BYTE, into)
    lines = np.pad(pixels[::-1, :, :3].reshape(height, -1), ((0, 0), (1, 0)))  # 0: no filter
    chunks = (
        b"IHDR" + struct.pack(">2I5B", width, height, 8, 2, 0, 0, 0),
        b"IDAT" + zlib.compress(lines.tobytes(), 9),
        b"IEND",
    )
    body = (struct.pack(">I", len(c) - 4) + c + struct.pack(">I", zlib.crc32(c)) for c in chunks)
    Path(path).write_bytes(b"\x89PNG\r\n\x1a\n" + b"".join(body))
