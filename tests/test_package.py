"""What the package exports, and its documentation."""

import doctest
import importlib
import inspect
import pkgutil

import pytest
from builders import python

import bodies as bd
import bodies.view


def test_importing_needs_no_opengl():
    code = "import sys; print('pyglet' in sys.modules); import bodies.view, demos; "
    code += "print([name for name in sys.modules if name.startswith(('pyglet.gl', 'pyglet.win'))])"
    assert python(code, DISPLAY="") == "False\n[]\n"


RELEASED = {
    "angles": "angle_difference angle_to full_turns heading move_towards normalize_angle "
    "turn_towards wrap_angle",
    "body": "RigidBody",
    "body_type": "BodyOptions BodyType",
    "bounds": "Bounds",
    "character": "CharacterController CharacterMove",
    "collider": "Collider ColliderOptions",
    "contacts": "Contact",
    "errors": "OverflowWarning RemovedError SnapshotError",
    "events": "CollisionEvent Event Hit JointBroken ProjectileHit",
    "group": "BodiesOptions BodyGroup CollidersOptions",
    "joint_specs": "JointSpec Prismatic Revolute Rope Spring Weld",
    "joints": "Joint",
    "projectiles": "Projectile",
    "queries": "Exclude Queries QueryOptions RayHits",
    "shapes": "Ball Capsule Cuboid Polygon Polyline Segment Shape Tiles",
    "world": "BeforeStep World",
}


@pytest.mark.parametrize("module", RELEASED)
def test_every_released_name_is_still_in_its_module(module):
    for name in RELEASED[module].split():
        thing = getattr(importlib.import_module(f"bodies.{module}"), name)
        assert getattr(bd, name, thing) is thing


PUBLIC = {name: getattr(module, name) for module in (bd, bodies.view) for name in module.__all__}


@pytest.mark.parametrize("name", [name for name, value in PUBLIC.items() if callable(value)])
def test_every_public_name_is_documented(name):
    thing = PUBLIC[name]
    assert thing.__doc__ or name == "Color"
    for owner in inspect.getmro(thing) if inspect.isclass(thing) else ():
        for member, value in vars(owner).items() if owner.__module__.startswith("bodies") else ():
            if member[0] != "_" and not inspect.ismemberdescriptor(value):
                assert value is None or value.__doc__, f"{name}.{member}"


def test_every_object_has_a_useful_repr():
    world = bd.World()
    body, other = world.add_body("dynamic", bd.Ball(1), translation=(1, 2)), world.add_body("fixed")
    things = [body, *body.colliders, world.add_joint(bd.Rope(1), body, other), world.group([body])]
    things += [world.add_projectile((3, 4), (1, 0)), world, bd.Tiles([[1, 0]])]
    assert list(map(repr, things)) == [
        "<RigidBody 1: dynamic at (1, 2)>",
        "<Collider 2: Ball(radius=1.0) on body 1>",
        "<Joint 4: Rope between bodies 1 and 3>",
        "<BodyGroup of 1 bodies>",
        "<Projectile 5: at (3, 4)>",
        "<World at 0 s: 2 bodies, 1 colliders, 1 joints>",
        "Tiles(<2 by 1>, size=1.0)",
    ]


def test_docstring_examples_run():
    names = [found.name for found in pkgutil.walk_packages(bd.__path__, "bodies.")]
    results = [doctest.testmod(importlib.import_module(name)) for name in names]
    assert sum(result.failed for result in results) == 0 < sum(r.attempted for r in results)
