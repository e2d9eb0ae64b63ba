"""Shapes go to Shapely and come back."""

import json
import math
import random

import numpy as np
import pytest
import shapely
from builders import box, close, sized
from machine import SHAPES
from shapely.geometry import shape

import bodies as bd

SQUARE = [(0, 0), (4, 0), (4, 4), (0, 4)]


def polygon(*rings):
    return {"type": "Polygon", "coordinates": rings}


@pytest.mark.parametrize("own", SHAPES, ids=repr)
def test_every_shape_has_a_valid_outline_with_its_area(own):
    outline = shape(json.loads(json.dumps(own.__geo_interface__)))
    assert outline.is_valid and outline.area == pytest.approx(own.area, rel=0.02)
    (back,) = bd.shapes_from(own)
    assert shape(back).equals(outline)


def test_a_colliders_outline_is_in_the_world():
    body = bd.World().add_body("dynamic", translation=(3, 5), rotation=math.pi / 2)
    collider = body.add_collider(bd.Cuboid(2, 0.5), translation=(1, 0))
    assert shape(collider).bounds == close((2.5, 4, 3.5, 8))


def test_any_tiles_are_valid_with_cells_and_holes_that_meet_at_corners():
    rng = np.random.default_rng(0)
    for _ in range(sized(60, 600)):
        cells = rng.random(rng.integers(1, 12, 2)) < rng.uniform(0.3, 0.95)
        outline = shape(bd.Tiles(cells))
        assert outline.is_valid and outline.area == cells.sum()
        assert sum(each.area for each in bd.shapes_from(outline)) == close(cells.sum())


def test_each_hole_belongs_to_the_ring_right_around_it():
    rings = np.abs(np.indices((11, 11)) - 5).max(axis=0) % 2
    outline = shape(bd.Tiles(rings))
    assert outline.is_valid and sorted(each.area for each in outline.geoms) == [8, 24, 40]


def test_a_cut_leaves_two_halves():
    crate = box(bd.World(), 3, 5, rotation=math.pi / 4)
    blade = shapely.LineString([(3, 0), (3, 9)]).buffer(1e-6)
    halves = bd.shapes_from(shape(crate.colliders[0]).difference(blade))
    assert [half.area for half in halves] == close([0.5, 0.5], 1e-5)


@pytest.mark.parametrize("seed", range(3))
def test_ground_can_be_carved_again_and_again(seed):
    rng, ground = random.Random(seed), [bd.Cuboid(6, 2)]
    whole = shape(ground[0])
    for _ in range(25):
        crater = shapely.Point(rng.randint(-6, 6), rng.uniform(-2, 2)).buffer(rng.choice([0.5, 1]))
        ground = [part for each in ground for part in bd.shapes_from(shape(each) - crater)]
        whole -= crater
    assert sum(each.area for each in ground) == close(whole.area, 1e-5)


def test_collections_give_their_solids_and_lines_but_no_points_or_slivers():
    members = [shapely.Point(0, 0), shapely.box(0, 0, 1, 1e-9), shapely.Polygon()]
    members += [shapely.LinearRing(SQUARE), shapely.force_3d(shapely.box(0, 0, 2, 1))]
    feature = {"type": "Feature", "geometry": shapely.GeometryCollection(members)}
    bare = {"type": "Feature", "geometry": None}
    line, solid = bd.shapes_from({"type": "FeatureCollection", "features": [feature, bare]})
    assert line.closed and solid.area == 2
    assert bd.shapes_from(polygon(SQUARE, [(1, 1), (3, 1), (2, 1 + 1e-9)]))[0].holes == ()


@pytest.mark.parametrize(
    "geometry, message",
    [
        (3, "geometry must be a GeoJSON mapping"),
        ({"type": "Polygon"}, "lacks 'coordinates'"),
        ({"type": "Blob"}, "unknown type 'Blob'"),
        ({"type": "Polygon", "coordinates": 1}, "coordinates must be a list"),
        (polygon([(0, 0), (1, 0), (math.nan, 1)]), "must be finite"),
        (polygon([(0, 0), (1, 1), (1, 0), (0, 1)]), "must not cross"),
    ],
)
def test_bad_geometry_is_refused(geometry, message):
    with pytest.raises((ValueError, TypeError), match=message):
        bd.shapes_from(geometry)
