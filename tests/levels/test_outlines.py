"""Holes, thick lines, oblong tiles, digging, and the outlines and boxes of colliders."""

import math
import pickle

import numpy as np
import pytest
from builders import box, close, play, weightless

import bodies as bd

SQUARE, HOLE = [(0, 0), (4, 0), (4, 4), (0, 4)], [(1, 1), (1, 3), (3, 3), (3, 1)]


def enclosed(loops):
    return (
        sum((p[:, 0] * np.roll(p[:, 1], -1) - p[:, 1] * np.roll(p[:, 0], -1)).sum() for p in loops)
        / 2
    )


@pytest.mark.parametrize(
    "points, holes, area",
    [
        (SQUARE, [HOLE], 12),
        (SQUARE[::-1], [HOLE[::-1]], 12),
        ([*SQUARE, (0, 0), *HOLE, (1, 1)], [], 12),
        ([(0, 0), (2, 0), (2, 2), (1, 0), (0, 2)], [], 2),
        (SQUARE, [[(0, 0), (2, 1), (1, 2)]], 14.5),
        (SQUARE, [[(2, 0), (4, 2), (2, 4), (0, 2)]], 8),
        (SQUARE, [[(0, 1), (1, 1), (1, 2), (0, 2)], [(1, 2), (3, 2), (3, 3), (1, 3)]], 13),
    ],
)
def test_holes_slits_and_touching_outlines_have_their_area(points, holes, area):
    shape = pickle.loads(pickle.dumps(bd.Polygon(points, holes)))
    collider = (world := weightless()).add_collider(shape)
    assert shape.area == close(area) and enclosed(collider.outlines()) == close(area)
    assert bd.World.restore(world.snapshot()).colliders[0].shape == shape


@pytest.mark.parametrize("seed", range(30))
def test_a_plate_with_random_holes_is_solid_exactly_between_them(seed):
    rng, world = np.random.default_rng(seed), weightless()
    cut = rng.random((7, 7)) < rng.uniform(0.1, 0.6)
    hole = np.array([[(0, 0), (1, 0), (1, 1), (0, 1)], [(0.5, 0), (1, 0.5), (0.5, 1), (0, 0.5)]])
    turn = bd.heading(rng.uniform(0, 6) * (seed % 3 == 0))

    def turned(points):
        return [bd.Vec2d(*point).cpvrotate(turn) for point in points]

    holes = [turned(hole[seed % 2] + cell) for cell in np.argwhere(cut)]
    plate = bd.Polygon(turned([(0, 0), (7, 0), (7, 7), (0, 7)]), holes)
    world.add_collider(plate)
    assert plate.area == close(49 - cut.sum() / (1 + seed % 2))
    for cell in np.argwhere(np.ones_like(cut)):
        assert bool(world.intersect_point(*turned([cell + 0.5]))) != cut[tuple(cell)]


@pytest.mark.parametrize(
    "holes", [[[(5, 5), (6, 5), (6, 6)]], [[(3, 3), (5, 3), (5, 5)]], [HOLE, HOLE], [SQUARE], [[]]]
)
def test_holes_outside_across_or_upon_each_other_are_refused(holes):
    with pytest.raises(ValueError, match="must"):
        bd.Polygon(SQUARE, holes)


def test_a_ball_rests_in_a_hole():
    world = bd.World()
    world.add_collider(bd.Polygon(SQUARE, [HOLE]))
    ball = world.add_body("dynamic", bd.Ball(0.2), translation=(2, 2.5))
    world.run(2)
    assert ball.translation == close((2, 1.2), 0.002)


def test_a_thick_line_has_the_area_of_its_union_and_no_seams():
    bend = bd.Polyline([(0, 0), (3, 0), (3, 2)], radius=0.5)
    assert bend.area == close(5 - 0.25 + 1.25 * math.pi / 4)
    world = bd.World()
    points = [(x, 1e-5 * (x % 2) - 0.25) for x in range(-2, 30)]
    world.add_collider(bd.Polyline(points, radius=0.25), friction=0, friction_combine="min")
    crate = box(world, linvel=(8, 0))
    world.run(3)
    assert crate.linvel.x == close(8, 0.01) and crate.translation.y == close(0.5, 0.003)


@pytest.mark.parametrize(
    "shape, count",
    [
        (bd.Ball(1), 1),
        (bd.Cuboid(2, 1), 1),
        (bd.Cuboid(2, 1, 0.5), 1),
        (bd.Capsule(1, 0.5), 1),
        (bd.Segment((0, 0), (2, 1)), 1),
        (bd.Segment((0, 0), (2, 1), 0.2), 1),
        (bd.Polygon(SQUARE, [HOLE]), 2),
        (bd.Polyline(SQUARE), 1),
        (bd.Polyline(SQUARE, radius=0.3), 1),
        (bd.Polyline(SQUARE, closed=True, radius=0.3), 2),
        (bd.Tiles([[1, 1, 1, 0], [1, 0, 1, 0], [1, 1, 1, 0], [0, 0, 0, 1]], (2, 0.5)), 3),
    ],
    ids=repr,
)
def test_outlines_lie_on_the_surface_and_fill_the_box(shape, count):
    world = weightless()
    body = world.add_body("fixed", translation=(5, 1), rotation=0.4)
    collider = body.add_collider(shape, translation=(1, 2), rotation=1)
    loops = collider.outlines()
    assert len(loops) == count and enclosed(loops) == close(shape.area, 0.01 * shape.area + 1e-9)
    points = np.concatenate(loops)
    assert max(abs(world.project_point(point).distance) for point in points) < 1e-9
    assert np.array(collider.aabb) == close(np.array([points.min(0), points.max(0)]), 0.005)


def test_tile_at_follows_the_pose_and_the_cell_size():
    body = weightless().add_body("fixed", translation=(10, 0), rotation=math.pi / 2)
    level = body.add_collider(bd.Tiles([[1, 0, 0], [1, 1, 1]], (2, 0.5)))
    places = [(9.9, 0.1), (9.1, 5.9), (10.1, 1), (9.5, 6.1)]
    assert [level.tile_at(place) for place in places] == [(1, 0), (0, 2), None, None]
    with pytest.raises(ValueError, match="column must be"):
        level.set_tile(0, 3, True)
    with pytest.raises(TypeError, match="needs a collider whose shape is Tiles"):
        body.add_collider(bd.Ball(1)).tile_at((0, 0))
    with pytest.raises(ValueError, match="size must be"):
        bd.Tiles([[1]], (1, 0))


@pytest.mark.sample(1)
@pytest.mark.parametrize("body_type", ["fixed", "dynamic"])
def test_any_digging_gives_what_loading_that_map_would(body_type):
    rng, world = np.random.default_rng(1), weightless()
    cells = np.ones((6, 7), bool)
    shared = bd.Tiles(cells)
    level = world.add_body(body_type, shared).colliders[0]
    for _ in range(300):
        row, column = rng.integers(cells.shape)
        cells[row, column] = rng.random() < 0.6
        level.set_tile(row, column, cells[row, column])
        assert level.shape == bd.Tiles(cells) and level.body.mass == close(cells.sum())
        row, column = rng.integers(cells.shape)
        assert bool(world.intersect_point((column + 0.5, 5.5 - row))) == cells[row, column]
        world.step()
    assert shared.area == 42


@pytest.mark.parametrize("body_type", ["fixed", "dynamic"])
def test_digging_many_cells_at_once_gives_the_same(body_type):
    rng, world = np.random.default_rng(2), weightless()
    cells = np.ones((9, 11), bool)
    level = world.add_body(body_type, bd.Tiles(cells)).colliders[0]
    middles = [(column + 0.5, 8.5 - row) for row, column in np.ndindex(cells.shape)]
    for count in [0, 1, 2, 3, 5, 20, 200] * 5:
        (rows, columns), solid = (
            rng.integers(cells.shape, size=(count, 2)).T,
            rng.random(count) < 0.6,
        )
        cells[rows, columns] = solid
        level.set_tiles(rows, columns, solid)
        assert level.shape == bd.Tiles(cells) and level.body.mass == close(cells.sum())
        assert [bool(world.intersect_point(p)) for p in middles] == cells.ravel().tolist()
        world.step()


def test_a_crater_drops_what_stood_there_and_wakes_nothing_else():
    world = bd.World()
    level = world.add_collider(bd.Tiles(np.ones((50, 200)), 0.1))
    near, far = box(world, 5, 5.5), box(world, 15, 5.5)
    world.run(2)
    level.set_tiles(*np.ogrid[:20, 40:60], False)
    assert far.is_sleeping and not near.is_sleeping and level.shape.area == close(96)
    world.run(2)
    assert (near.translation.y, far.translation.y) == close((3.5, 5.5), 0.01)


@pytest.mark.parametrize(
    "rows, columns, solid, message",
    [
        ([0, 2], [0, 0], False, "rows must be from 0 to 1, but one is 2"),
        ([0], [-1], False, "columns must be from 0 to 2"),
        ([0.5], [0], False, "rows must hold whole numbers"),
        ([True, False], [0, 1], False, "take np.nonzero"),
        ([0, 1], [0, 1, 2], False, "must go together"),
        ([0], [0], "no", "solid must hold numbers"),
        (np.zeros((9999, 1), int), np.zeros(9999, int), False, "too many"),
    ],
)
def test_bad_cells_are_refused_and_none_is_dug(rows, columns, solid, message):
    level = bd.World().add_collider(bd.Tiles(np.ones((2, 3))))
    with pytest.raises((ValueError, TypeError), match=message):
        level.set_tiles(rows, columns, solid)
    assert level.shape.area == 6


@pytest.mark.parametrize("on_body", [False, True])
def test_digging_wakes_and_reports_only_what_is_near(on_body):
    world = bd.World()
    owner = world.add_body("fixed") if on_body else world
    level = owner.add_collider(bd.Tiles(np.ones((2, 40))), translation=(0, -2), events=True)
    crate = bd.Cuboid(0.4, 0.4)
    near, far = (world.add_body("dynamic", crate, translation=(x, 0.4)) for x in (5.5, 30.5))
    world.run(2)
    for column in (5, 12, 35):
        level.set_tile(0, column, False)
    assert far.is_sleeping and not near.is_sleeping and far.contacts[0].impulse > 0
    assert [(e.other(level).body, e.started) for e in play(world, 120)] == [
        (near, False),
        (near, True),
    ]
    assert far.is_sleeping and near.translation.y == close(-0.6, 0.01)
    ball = world.add_body("dynamic", bd.Ball(0.2), translation=(30.5, 3))
    assert min(world.step() or far.translation.y for _ in range(120)) > 0.397
    world.remove(ball)
    level.set_tile(0, 30, False)
    world.run(1)
    assert far.translation.y == close(-0.6, 0.01)


def test_a_filled_cell_leaves_no_seam_and_meets_a_sensor():
    world = bd.World()
    cells = np.ones((2, 30))
    cells[0, 3::3] = 0
    level = world.add_collider(bd.Tiles(cells), translation=(0, -2), friction=0)
    world.add_body("fixed", translation=(6.5, -0.5)).add_collider(bd.Ball(0.2), sensor=True)
    assert play(world, 2) == []
    for column in range(3, 30, 3):
        level.set_tile(0, column, True)
        level.set_tile(1, column + 1, False)
    crate = box(world, 1, linvel=(8, 0))
    crate.colliders[0].friction = 0
    assert [event.started for event in play(world, 180)] == [True]
    assert crate.linvel == close((8, 0), 1e-3)


def test_a_hail_of_swept_balls_passes_a_cell_that_was_just_dug():
    world = bd.World()
    level = world.add_collider(bd.Tiles([[1] * 9]), translation=(0, -1))
    box(world, 8)
    world.run(1)
    level.set_tile(0, 2, False)
    places = [(x, 1) for x in np.linspace(2.05, 2.95, 90)] + [(4, 1)]
    hail = world.add_bodies("dynamic", bd.Ball(0.004), translations=places, ccd_enabled=True)
    hail.linvels = (0, -300)
    world.step()
    assert (hail.translations[:, 1] < -3).tolist() == [True] * 90 + [False]


@pytest.mark.parametrize(("far", "size"), [(1000, 0.1), (1000, 0.01), (1e7, 1)])
def test_a_small_polygon_with_touching_holes_may_be_turned_and_far_away(far, size):
    outline = [(0, 0), (4, 0), (4, 4), (0, 4)]
    holes = [[(x + 0.5, 0), (x + 0.9, 0.5), (x + 0.1, 0.5)] for x in range(3)]
    holes += [[(1, 1), (2, 1), (2, 2), (1, 2)], [(2, 1.5), (2.5, 1.2), (2.5, 1.8)]]
    for k in range(30):
        loops = [
            [bd.heading(2 * k) * far + bd.Vec2d(*point).rotated(k) * size for point in loop]
            for loop in (outline, *holes)
        ]
        assert bd.Polygon(loops[0], loops[1:]).area == pytest.approx(14.25 * size**2, rel=1e-6)
