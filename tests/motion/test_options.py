"""An option is declared once, and all else follows the declaration."""

import inspect
import json

import pytest
from builders import DATA, python
from busy import busy_world

import bodies as bd
from bodies._base.options import options_of
from bodies._save import format as document
from bodies.body_type import BodiesOptions
from bodies.collider import CollidersOptions
from bodies.view import Camera

VERSION_1 = DATA / "snapshot-v1.json"


@pytest.mark.parametrize(
    ("kind", "keywords", "others"),
    [
        (bd.RigidBody, bd.BodyOptions, {"body_type"}),
        (bd.RigidBody, BodiesOptions, {"body_type", "translation"}),
        (bd.Collider, bd.ColliderOptions, set()),
        (bd.Collider, CollidersOptions, set()),
    ],
)
def test_the_typed_keywords_are_the_declared_options(kind, keywords, others):
    assert set(keywords.__annotations__) == {*options_of(kind), "mass"} - others


def test_whatever_is_made_without_options_has_the_declared_defaults():
    world = bd.World()
    body = world.add_body("dynamic", bd.Ball(1))
    hero = world.add_body("kinematic_position")
    things = [world, body, *body.colliders, world.add_joint(bd.Rope(1), body, hero), Camera()]
    things += [world.add_projectile((0, 0), (0, 0)), bd.CharacterController(hero)]
    for thing in things:
        for name, option in options_of(type(thing)).items():
            assert getattr(thing, name) == option.default, name
            required = name in ("body_type", "translation", "linvel")
            assert required or "Default: " in inspect.getdoc(option), name


def test_a_new_option_is_taken_and_saved_and_older_files_still_open():
    code = f"""
        import json
        from bodies._base import checks
        from bodies._base.options import Option
        from bodies._model.part import Feature
        from bodies._model.records import BodyRecord

        class Drag(Feature):
            follows, options = BodyRecord, {{"drag": 3.0}}

        def drag(self):
            return self._live().drag
        bd.RigidBody.drag = Option(3, checks.factor)(drag)

        world = bd.World.restore(open({str(VERSION_1)!r}).read())
        box(world, drag=5)
        print({{body.drag for body in bd.World.restore(world.snapshot()).bodies}})
    """
    assert python(code) == "{3.0, 5.0}\n"


def test_migrations_run_in_order_from_the_version_of_the_file(monkeypatch):
    def scaling(factor, offset):
        def migration(saved):
            saved["world"]["iterations"] = saved["world"]["iterations"] * factor + offset

        return migration

    older = document.version()
    monkeypatch.setattr(document, "MIGRATIONS", [*document.MIGRATIONS, scaling(2, 0)])
    middle = bd.World().snapshot()
    document.MIGRATIONS.append(scaling(1, 1))
    world = bd.World.restore(VERSION_1.read_bytes())
    assert (world.iterations, bd.World.restore(middle).iterations) == (21, 11)
    assert json.loads(world.snapshot())["version"] == older + 2


def reassign_everything(world):
    groups = [world.group(world.bodies)]
    for thing in (
        world,
        *world.bodies,
        *world.colliders,
        *world.joints,
        *world.projectiles,
        *groups,
    ):
        for name, member in inspect.getmembers(type(thing)):
            if isinstance(member, property) and member.fset:
                setattr(thing, name, getattr(thing, name))


def test_assigning_a_property_its_own_value_changes_nothing():
    ends = []
    for before_step in (None, reassign_everything):
        world = busy_world()
        world.bodies[0].set_additional_mass_properties(2, (0.1, 0), 3)
        world.run(1.51, before_step)
        ends.append(world.snapshot())
    assert ends[0] == ends[1]


def test_a_slow_velocity_that_is_set_before_each_step_is_kept():
    world = bd.World((0, 0))
    body = world.add_body("dynamic", bd.Ball(1))
    world.run(2, lambda _: setattr(body, "linvel", (0.01, 0)))
    assert body.translation.x == pytest.approx(0.02)
