"""The OpenGL end of drawing: rounded boxes, triangles and text, all in window pixels.

A ball, a capsule, a box and a line are all one rounded box. They go out in a single draw call,
and the shader smooths their edges from their distance field.
"""

import ctypes
from typing import Any, NamedTuple, Protocol

import numpy as np
import pyglet
from numpy.typing import NDArray

from .._base.checks import Floats, Vectors, xy

FLAT, OUTLINED, SPOKED = 0, 1, 2  # styles of a box
FILL = 0.62  # the brightness of an outlined shape's inside

_WINDOW = "#version 330 core\nuniform WindowBlock { mat4 projection; mat4 view; } window;\n"
_BOX_VERTEX = """
layout(location = 0) in vec4 pose;   // centre, and the direction of the box's x axis
layout(location = 1) in vec4 form;   // half extents, radius, style
layout(location = 2) in vec4 color;
out vec2 spot;
flat out vec4 shape;
flat out vec4 paint;
void main() {
    spot = (vec2(gl_VertexID & 1, gl_VertexID >> 1 & 1) * 2.0 - 1.0) * (form.xy + form.z + 1.0);
    vec2 place = pose.xy + spot.x * pose.zw + spot.y * vec2(-pose.w, pose.z);
    gl_Position = window.projection * window.view * vec4(place, 0.0, 1.0);
    shape = form;
    paint = color;
}"""
_BOX_FRAGMENT = f"""#version 330 core
in vec2 spot;
flat in vec4 shape;
flat in vec4 paint;
uniform float rim;
out vec4 pixel;
void main() {{
    vec2 beyond = abs(spot) - shape.xy;
    float gap = length(max(beyond, 0.0)) + min(max(beyond.x, beyond.y), 0.0) - shape.z;
    float blur = length(dFdx(spot));
    float line = shape.w < 0.5 ? 1.0 : clamp((gap + rim) / blur + 0.5, 0.0, 1.0);
    if (shape.w > 1.5 && spot.x > 0.0)
        line = max(line, clamp((rim / 2.0 - abs(spot.y)) / blur + 0.5, 0.0, 1.0));
    float cover = clamp(0.5 - gap / blur, 0.0, 1.0);
    float alpha = mix(paint.a, min(3.0 * paint.a, 1.0), shape.w < 0.5 ? 0.0 : line);
    pixel = vec4(paint.rgb * mix({FILL}, 1.0, line), alpha * cover);
}}"""
_TRIANGLE_VERTEX = """
layout(location = 0) in vec2 place;
layout(location = 1) in vec4 color;
flat out vec4 paint;
void main() {
    gl_Position = window.projection * window.view * vec4(place, 0.0, 1.0);
    paint = color;
}"""
_TRIANGLE_FRAGMENT = """#version 330 core
flat in vec4 paint;
out vec4 pixel;
void main() { pixel = paint; }"""


def boxes(
    centers: Vectors, axes: Any, halves: Any, radii: Any, styles: Any, colors: Any
) -> NDArray[np.float32]:
    """Rows for `Painter.boxes`. Each argument after the first is one value or one for each."""
    rows = np.empty((len(centers), 12), np.float32)
    vectors = rows.view(np.complex64)
    vectors[:, 0], vectors[:, 1], vectors[:, 2] = centers, axes, halves
    rows[:, 6], rows[:, 7], rows[:, 8:] = radii, styles, colors
    return rows


def lines(starts: Vectors, ends: Vectors, width: float, colors: Any) -> NDArray[np.float32]:
    halves = (ends - starts) / 2
    axes = np.exp(1j * np.angle(halves))
    return boxes(starts + halves, axes, np.abs(halves), width / 2, FLAT, colors)


class Text(NamedTuple):
    """One label, and its place on the screen."""

    text: str
    x: int
    y: int
    size: float
    color: tuple[int, ...]
    anchor: str
    bold: bool


def _upload(target: int, values: NDArray[Any]) -> None:
    data = ctypes.c_void_p(values.ctypes.data)
    pyglet.gl.glBufferData(target, values.nbytes, data, pyglet.gl.GL_STREAM_DRAW)


class _Program:
    """A shader program, with the buffer that feeds it."""

    def __init__(self, vertex: str, fragment: str, sizes: list[int], quads: bool) -> None:
        gl, shader = pyglet.gl, pyglet.graphics.shader
        self.program = shader.ShaderProgram(
            shader.Shader(_WINDOW + vertex, "vertex"), shader.Shader(fragment, "fragment")
        )
        self._array = pyglet.graphics.vertexarray.VertexArray()
        self._buffer = pyglet.graphics.vertexbuffer.BufferObject(4)
        self._array.bind()
        self._buffer.bind()
        for location, size in enumerate(sizes):
            offset = ctypes.c_void_p(4 * sum(sizes[:location]))
            gl.glEnableVertexAttribArray(location)
            gl.glVertexAttribPointer(location, size, gl.GL_FLOAT, 0, 4 * sum(sizes), offset)
        self._array.unbind()
        self._quads, self._indexed = quads, 0
        self._indices = pyglet.graphics.vertexbuffer.BufferObject(4)

    def draw(self, rows: NDArray[np.float32]) -> None:
        gl = pyglet.gl
        gl.glEnable(gl.GL_BLEND)  # text turns it off
        over = gl.GL_ONE_MINUS_SRC_ALPHA
        gl.glBlendFuncSeparate(gl.GL_SRC_ALPHA, over, gl.GL_ONE, over)
        self.program.use()
        self._array.bind()
        self._buffer.bind()
        # A copy for each corner, because software drivers are twice as slow at instancing.
        _upload(gl.GL_ARRAY_BUFFER, rows.repeat(4, axis=0) if self._quads else rows)
        if self._quads:
            if len(rows) > self._indexed:
                self._indexed = 2 * len(rows)
                self._indices.bind_to_index_buffer()
                corners = 4 * np.arange(self._indexed)[:, None] + (0, 1, 2, 2, 1, 3)
                _upload(gl.GL_ELEMENT_ARRAY_BUFFER, corners.astype(np.uint32))
            gl.glDrawElements(gl.GL_TRIANGLES, 6 * len(rows), gl.GL_UNSIGNED_INT, ctypes.c_void_p())
        else:
            gl.glDrawArrays(gl.GL_TRIANGLES, 0, len(rows))


class Canvas(Protocol):
    """What shapes can be drawn on."""

    def boxes(self, rows: NDArray[np.float32], rim: float) -> None: ...
    def triangles(self, corners: Vectors, colors: Floats) -> None: ...


class Painter:
    """The canvas of one window. Use it within `_gl.blending`."""

    def __init__(self) -> None:
        self._boxes = _Program(_BOX_VERTEX, _BOX_FRAGMENT, [4, 4, 4], quads=True)
        self._triangles = _Program(_TRIANGLE_VERTEX, _TRIANGLE_FRAGMENT, [2, 4], quads=False)
        self._labels: dict[Text, Any] = {}

    def boxes(self, rows: NDArray[np.float32], rim: float) -> None:
        if len(rows):
            self._boxes.program["rim"] = rim
            self._boxes.draw(rows)

    def triangles(self, corners: Vectors, colors: Floats) -> None:
        if len(corners):
            self._triangles.draw(np.hstack([xy(corners), colors], dtype=np.float32))

    def text(self, item: Text) -> None:
        """Laying text out is slow, so labels are kept, and one that only moves is reused."""
        key = item._replace(x=0, y=0)
        label = self._labels.pop(key, None) or pyglet.text.Label(
            item.text,
            font_name=["DejaVu Sans", "Segoe UI", "Helvetica Neue", "Arial"],
            font_size=item.size,
            weight="bold" if item.bold else "normal",
            color=item.color,  # type: ignore[arg-type]
            anchor_x=item.anchor,  # type: ignore[arg-type]
            anchor_y="center",
        )
        self._labels[key] = label
        if len(self._labels) > 300:
            self._labels.pop(next(iter(self._labels))).delete()
        if (label.x, label.y) != (item.x, item.y):
            label.position = (item.x, item.y, 0)
        label.draw()


def painter_of(window: Any) -> Painter:
    """The window must be current. It keeps its painter, since windows share no vertex arrays."""
    if "_bodies_painter" not in vars(window):
        window._bodies_painter = Painter()
    painter: Painter = window._bodies_painter
    return painter
