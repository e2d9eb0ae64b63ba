"""The camera, and what the renderer puts on the screen."""

import itertools

import numpy as np
import pytest
from builders import BOX, box, close, floored, play, python
from PIL import Image

import bodies as bd
from bodies.view import COLORS, Camera, Scene, View

BACKGROUND = (20, 23, 31)


@pytest.mark.parametrize(("y_down", "y"), [(False, 320), (True, 280)])
def test_the_camera_maps_both_ways_with_y_up_or_down(y_down, y):
    camera = Camera((1, 1), 10, (800, 600), y_down)
    assert camera.world_to_screen((2, 3)) == (410, y)
    points = np.random.default_rng(0).normal(size=(5, 2))
    assert camera.screen_to_world(camera.world_to_screen(points)) == close(points)
    camera.zoom_at((410, y), 3)
    camera.pan((5, -7))
    assert (camera.zoom, *camera.world_to_screen((2, 3))) == close((30, 415, y - 7))
    camera.fit((0, 0), (20, 5), margin=100)
    assert (camera.zoom, camera.center) == (30, (10, 2.5))
    with pytest.raises(ValueError, match="zoom"):
        camera.zoom = 0


def test_the_colours_differ_without_telling_red_from_green():
    def seen(color):  # lightness, and blue against yellow
        red, green, blue = color
        return np.array([(red + 2 * green) / 3, blue])

    for first, second in itertools.combinations(COLORS.values(), 2):
        assert np.linalg.norm(seen(first) - seen(second)) > 75


@pytest.fixture
def shoot(opengl, tmp_path):
    """Show a world off screen. Gives the view, and a function that reads colours by place."""
    views = []

    def show(world, center=(0, 0), zoom=40):
        views.append(view := View(world, size=(640, 480), visible=False))
        view.camera.center, view.camera.zoom = center, zoom

        def look(*points):
            view.screenshot(tmp_path / "shot.png")
            with Image.open(tmp_path / "shot.png") as image:
                pixels = np.asarray(image.convert("RGB"), int)[::-1][34:410]  # without the bars
            places = view.camera.world_to_screen(np.reshape(points, (-1, 2))).astype(int)
            return [tuple(pixels[y - 34, x]) for x, y in places] if points else pixels

        return view, look

    yield show
    for view in views:
        view.close()


@pytest.mark.sample(3)
@pytest.mark.parametrize("y_down", [False, True])
@pytest.mark.parametrize(
    "shape",
    [
        bd.Ball(2),
        bd.Cuboid(2, 1, 0.5),
        bd.Capsule(1.5, 1),
        bd.Segment((-2, 0), (1, 1), 0.8),
        bd.Polygon([(-2, -2), (2, -2), (0, 0), (2, 2), (-2, 2)]),
        bd.Tiles([[1, 0], [1, 1]], 1.2),
    ],
)
def test_a_shape_is_drawn_where_queries_find_it(shoot, shape, y_down):
    world = bd.World()
    body = world.add_body("dynamic", translation=(0.3, -0.2), rotation=0.4)
    body.add_collider(shape, translation=(0.2, 0), rotation=0.3)
    view, look = shoot(world)
    view.camera.y_down = y_down
    points = np.random.default_rng(0).uniform(-3.5, 3.5, (300, 2))
    points = [point for point in points if abs(world.project_point(point).distance) > 0.08]
    drawn = [color != BACKGROUND for color in look(*points)]
    assert drawn == [bool(world.intersect_point(point)) for point in points]


def test_types_have_their_colours_sleepers_are_dim_and_sensors_translucent(shoot):
    world = bd.World((0, 0))
    bodies = [box(world, 2 * i - 6, 0, body_type) for i, body_type in enumerate(COLORS)]
    box(world, 2, 0).sleep()
    world.add_body("dynamic", translation=(4, 0)).add_collider(BOX, sensor=True)
    view, look = shoot(world)
    *typed, asleep, sensor = np.array(look(*[(x, 0) for x in range(-6, 6, 2)]))
    assert np.array(typed) == close(0.62 * np.array(list(COLORS.values())), 1.5)
    assert asleep == close(typed[0] * 0.55, 1.5)
    assert sensor == close(typed[0] * 0.25 + np.array(BACKGROUND) * 0.75, 1.5)
    world.remove(bodies[0])
    bodies[1].body_type, view.scene.colors[bodies[2]] = "dynamic", (100, 0, 0)
    assert look((-6, 0), (-4, 0), (-2, 0)) == [BACKGROUND, tuple(typed[0]), (62, 0, 0)]


def test_edges_are_smooth_and_spin_shows_on_a_ball(shoot):
    world = bd.World()
    world.add_body("dynamic", bd.Ball(3), rotation=np.pi / 2)
    _, look = shoot(world)
    spoke, plain = look((0, 1.5), (1.5, 0))
    assert spoke[0] > plain[0] + 30
    assert len(np.unique(look()[..., 0])) > 50


def test_the_view_draws_between_steps(shoot):
    world = bd.World((0, 0))
    box(world, -4, 0, linvel=(480, 0))
    view, look = shoot(world)
    view.update(1.5 * world.dt)
    assert [color != BACKGROUND for color in look((-4, 0), (0, 0), (4, 0))] == [False, True, False]


@pytest.mark.parametrize("mark", ["contacts", "velocities", "joints", "centers", "targets"])
def test_each_toggle_changes_the_picture(shoot, mark):
    world = floored()
    world.add_joint(bd.Rope(9), box(world, linvel=(3, 0)), box(world, 3, 2, "kinematic_position"))
    play(world, 2)
    view, look = shoot(world)
    before = look()
    setattr(view.renderer, "show_" + mark, not getattr(view.renderer, "show_" + mark))
    assert (look() != before).any()


def test_any_world_is_framed_to_fit(shoot):
    world = bd.World()
    corners = [box(world, *place) for place in ((1000, -300), (1400, -250))]
    view, _ = shoot(world)
    view.renderer.fit()
    for body in corners:
        x, y = view.camera.world_to_screen(body.translation)
        assert 30 < y < 416 and (x < 60 or x > 580)
    _, look = shoot(bd.World())
    assert (look() == BACKGROUND).all()


def test_a_scene_gets_events_and_draws_its_overlay(shoot):
    class Landing(Scene):
        def __init__(self):
            super().__init__(floored({"events": True}))
            self.events = []
            box(self.world, 0, 0.6)

        def on_event(self, event):
            self.events.append(event)

        def draw(self, overlay):
            overlay.circles([(3, 3)] * len(self.events), 0.5, (1, 2, 3))

    view, look = shoot([Landing])
    assert look((3, 3)) == [BACKGROUND]
    view.update(0.25)
    assert look((3, 3)) == [(1, 2, 3)]


@pytest.mark.sample(0)
def test_the_renderer_draws_in_the_users_own_window_beside_sprites(x_display):
    code = """
        import pyglet
        from bodies.view import Camera, Renderer
        window, world, camera = pyglet.window.Window(200, 100), bd.World(), Camera(zoom=20)
        box(world, 2, 0)
        red = pyglet.image.SolidColorImagePattern((255, 0, 0, 255)).create_image(10, 10)
        renderer = Renderer(world, camera)
        window.clear()
        renderer.draw()
        pyglet.sprite.Sprite(red, *camera.world_to_screen((2, 0))).draw()
        image = pyglet.image.get_buffer_manager().get_color_buffer().get_image_data()
        data = image.get_bytes("RGBA", 800)
        print(*[tuple(data[4 * (200 * y + x) :][:3]) for x, y in ((135, 45), (145, 55), (20, 20))])
    """
    assert python(code, DISPLAY=x_display) == "(149, 104, 20) (255, 0, 0) (0, 0, 0)\n"


def test_without_a_display_a_window_is_refused_with_the_remedy():
    code = """
        import sys, pytest, bodies.view
        if sys.platform == "linux":
            pytest.raises(RuntimeError, bodies.view.View, bd.World()).match("visible=False")
        print("done")
    """
    assert python(code, DISPLAY="") == "done\n"
