"""What the package exports, and its documentation."""

import doctest
import importlib
import inspect
import pkgutil
import re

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
    "group": "BodyGroup",
    "joint_specs": "JointSpec Prismatic Revolute Rope Spring Weld",
    "joints": "Joint",
    "projectiles": "Projectile",
    "queries": "Exclude QueryOptions RayHits",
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


@pytest.mark.parametrize(
    "call, owner, typed",
    [
        (bd.World, bd.World, None),
        (bd.World.add_body, bd.RigidBody, bd.BodyOptions),
        (bd.World.add_collider, bd.Collider, bd.ColliderOptions),
        (bd.RigidBody.add_collider, bd.Collider, bd.ColliderOptions),
        (bd.World.add_joint, bd.Joint, None),
        (bd.World.add_projectile, bd.Projectile, None),
        (bd.CharacterController, bd.CharacterController, None),
    ],
)
def test_help_shows_each_option_with_the_default_of_its_property(call, owner, typed):
    parameters = inspect.signature(call).parameters.values()
    names = (
        typed.__annotations__ if typed else [p.name for p in parameters if p.default is not p.empty]
    )
    shown = dict(re.findall(r"^ +(\w+): .*Default: (.+)\.$", call.__doc__, re.M))
    assert set(shown) == set(names) and "Raises:" in call.__doc__
    for name in set(names) - {"exclude", "at"}:
        assert re.search(rf"Default: {re.escape(shown[name])}[.,]", getattr(owner, name).__doc__)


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
