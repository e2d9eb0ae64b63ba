"""Outlines from the pixels of a sprite."""

import math

import numpy as np
import pytest
import shapely
from builders import close, floored, sized

import bodies as bd

Y, X = np.mgrid[:256, :256] + 0.5
RADII, ANGLES = np.hypot(X - 128, Y - 128), np.arctan2(Y - 128, X - 128)


def joined(shapes):
    return shapely.union_all([shapely.geometry.shape(each) for each in shapes])


def pixels(mask):
    rows, columns = np.nonzero(mask)
    return shapely.union_all(shapely.box(columns, rows, columns + 1, rows + 1))


def test_x_is_the_column_and_a_block_keeps_its_corners():
    mask = np.zeros((20, 30), bool)
    mask[2:7, 10:30] = True
    (block,) = bd.trace(mask, tolerance=3)
    assert set(block.points) == {(10, 2), (30, 2), (30, 7), (10, 7)}


def test_holes_and_the_islands_in_them_come_out_largest_first():
    ring, island = bd.trace((RADII < 100) & ((RADII > 60) | (RADII < 20)))
    assert (len(ring.holes), len(island.holes)) == (1, 0)
    assert (ring.area, island.area) == pytest.approx((math.pi * 6400, math.pi * 400), rel=0.03)


@pytest.mark.parametrize("radius", [10, 40, 100])
def test_a_disc_has_no_stairs(radius):
    (disc,) = bd.trace(radius > RADII)
    outline = shapely.geometry.shape(disc)
    assert outline.area == close(outline.convex_hull.area) and len(disc.points) <= 40


@pytest.mark.parametrize("tolerance", [0, 0.5, 1, 4])
def test_an_outline_stays_within_the_tolerance(tolerance):
    mask = 40 + 15 * np.sin(5 * ANGLES) > RADII
    edges = joined(bd.trace(mask, tolerance)).boundary, pixels(mask).boundary
    assert shapely.hausdorff_distance(*edges) <= tolerance + 1e-9


def test_any_noise_is_traced_exactly_and_at_any_tolerance():
    rng = np.random.default_rng(0)
    for _ in range(sized(40, 400)):
        mask = rng.random(rng.integers(1, 15, 2)) < rng.uniform(0.3, 0.95)
        assert joined(bd.trace(mask, 0)).symmetric_difference(pixels(mask)).area == close(0)
        rough = bd.trace(mask, rng.uniform(0, 5))
        assert sum(each.area for each in rough) == pytest.approx(mask.sum(), rel=0.3)


def test_a_blob_with_more_corners_than_a_polygon_takes_comes_in_parts():
    comb = np.ones((3, 5200), bool)
    comb[0, ::2] = False
    parts = bd.trace(comb, 0)
    assert len(parts) == 2 and sum(each.area for each in parts) == close(comb.sum())


def test_a_traced_body_comes_to_rest_in_a_world_of_pixels():
    world = floored(length_unit=50, gravity=(0, -500))
    body = world.add_body("dynamic", *bd.trace([[1] * 40] * 10 + [[1] * 10 + [0] * 30] * 10))
    body.translation = (0, 30)
    world.run(3)
    assert body.is_sleeping and body.pose() == close((0, 0, 0), 0.2)


def test_an_empty_mask_has_no_shapes():
    assert bd.trace(np.zeros((4, 4))) == []


@pytest.mark.parametrize(
    "mask, tolerance, message",
    [
        (np.ones((4, 4, 4)), 1, "take one channel"),
        ([1, 0], 1, "mask must be rows"),
        (None, 1, "mask must be rows"),
        ([[1]], -1, "tolerance must be"),
        (np.broadcast_to(True, (5000, 5000)), 1, "cells are too many"),
        (np.indices((600, 600)).sum(axis=0) % 2, 1, "corners in a mask are too many"),
    ],
)
def test_bad_masks_are_refused(mask, tolerance, message):
    with pytest.raises((ValueError, TypeError), match=message):
        bd.trace(mask, tolerance)
