"""Queries, against brute force and right after every kind of change."""

import math
import random
from itertools import pairwise

import numpy as np
import pytest
from builders import BOX, box, close, floored, play, weightless
from shooting_range import star

import bodies as bd


def random_shape(rng):
    return rng.choice(
        [
            bd.Ball(rng.uniform(0.1, 1)),
            bd.Cuboid(rng.uniform(0.1, 1), rng.uniform(0.1, 1), rng.choice([0, 0.1])),
            bd.Capsule(rng.uniform(0.1, 1), 0.2),
            bd.Segment((-1, 0), (1, 0.3)),
            bd.Polygon(star(rng, 7, 0.3, 1)),
            bd.Polyline(star(rng, 5, 0.3, 1)),
        ]
    )


def edges(shape, translation, rotation):
    """A shape's outline as (start, end, radius), worked out here from its public fields."""
    match shape:
        case bd.Ball():
            points = [(0, 0), (0, 0)]
        case bd.Cuboid(hx=x, hy=y):
            points = [(-x, -y), (x, -y), (x, y), (-x, y), (-x, -y)]
        case bd.Capsule(half_height=y):
            points = [(0, -y), (0, y)]
        case bd.Segment():
            points = [shape.a, shape.b]
        case _:
            points = [*shape.points, *shape.points[: isinstance(shape, bd.Polygon)]]
    spots = [complex(*(bd.Vec2d(*p).rotated(rotation) + translation)) for p in points]
    return [(a, b, getattr(shape, "radius", 0)) for a, b in pairwise(spots)]


def to_edge(points, a, b):
    along = 0 if a == b else np.clip(((points - a) / (b - a)).real, 0, 1)
    return abs(points - a - along * (b - a))


def gaps(moving, offsets, still):
    """The distance between two outlines, for each offset of the first."""
    least = np.inf
    for a, b, r in moving:
        for c, d, s in still:
            ends = [to_edge(p + offsets, c, d) for p in (a, b)]
            ends += [to_edge(p - offsets, a, b) for p in (c, d)]
            least = np.minimum(least, np.min(ends, axis=0) - r - s)
    return least


def scatter(rng):
    """Bodies that are fixed, slow and very fast, just after a step, with each one's outline."""
    world = weightless()
    for i in range(12):
        speed = rng.choice([0, 3, 200])
        world.add_body(
            "kinematic_velocity" if speed else "fixed",
            random_shape(rng),
            translation=bd.Vec2d.from_polar(rng.uniform(8, 11), i),
            linvel=bd.Vec2d.from_polar(speed, rng.uniform(0, 7)),
            angvel=speed / 5,
        )
    world.step()
    return world, {c: edges(c.shape, c.body.translation, c.body.rotation) for c in world.colliders}


@pytest.mark.sample(1)
@pytest.mark.parametrize("seed", range(15))
def test_casts_agree_with_brute_force(seed):
    rng = random.Random(seed)
    world, outlines = scatter(rng)
    ways = np.arange(0, 16, 0.002)
    for shape in (None, None, None, random_shape(rng), random_shape(rng)):
        aim = (rng.choice(world.bodies).translation + (rng.uniform(-1, 1), 0)).normalized()
        if shape is None:
            hit, moving = world.cast_ray((0, 0), aim * 3, 16), [(0j, 0j, 0)]
        else:
            hit, moving = world.cast_shape(shape, (0, 0), aim, 16, 0.7), edges(shape, (0, 0), 0.7)
        everything = [edge for outline in outlines.values() for edge in outline]
        way = ways if hit is None else ways[ways < hit.distance]
        assert gaps(moving, way * complex(*aim), everything).min() > 0
        clear = gaps(moving, ways * complex(*aim), everything)
        if hit is None:
            assert clear.min() > 1e-4
        else:
            assert clear[ways < hit.distance - 0.2].min() > 1e-4
            offset, point = hit.distance * complex(*aim), complex(*hit.point)
            assert gaps(moving, offset, outlines[hit.collider]) == close(0, 1e-7)
            assert gaps([(point, point, 0)], 0, outlines[hit.collider]) == close(0, 1e-6)
            assert gaps(moving, offset + 1e-4 * complex(*hit.normal), outlines[hit.collider]) > 0


@pytest.mark.parametrize("seed", range(10))
def test_projection_and_overlaps_agree_with_brute_force(seed):
    rng = random.Random(seed)
    world, outlines = scatter(rng)
    for _ in range(20):
        point, radius = bd.Vec2d(rng.uniform(-12, 12), rng.uniform(-12, 12)), rng.uniform(1.5, 5)
        apart = {c: gaps([(0j, 0j, 0)], complex(*point), e) for c, e in outlines.items()}
        near = [collider for collider, gap in apart.items() if gap <= radius]
        assert world.intersect_shape(bd.Ball(radius), point) == near
        if not world.intersect_point(point):
            hit = world.project_point(point)
            assert hit.distance == close(min(apart.values())) == apart[hit.collider]
            assert hit.point + hit.normal * hit.distance == close(point)
            assert world.project_point(point, hit.distance * 0.99) is None


def test_a_point_inside_projects_to_the_outer_surface():
    world = bd.World()
    world.add_collider(bd.Tiles([[1, 1, 1, 0], [1, 1, 1, 1], [1, 1, 1, 0]]), rotation=math.pi)
    hit = world.project_point((-0.8, -1.1))
    assert (*hit.point, *hit.normal, hit.distance) == close((0, -1.1, 1, 0, -0.8))


def test_queries_see_every_edit_at_once():
    world = floored()

    def top():
        return world.cast_ray((0, 50), (0, -1)).point.y

    for body_type in bd.BodyType:
        body = box(world, 0, 3, body_type)
        assert top() == close(3.5)
        world.step()
        body.translation = (0, 20)
        assert top() == close(20.5)
        world.group([body]).translations = [(0, 9)]
        assert top() == close(9.5)
        body.rotation = math.pi / 4
        assert top() == close(9 + math.sqrt(0.5))
        extra = body.add_collider(bd.Ball(2))
        assert top() == close(11)
        extra.sensor = True
        assert top() == close(9 + math.sqrt(0.5))
        world.remove(body)
        assert top() == close(0)


def test_a_ray_from_inside_hits_at_its_origin_and_one_leaving_the_surface_does_not():
    world = floored()
    hit = world.cast_ray((1, -0.5), (0, 1))
    assert (hit.distance, hit.point, hit.body) == (0, (1, -0.5), None)
    assert world.cast_ray((1, 0), (1, 1)) is None
    assert world.cast_shape(BOX, (0, 0.4), (0, 1), 5).distance == 0
    assert world.cast_ray((0, 1e-7), (0, -1), 2e-7).distance == close(1e-7, 1e-12)
    assert world.cast_ray((0, 1e8), (0, -1)).distance == close(1e8, 1e-6)


def test_no_ray_slips_through_a_joint_or_misses_the_end_of_a_capsule():
    world = bd.World()
    corners = star(random.Random(1), 200, 3, 3.1)
    ring = world.add_collider(bd.Polyline(corners, closed=True))
    assert world.cast_rays((0, 0), corners).distances == close([c.length for c in corners], 1e-7)
    world.remove(ring)
    world.add_collider(bd.Segment((0, 0), (50, 0), 1))
    assert world.cast_ray((-3, 0), (1, 0.1), 2.5) is not None


def test_filters():
    world = weightless()
    near, middle, far = (box(world, x, 0) for x in (2, 4, 6))
    zone = world.add_collider(BOX, translation=(1, 0), sensor=True)
    near.colliders[0].mask, middle.colliders[0].groups = 0, 2
    first, second, third = (body.colliders[0] for body in (near, middle, far))
    for options, expected in (
        ({}, [first, second, third]),
        ({"sensors": True}, [zone, first, second, third]),
        ({"exclude": [near, second]}, [third]),
        ({"exclude": near, "mask": ~2}, [third]),
        ({"predicate": lambda collider: collider.body is middle}, [second]),
    ):
        assert [hit.collider for hit in world.cast_ray_all((0, 0), (1, 0), **options)] == expected
        assert world.cast_ray((0, 0), (1, 0), **options).collider is expected[0]
        assert world.cast_rays((0, 0), [(1, 0)], **options).colliders == expected[:1]
        assert world.cast_shape(bd.Ball(0.1), (0, 0), (1, 0), 9, **options).collider is expected[0]
        assert world.project_point((0, 0), **options).collider is expected[0]
        assert set(world.intersect_aabb((0, 0), (9, 0), **options)) == set(expected)


def test_a_lidar_returns_arrays():
    world = floored()
    scan = world.cast_rays((0, 1), [(0, -1), (3, -4), (0, 1), (9, -1)], 5)
    assert scan.hit.tolist() == [True, True, False, False]
    assert scan.distances.tolist() == close([1, 1.25, math.inf, math.inf])
    assert scan.points[:3] == close(np.array([(0, 0), (0.75, 0), (0, 6)]))
    assert scan.normals[:3] == close(np.array([(0, 1), (0, 1), (0, 0)]))
    assert world.cast_rays(np.empty((0, 2)), np.empty((0, 2))).points.shape == (0, 2)


def test_queries_do_not_change_the_simulation():
    def simulate(look):
        world = floored()
        spots = [(0.3 * (i % 7), 1 + 0.3 * i) for i in range(60)]
        pile = world.add_bodies("dynamic", bd.Cuboid(0.2, 0.1), translations=spots)
        play(world, 200, lambda w: look and (w.cast_ray_all((1, 30), (0, -1)), pile[5].contacts))
        return pile.poses().tolist()

    assert simulate(True) == simulate(False)


@pytest.mark.parametrize(
    "arguments",
    [
        ((0, 0), (0, 0)),
        ((math.nan, 0), (1, 0)),
        ((0, 0), (math.inf, 0)),
        ((0, 0), (1, 0), -1),
        ((0, 0), (1, 0), math.nan),
    ],
)
def test_a_bad_ray_is_refused(arguments):
    world = floored()
    for cast in (world.cast_ray, world.cast_ray_all, world.cast_rays):
        with pytest.raises(ValueError, match=r"origin|direction|max_distance"):
            cast(*arguments)
