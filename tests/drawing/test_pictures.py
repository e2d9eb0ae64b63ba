"""`render`, `draw_pygame`, and the view on dense screens and in other people's loops."""

import types

import numpy as np
import pytest
from builders import box, floored, python, weightless
from machine import SHAPES

import bodies as bd
from bodies.view import Camera, _opening, draw_pygame, render

pygame = pytest.importorskip("pygame")
BACKGROUND = (20, 23, 31)


def with_pygame(world, camera, **options):
    surface = pygame.Surface(tuple(map(int, camera.size)))
    surface.fill(BACKGROUND)
    draw_pygame(surface, world, camera, **options)
    return pygame.surfarray.array3d(surface).transpose(1, 0, 2)


@pytest.fixture(params=["render", "pygame"])
def picture(request):
    """A function that draws a world with y up, and gives rows of pixels from the top."""
    if request.param == "render":
        request.getfixturevalue("opengl")
        return lambda world, *view, **options: render(world, Camera(*view), **options)
    return lambda world, *view, **options: with_pygame(world, Camera(*view, y_down=True), **options)


@pytest.mark.sample(5)
@pytest.mark.parametrize("shape", [shape for shape in SHAPES if shape.area > 0.1], ids=repr)
def test_a_shape_covers_just_the_pixels_that_it_holds(picture, shape):
    world = weightless()
    world.add_body("dynamic", shape, translation=(0.3, -0.5), rotation=0.7)
    pixels = picture(world, (0, 0), 30, (203, 151))
    assert pixels.shape == (151, 203, 3) and pixels.dtype == np.uint8
    for row, column in np.argwhere(np.ones((30, 40))) * 5:
        gap = world.project_point(((column - 101) / 30, (75 - row) / 30)).distance * 30
        assert abs(gap) < 2 or (tuple(pixels[row, column]) != BACKGROUND) == (gap < 0)


def test_colours_sensors_edits_and_a_huge_floor_show(picture):
    world = bd.World()
    world.add_collider(bd.Cuboid(1e4, 1e3), translation=(0, -1e3))
    crate = box(world)
    zone = world.add_collider(bd.Cuboid(1, 0.2), translation=(1, 0.5), sensor=True)
    colors = {crate: (0, 255, 0), zone: (255, 0, 0)}
    pixels = picture(world, (0, 0), 40, (200, 100), colors=colors).astype(int)
    assert (
        np.abs(pixels[[30, 30, 80], [90, 110, 5]] - [(0, 158, 0), (40, 118, 0), (64, 69, 81)]).max()
        < 3
    )
    world.remove(crate)
    assert tuple(picture(world, (0, 0), 40, (200, 100))[30, 90]) == BACKGROUND


def test_without_a_camera_everything_shows_and_bad_arguments_are_refused():
    world, surface = weightless(), pygame.Surface((300, 200))
    box(world, 500, 500), box(world, 509, 509)
    draw_pygame(surface, world)
    lit = pygame.surfarray.array3d(surface).any(axis=2)
    assert lit[:150, 100:].any() and lit[150:, :100].any() and not lit[:150, :100].any()
    for arguments in ((None, world), (surface, 3), (surface, world, (0, 0))):
        with pytest.raises(TypeError, match="must be"):
            draw_pygame(*arguments)


def test_pygame_drawing_loads_no_opengl_and_the_view_no_pygame():
    code = """
    import sys, bodies.view
    assert "pygame" not in sys.modules
    import pygame
    bodies.view.draw_pygame(pygame.Surface((9, 9)), floored())
    assert "pyglet.gl" not in sys.modules
    """
    python(code)


@pytest.mark.parametrize("rise", [0, 0.1, 0.7, 3])
@pytest.mark.parametrize("kind", ["line", "thin box"])
def test_pygame_leaves_no_gap_in_a_thin_slope(kind, rise):
    pygame = pytest.importorskip("pygame")
    world, screen = bd.World(), pygame.Surface((500, 200))
    if kind == "line":
        world.add_collider(bd.Polyline([(-4, -rise / 2), (4, rise / 2)]))
    else:
        world.add_collider(bd.Polygon([(-4, -rise / 2), (4, rise / 2), (4, rise / 2 + 0.01)]))
    bd.view.draw_pygame(screen, world, bd.view.Camera(center=(0, 0), zoom=50))
    assert pygame.surfarray.array3d(screen)[52:448].any(axis=(1, 2)).all()


def test_a_view_shows_a_world_whose_y_runs_down(opengl):
    for y_down in (False, True):
        view = bd.view.View(floored(), size=(300, 300), visible=False, y_down=y_down)
        heights = view.camera.world_to_screen([(0, 0), (0, 1)])[:, 1]
        view.close()
        assert (heights[0] > heights[1]) == y_down


DENSE = """
import ctypes, pyglet, zlib, numpy as np
from bodies.view import Camera, View, render
x11 = ctypes.CDLL("libX11.so.6")
x11.XOpenDisplay.restype = ctypes.c_void_p
server, setting = ctypes.c_void_p(x11.XOpenDisplay(None)), b"Xft.dpi: {dpi}"
x11.XChangeProperty(server, x11.XDefaultRootWindow(server), 23, 31, 8, 0, setting, len(setting))
x11.XCloseDisplay(server)
pyglet.options.dpi_scaling = {mode!r}
View(floored(), size=(400, 300), visible=False).screenshot({path!r})
print(zlib.crc32(render(floored(), Camera(size=(50, 40)))))
print(*View(floored(), size=(400, 300)).window.get_framebuffer_size())
"""


@pytest.mark.sample(0)
def test_a_dense_screen_scales_a_window_once_and_a_hidden_picture_not_at_all(x_display, tmp_path):
    results = []
    for dpi, mode in ((96, "platform"), (192, "platform"), (192, "scaled"), (192, "stretch")):
        path = tmp_path / f"{dpi}{mode}.png"
        code = DENSE.format(dpi=dpi, mode=mode, path=str(path))
        checksum, *size = python(code, DISPLAY=x_display).split()
        results.append((checksum, path.read_bytes()))
        assert size == [str(side * dpi // 96) for side in (400, 300)]
    assert len(set(results)) == 1


def test_a_retina_window_is_left_at_its_size():
    """On macOS the framebuffer has twice the size asked for, and `set_size` takes points."""
    sizes, screen = [], types.SimpleNamespace(width=9000, height=9000)
    for framebuffer in ((800, 600), (400, 300)):
        window = types.SimpleNamespace(scale=2, screen=screen, set_size=lambda *s: sizes.append(s))
        window.get_framebuffer_size = lambda framebuffer=framebuffer: framebuffer
        _opening.enlarge(window, (400, 300))
    assert sizes == [(800, 600)]


@pytest.mark.sample(0)
def test_drawing_leaves_opengl_as_it_was_and_works_in_a_second_window(opengl):
    code = """
    import pyglet
    from bodies.view import Camera, Renderer, View, render
    windows = [View(bd.World(), size=(64, 64), visible=False).window for _ in range(2)]
    from pyglet import gl

    def state():
        names = "BLEND BLEND_SRC_RGB BLEND_DST_ALPHA BLEND_EQUATION_RGB DEPTH_TEST CURRENT_PROGRAM "
        names += "VERTEX_ARRAY_BINDING ARRAY_BUFFER_BINDING DRAW_FRAMEBUFFER_BINDING VIEWPORT"
        values = [(gl.GLint * 4)() for _ in names.split()]
        for name, value in zip(names.split(), values):
            gl.glGetIntegerv(getattr(gl, "GL_" + name), value)
        return list(map(list, values)), gl.current_context

    renderer = Renderer(floored(), Camera(center=(0, -1), zoom=99))
    for window in windows * 2:
        window.switch_to()
        gl.glBlendFunc(gl.GL_ONE, gl.GL_ONE), gl.glBlendEquation(gl.GL_MAX)
        gl.glEnable(gl.GL_DEPTH_TEST)
        (shader := pyglet.shapes.get_default_shader()).use()
        own = pyglet.graphics.vertexarray.VertexArray()
        own.bind()
        window.clear()
        before = state()
        renderer.draw()
        render(floored())
        assert state() == before
        gl.glReadPixels(32, 32, 1, 1, gl.GL_RGBA, gl.GL_UNSIGNED_BYTE, pixel := (gl.GLubyte * 4)())
        assert pixel[:3] == [64, 69, 81], pixel[:]
    assert len(pyglet.app.windows) == 2
    """
    python(code)


@pytest.mark.sample(0)
def test_short_runs_leave_no_timer_behind(opengl):
    code = """
    import pyglet
    from bodies.view import View
    view, frames = View(floored(), size=(64, 64), visible=False), []
    view.window.push_handlers(on_draw=lambda: frames.append(1))
    for _ in range(3):
        view.run(steps=2)
    frames.clear()
    for _ in range(9):
        pyglet.clock.get_default().sleep(10_000), pyglet.clock.tick()
    assert not frames and pyglet.clock.get_sleep_time(True) is None
    """
    python(code)


@pytest.mark.sample(0)
@pytest.mark.parametrize("source", ["before_step", "ctrl_c"])
def test_in_a_loop_like_that_of_macos_an_exception_is_raised_and_signals_come_back(opengl, source):
    code = f"""
    import ctypes, signal, pyglet
    from bodies.view import View
    signal.signal(signal.SIGINT, signal.default_int_handler)  # a background job ignores it
    view = View(floored(), size=(64, 64), visible=False)

    def frame():
        if {source == "ctrl_c"}:
            raise KeyboardInterrupt
        pyglet.clock.tick()

    def run(interval):
        signal.signal(signal.SIGINT, lambda *_: None)
        pyglet.app.event_loop.has_exit = False
        while not pyglet.app.event_loop.has_exit:
            ctypes.CFUNCTYPE(None)(frame)()

    pyglet.app.run = run
    try:
        view.run(lambda world: 1 / 0)
    except BaseException as error:
        print(type(error).__name__, signal.getsignal(signal.SIGINT) is signal.default_int_handler)
    """
    wanted = "KeyboardInterrupt" if source == "ctrl_c" else "ZeroDivisionError"
    assert python(code).split() == [wanted, "True"]


@pytest.mark.parametrize("platform, word", [("win32", "opengl32.dll"), ("linux", "apt install")])
def test_the_advice_without_opengl_suits_the_system(platform, word, monkeypatch):
    fake = types.SimpleNamespace(options=types.SimpleNamespace(headless=True))
    monkeypatch.setattr(_opening, "pyglet", fake)
    monkeypatch.setattr(_opening, "sys", types.SimpleNamespace(platform=platform))
    with pytest.raises(RuntimeError, match=word) as caught:
        _opening.open_window((9, 9), visible=False)
    assert ("apt" in str(caught.value)) == (platform == "linux")
