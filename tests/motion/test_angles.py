"""Angles and steering."""

import math

import numpy as np
import pytest
from builders import close

import bodies as bd

PI, TAU = math.pi, math.tau
EDGES = [0, -1e-20, 1e-20, PI, -PI, TAU, -TAU, 3 * PI, math.nextafter(-PI, -9), 1e6 * TAU + 1]


@pytest.mark.parametrize("angle", EDGES)
def test_wrapped_angles_are_in_range_and_point_the_same_way(angle):
    normal, wrapped = bd.normalize_angle(angle), bd.wrap_angle(angle)
    assert 0 <= normal < TAU and -PI <= wrapped < PI
    assert bd.heading(normal) == close(bd.heading(angle)) == bd.heading(wrapped)
    assert type(normal) is type(wrapped) is float


def test_the_edges():
    assert (bd.wrap_angle(PI), bd.wrap_angle(-1e-20), bd.normalize_angle(TAU)) == (-PI, -1e-20, 0)
    assert bd.angle_difference(0, PI) == bd.angle_difference(PI, 0) == -PI
    assert bd.angle_difference(0.1, 1e6 * TAU - 0.1) == close(-0.2, 1e-8)
    assert bd.angle_to((1, 1), (1, 1)) == 0


def test_full_turns_truncate_toward_zero():
    turns = np.arange(-3000, 3000) * 333
    assert (bd.full_turns(turns * TAU) == turns).all()
    assert [bd.full_turns(a) for a in (-1e-20, math.nextafter(TAU, 0), -1.5 * TAU)] == [0, 0, -1]


def test_arrays_give_what_numbers_give():
    angles, points = np.array(EDGES), np.column_stack([EDGES, EDGES[::-1]])
    for function in (bd.normalize_angle, bd.wrap_angle, bd.full_turns, bd.heading):
        assert function(angles) == close(np.array([function(a) for a in EDGES]), 1e-15)
    assert bd.turn_towards(angles, 2, 0.5).tolist() == [bd.turn_towards(a, 2, 0.5) for a in EDGES]
    assert bd.angle_to(points, (1, 2)) == close([bd.angle_to(p, (1, 2)) for p in points], 1e-15)
    moved = bd.move_towards(points, (1, 2), abs(angles))
    assert moved.tolist() == [list(bd.move_towards(p, (1, 2), abs(p[0]))) for p in points]


def test_steering_arrives_exactly_and_never_overshoots():
    point, angle = bd.Vec2d(0.1, 0.2), 0.1
    for _ in range(40):
        point, angle = bd.move_towards(point, (3.3, -4.7), 0.17), bd.turn_towards(angle, -2.3, 0.07)
        assert point.x <= 3.3 and angle >= -2.3
    assert (point, angle) == ((3.3, -4.7), -2.3)
    assert bd.turn_towards(5 * TAU - 0.1, 0.3, 1) == close(5 * TAU + 0.3)
    assert bd.move_towards(1, 5, 1.5) == 2.5
    assert bd.move_towards((1, 1), (1, 1), 0) == bd.move_towards((0, 0), (1, 1), math.inf) == (1, 1)


@pytest.mark.parametrize(
    "call",
    [
        lambda: bd.wrap_angle(math.nan),
        lambda: bd.heading([0, math.inf]),
        lambda: bd.angle_to((1, 2, 3), (0, 0)),
        lambda: bd.move_towards((0, 0), (1, 1), -1),
        lambda: bd.turn_towards(0, 1, math.nan),
    ],
)
def test_bad_input_is_refused(call):
    with pytest.raises(ValueError, match="must"):
        call()
