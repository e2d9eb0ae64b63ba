"""`to_svg` draws what `render` does, as text."""

import io
import re
from xml.etree import ElementTree

import pytest
from builders import box, close, floored, python
from busy import busy_world

import bodies as bd
from bodies.view import Camera, render, to_svg


def test_a_box_lands_where_the_camera_says_and_what_is_out_of_sight_is_left_out():
    world = bd.World()
    crate, _ = box(world, 1, 2, rotation=0.5), box(world, 900, 0)
    picture = to_svg(world, Camera((0, 0), 40, (400, 300)), colors={crate: (255, 0, 0)})
    (shape,) = ElementTree.fromstring(picture)[1]
    numbers = map(float, re.findall(r"[\d.]+", shape.get("transform")))
    assert list(numbers) == close([240, 230, 28.65], 0.01) and shape.get("stroke") == "#ff0000"
    assert float(shape[0].get("width")) + float(shape.get("stroke-width")) == 40


def test_it_is_a_text_that_a_notebook_shows_and_holds_none_of_the_users():
    picture = to_svg(floored({"user_data": "<script>"}))
    assert isinstance(picture, str) and picture._repr_svg_() == picture and "script" not in picture
    assert ElementTree.fromstring(to_svg(bd.World())).get("width") == "720"
    with pytest.raises(TypeError, match="camera"):
        to_svg(bd.World(), (0, 0))


def test_it_loads_no_opengl():
    code = (
        "import sys, bodies.view; bodies.view.to_svg(floored()); print('pyglet.gl' in sys.modules)"
    )
    assert python(code, DISPLAY="") == "False\n"


@pytest.mark.parametrize("y_down", [False, True])
def test_it_looks_like_the_rendered_picture(opengl, y_down):
    pygame = pytest.importorskip("pygame")
    world, camera = busy_world(), Camera((0, 5), 20, (800, 400), y_down)
    surface = pygame.image.load(io.BytesIO(to_svg(world, camera).encode()), "world.svg")
    pixels = pygame.surfarray.array3d(surface).swapaxes(0, 1).astype(int)
    assert (abs(pixels - render(world, camera)).max(axis=2) > 60).mean() < 0.002
