"""A state machine that drives the whole API, good values and bad, and checks every call.

For a long run, in capped subprocesses: python tests/machine.py 1000000
"""

import contextlib
import copy
import dataclasses
import gc
import json
import math
import subprocess
import sys
import warnings
from collections import Counter

import numpy as np
from builders import shuffle_rows
from hypothesis import HealthCheck, seed, settings
from hypothesis import strategies as st
from hypothesis.stateful import (
    RuleBasedStateMachine,
    initialize,
    rule,
    run_state_machine_as_test,
)

import bodies as bd
from bodies._joints.links import CARRIED

BAD = [math.nan, math.inf, -math.inf, -1, 1e308, 10**400, None, "x", (), (math.nan, 0), (1, 2, 3)]
BAD += [(1e308, -1e308), 1j, np.zeros((3, 3)), object]
EXTREME = [0, 1e-12, 1e-6, 1e6, 1e9]
SHAPES = [
    bd.Ball(0.5),
    bd.Ball(0.03),
    bd.Cuboid(0.5, 0.5),
    bd.Cuboid(0.5, 0.5),
    bd.Cuboid(3, 0.1, 0.02),
    bd.Capsule(0.4, 0.2),
    bd.Segment((-1, 0), (1, 0)),
    bd.Polygon([(0, 0), (1, 0), (1, 1), (0.5, 0.3), (0, 1)]),
    bd.Polyline([(-2, 1), (0, 0), (2, 1)]),
    bd.Tiles([[1, 0], [1, 1]], 0.5),
    bd.Tiles([[1] * 4] * 2, (1, 0.25)),
    bd.Polyline([(-1, 0), (0, 0), (0, 1)], radius=0.1),
    bd.Polygon([(-1, -1), (1, -1), (0, 2)], holes=[[(-0.4, -0.5), (0.4, -0.5), (0, 0.5)]]),
]
RULES = ["average", "min", "multiply", "max", "geometric_mean"]
FLOOR = bd.Tiles([[1] * 20] * 2, (2, 1))
CALLS = Counter()


class Dice:
    """Arguments for one call. Both twins roll the same, so they get the same."""

    def __init__(self, seed):
        self.rng = np.random.default_rng(seed)

    def pick(self, items):
        return items[self.rng.integers(len(items))]

    def maybe_bad(self, value):
        return self.pick(BAD) if self.rng.random() < 0.04 else value

    def number(self, low=0.0, high=2.0):
        odd = self.rng.random() < 0.03
        return self.maybe_bad(self.pick(EXTREME) if odd else float(self.rng.uniform(low, high)))

    def vector(self, size=3.0):
        size = self.pick(EXTREME) if self.rng.random() < 0.02 else size
        return self.maybe_bad(tuple((self.rng.integers(-6, 7, 2) / 6 * size).tolist()))

    def flag(self):
        return self.maybe_bad(bool(self.rng.integers(2)))

    def body_type(self):
        return self.maybe_bad(self.pick(["dynamic", "dynamic", "dynamic", *bd.BodyType]))

    def shape(self):
        return self.maybe_bad(self.pick(SHAPES))

    def rows(self, count):
        rows = self.rng.uniform(-3, 3, (count, 2))
        if count and self.rng.random() < 0.1:
            rows[-1, 0] = self.pick([math.nan, 1e308])
        return self.maybe_bad(rows)

    def body_option(self):
        name = self.pick(sorted(bd.BodyOptions.__annotations__))
        if name in ("translation", "linvel"):
            return name, self.vector(self.pick([3, 3, 100]) if name == "linvel" else 3)
        if name == "user_data":
            return name, int(self.rng.integers(9))
        is_flag = bd.BodyOptions.__annotations__[name] is bool
        return name, self.flag() if is_flag else self.number()

    def collider_option(self):
        name = self.pick([*sorted(bd.ColliderOptions.__annotations__), "sensor", "events", "fluid"])
        if name in ("friction", "one_way") and self.rng.random() < 0.4:
            return name, {"friction": 0, "one_way": None}[name]
        if name in ("translation", "one_way", "surface_velocity"):
            return name, self.vector(1)
        if name == "fluid":
            fluid = bd.Fluid(self.pick([self.number(0, 3), 1000]), self.number(), self.vector(1))
            return name, self.maybe_bad(self.pick([None, fluid, fluid]))
        if name.endswith("_combine"):
            return name, self.maybe_bad(self.pick(RULES))
        if name in ("groups", "mask", "user_data"):
            return name, self.pick([0, 1, 2, ~1, ~0, 2**40])
        return name, self.flag() if name in ("sensor", "events") else self.number(0, 1)

    def options(self, option):
        return dict(option() for _ in range(self.rng.integers(4)))

    def spec(self):
        limits = self.pick([None, (-1, 1), (0, 0), (1, -1)])
        return self.pick(
            [
                lambda: bd.Revolute(self.vector(1), self.vector(1), limits, self.number()),
                lambda: bd.Wheel(self.number(0, 1e4), self.number(), self.vector(1), limits=limits),
                lambda: bd.Rod(self.number(), self.vector(1), self.vector(1)),
                lambda: bd.Friction(self.pick([math.inf, self.number(0, 30)]), self.number()),
                lambda: bd.Pulley(self.vector(), self.vector(), ratio=self.number(0.2, 3)),
                lambda: bd.Pulley((-1, 4), (1, 4), self.vector(1), self.vector(1)),
                lambda: bd.Gear(self.number(-3, 3)),
                lambda: bd.Grab(self.number(0, 100), self.vector(1), frequency=self.number(0, 40)),
                lambda: bd.Prismatic(self.vector(1), self.vector(1), self.vector(1), limits),
                lambda: bd.Weld(self.vector(1), self.vector(1)),
                lambda: bd.Rope(self.number(), self.vector(1)),
                lambda: bd.Spring(
                    self.number(), self.number(0, 1e4), self.number(), self.vector(1)
                ),
            ]
        )()


class Litter:
    """Garbage whose finaliser edits a world, and leaves more garbage for a while."""

    def __init__(self, world, errors, lives):
        self.cycle, self.world, self.errors, self.lives = self, world, errors, lives

    def __del__(self):
        CALLS["finalisers"] += 1
        world = self.world
        try:
            if self.lives % 2 and world.bodies:
                world.remove(world.bodies[self.lives % len(world.bodies)])
            else:
                world.add_body("dynamic", SHAPES[0], translation=(0, 0.4))
                world.cast_ray((0, 9), (0, -1))
        except Exception as error:
            self.errors.append(error)
        if self.lives:
            Litter(world, self.errors, self.lives - 1)


@contextlib.contextmanager
def nervous_collector(threshold):
    """Have the collector run after every few allocations."""
    before = gc.get_threshold()
    gc.set_threshold(threshold, 1, 10**6)
    try:
        yield
    finally:
        gc.set_threshold(*before)


class Side:
    """One of the twin worlds, with every handle that it ever gave out, removed ones too."""

    def __init__(self):
        self.world = bd.World()
        self.colliders = [self.world.add_collider(FLOOR, translation=(-20, -2))]
        self.bodies = [
            self.world.add_body("dynamic", SHAPES[2], translation=(0, 0.5 + y)) for y in range(2)
        ]
        self.joints = [self.world.add_joint(bd.Rope(2), *self.bodies, collide=True)]
        self.groups = [self.world.group(self.bodies)]
        self.shots = [self.world.add_projectile((9, 9), (1, 0))]
        self.bodies.append(self.world.add_body("kinematic_position", SHAPES[5], translation=(3, 2)))
        self.controllers = [bd.CharacterController(self.bodies[-1], push_mass=2)]
        self.colliders.append(self.world.add_collider(SHAPES[9], translation=(2.6, 0.39)))
        self.colliders[-1].one_way = (0, 1)
        self.world.run(0.7)
        pond = self.world.add_collider(bd.Cuboid(1.5, 1), translation=(-2.1, 1), fluid=bd.Fluid(2))
        self.colliders.append(pond)

    def add_body(self, d):
        options = {"translation": d.vector(), **d.options(d.body_option)}
        shapes = [d.shape() for _ in range(d.pick([0, 1, 1, 1, 2]))]
        self.bodies.append(self.world.add_body(d.body_type(), *shapes, **options))
        self.colliders += self.bodies[-1].colliders

    def add_bodies(self, d):
        options = d.options(d.body_option)
        group = self.world.add_bodies(d.body_type(), d.shape(), translations=d.rows(3), **options)
        self.groups.append(group)
        self.bodies += group

    def add_collider(self, d):
        owner = d.pick([self.world, d.pick(self.bodies), d.pick(self.bodies)])
        self.colliders.append(owner.add_collider(d.shape(), **d.options(d.collider_option)))

    def add_joint(self, d):
        ends = d.pick(self.bodies), d.pick(self.bodies)
        options = {"collide": d.flag(), "break_force": d.pick([math.inf, d.number(0, 50)])}
        options["at"] = d.pick([None, None, None, d.vector()])
        self.joints.append(self.world.add_joint(d.spec(), *ends, **options))

    def add_projectile(self, d):
        options = {"mass": d.number(), "radius": d.number(0, 0.1), "exclude": self.bodies[:1]}
        options["sensors"] = d.flag()
        self.shots.append(self.world.add_projectile(d.vector(), d.vector(200), **options))

    def remove(self, d):
        kinds = [self.bodies, self.colliders, self.joints, self.groups, self.shots]
        self.world.remove(d.maybe_bad(d.pick(d.pick(kinds))))

    def retype(self, d):
        d.pick(self.bodies).body_type = d.body_type()

    def set_body(self, d):
        setattr(d.pick(self.bodies), *d.body_option())

    def set_collider(self, d):
        setattr(d.pick(self.colliders), *d.pick([d.collider_option()] * 5 + [("shape", d.shape())]))

    def dig(self, d):
        maps = [each for each in self.world.colliders if isinstance(each.shape, bd.Tiles)]
        collider = d.pick(maps + self.colliders[:1])
        cell = collider.tile_at(d.vector()) or d.rng.integers(0, (2, 4))
        collider.set_tile(*cell, d.flag())

    def dig_many(self, d):
        maps = [each for each in self.world.colliders if isinstance(each.shape, bd.Tiles)]
        rows, columns, solid = d.rng.integers(0, [[2], [d.pick([2, 4, 20])], [2]], (3, 5))
        d.pick(maps + self.colliders[:1]).set_tiles(d.maybe_bad(rows), columns, d.maybe_bad(solid))

    def reshape(self, d):
        collider, mask = d.pick(self.colliders), d.maybe_bad(d.rng.random((2, 3)) < 0.7)
        shapes = bd.shapes_from(d.maybe_bad(collider.shape)) + bd.trace(mask, d.number())
        collider.shape = d.pick(shapes or SHAPES)

    def set_joint(self, d):
        joint = d.pick(self.joints)
        d.pick(
            [
                lambda: joint.set_motor(d.number(-3, 3), d.number(0, 100)),
                lambda: joint.set_servo(d.number(), d.number(0, 1e3), d.number(), d.number(0, 99)),
                lambda: joint.set_servo(d.number(), d.number(0, 1e6), 0),
                lambda: joint.set_motor(d.number(-3, 3), d.pick([0, 9, math.inf])),
                lambda: expect_finite(joint.position, joint.velocity, joint.motor_force),
                lambda: expect_finite(*joint.reaction),
                lambda: setattr(joint, "collide", d.flag()),
                lambda: setattr(joint, "spec", d.spec()),
                lambda: setattr(joint, "break_torque", d.number(0, 50)),
            ]
        )()

    def set_world(self, d):
        bounds = bd.Bounds((-4, -1), (4, 5), wrap=d.pick([True, True, False]))
        values = {
            "gravity": d.pick([(0, -9.81), d.vector(10)]),
            "dt": d.maybe_bad(d.pick([1 / 60, 1 / 60, 1 / 240, 0.1])),
            "substeps": d.maybe_bad(d.pick([1, 2])),
            "max_substeps": d.maybe_bad(d.pick([1, 3, 4, 8])),
            "iterations": d.maybe_bad(d.pick([0, 1, 10])),
            "allow_sleep": d.flag(),
            "length_unit": d.maybe_bad(d.pick([1, 1, 10])),
            "bounds": d.maybe_bad(d.pick([None, bounds])),
        }
        setattr(self.world, *d.pick(list(values.items())))

    def push(self, d):
        body, vector, point = d.pick(self.bodies), d.vector(10), d.vector()
        method, *arguments = d.pick(
            [
                *((name, vector) for name in ("add_force", "apply_force", "apply_impulse")),
                *(
                    (name, vector, point)
                    for name in (
                        "add_force_at_point",
                        "apply_force_at_point",
                        "apply_impulse_at_point",
                    )
                ),
                *((n, d.number()) for n in ("add_torque", "apply_torque", "apply_torque_impulse")),
                ("reset_forces",),
                ("reset_torques",),
            ]
        )
        getattr(body, method)(*arguments, wake_up=d.flag())

    def ignore(self, d):
        bodies = d.pick([d.pick(self.groups), self.bodies[-3:], self.bodies[:2], self.world.bodies])
        self.world.ignore_collisions(d.maybe_bad(bodies), d.pick([True, d.flag()]))

    def explode(self, d):
        self.world.explode(d.vector(), d.number(0, 4), d.number(-2, 9), exclude=self.bodies[:1])

    def weigh(self, d):
        d.pick(self.bodies).set_additional_mass_properties(d.number(), d.vector(1), d.number())

    def aim(self, d):
        body = self._position_based(d)
        if d.pick([True, False]):
            body.set_next_kinematic_translation(d.vector())
        else:
            body.set_next_kinematic_rotation(d.number(-9, 9))

    def walk(self, d):
        controller = d.pick(self.controllers)
        d.pick(
            [
                *[lambda: controller.move(d.vector(0.5))] * 3,
                controller.drop_through,
                lambda: controller.fits(d.shape(), d.vector(1)),
                lambda: setattr(controller, "offset", d.number(0, 0.1)),
            ]
        )()

    def add_controller(self, d):
        options = {"step_height": d.number(0, 0.4), "push_mass": d.number()}
        options["push_force"] = d.maybe_bad(d.pick([None, 0, 50, math.inf]))
        self.controllers.append(bd.CharacterController(self._position_based(d), **options))

    def _position_based(self, d):
        fit = [b for b in self.world.bodies if b.body_type == "kinematic_position"]
        return d.pick(fit + self.bodies[:1])

    def sleep(self, d):
        getattr(d.pick(self.bodies), d.pick(["sleep", "sleep", "wake_up"]))()

    def bulk(self, d):
        group = d.pick(self.groups)
        rows, number = d.rows(len(group)), d.number()
        d.pick(
            [
                lambda: setattr(group, "translations", rows),
                lambda: setattr(group, "linvels", rows),
                lambda: setattr(group, "rotations", number),
                lambda: setattr(group, "angvels", number),
                lambda: group.apply_forces(rows, d.flag()),
                lambda: group.apply_impulses(rows, d.flag()),
                lambda: group.set_next_kinematic_translations(rows),
                lambda: group.add_collider(d.shape(), friction=[number] * len(group)),
                lambda: group.separate(number),
                lambda: group.apply_torques(number, d.flag()),
                lambda: group.apply_impulses_at_points(rows, d.vector(), d.flag()),
                lambda: group.set_next_kinematic_rotations(number),
                lambda: self.groups.append(group[d.rng.random(len(group)) < 0.7]),
                lambda: self.world.joint_group(self.joints[-2:]).set_motors(number, d.number()),
                lambda: self.world.joint_group(self.joints[-1:]).set_servos(number, 99, d.number()),
            ]
        )()

    def query(self, d):
        world, sensors = self.world, d.flag()
        hits = d.pick(
            [
                lambda: [world.cast_ray(d.vector(), d.vector(), sensors=sensors)],
                lambda: world.cast_ray_all(d.vector(), d.vector(), d.number(0, 9)),
                lambda: [world.cast_shape(d.shape(), d.vector(), d.vector(), d.number(0, 9))],
                lambda: [world.project_point(d.vector(), sensors=sensors)],
                lambda: world.intersect_shape(d.shape(), d.vector(), d.number())[:0],
                lambda: d.pick(self.bodies).contacts,
                lambda: [(c := d.pick(self.colliders)).aabb, c.outlines(), c.overlaps][:0],
            ]
        )()
        assert all(np.isfinite([*hit.point, *hit.normal]).all() for hit in hits if hit)

    def scan(self, d):
        count = d.pick([3, 30])
        each = d.pick([None, d.maybe_bad([d.pick(self.bodies) for _ in range(count)])])
        scan = self.world.cast_rays(d.rows(count), d.vector(), sensors=d.flag(), exclude_each=each)
        assert np.isfinite([scan.points, scan.normals]).all()

    def feel(self, d):
        bodies = self.world.bodies
        self.felt = {
            tuple(self.world.group(bodies).touching.tolist()),
            tuple(body.is_touching for body in bodies),
            tuple(bool(body.contacts) for body in bodies),
        }

    def step(self, d):
        self.world.step()

    def run(self, d):
        steps = d.pick([1e-7, 0.1, 1.1, 2.5, 8, 8, 40])
        self.world.run(d.maybe_bad(steps * self.world.dt))

    def advance(self, d):
        self.world.advance(d.maybe_bad(d.pick([0.001, 0.02])))

    def restore(self, d):
        saved = self.world.snapshot()
        vars(self).update(copy.deepcopy(vars(self)))
        assert json.loads(self.world.snapshot()) == json.loads(saved)

    def _moment(self):
        """A controller's options are no part of a world, so they are kept by hand."""
        lists = {name: list(value) for name, value in vars(self).items() if type(value) is list}
        return self.world.checkpoint(), lists, [vars(each)["_offset"] for each in self.controllers]

    def _go_back(self, moment):
        checkpoint, lists, offsets = moment
        self.world.rewind(checkpoint)
        vars(self).update({name: list(things) for name, things in lists.items()})
        for controller, offset in zip(self.controllers, offsets, strict=True):
            vars(controller)["_offset"] = offset

    def _perform(self, calls):
        """What each call leaves behind, to the bit."""
        trace = []
        for action, number in calls:
            refusals = () if action == "step" else (ValueError, TypeError, bd.RemovedError)
            with contextlib.suppress(*refusals):
                getattr(self, action)(Dice([number, len(self.bodies)]))
            trace.append((state(self.world), [describe(event) for event in self.world.events]))
        return trace, self.world.snapshot()


STEPS = ["step", "run", "advance"]
ACTIONS = [name for name in vars(Side) if not name.startswith("_")]
ACTIONS += ["step", "step", "run", "set_body", "set_body", "set_collider", "retype", "sleep"]


def state(world):
    group = world.group(world.bodies)
    values = np.column_stack([group.poses(), group.linvels, group.angvels, group.sleeping])
    assert np.isfinite(values).all()
    assert not values[group.sleeping, 3:6].any()
    return values.tobytes()


def expect_finite(*values):
    assert np.isfinite(values).all()


def describe(event):
    values = (getattr(event, field.name) for field in dataclasses.fields(event))
    return [describe(v) if isinstance(v, bd.Hit) else getattr(v, "id", v) for v in values]


def assert_same(ours, theirs):
    if ours != theirs:
        place = next(i for i, byte in enumerate(ours) if byte != theirs[i])
        raise AssertionError([each[max(place - 200, 0) : place + 80] for each in (ours, theirs)])


def afresh(world):
    """A world in the same state whose solver starts from no forces. What bore a load still does."""
    saved = json.loads(world.snapshot())
    saved["contacts"] = [[*contact[:3], [1e-30, 0]] for contact in saved["contacts"]]
    for joint in filter(lambda joint: joint["solved"], saved["joints"]):
        joint["solved"] = {name: joint["solved"][name] for name in CARRIED.values()}
    return bd.World.restore(json.dumps(saved))


def is_ambiguous(world):
    for body in filter(lambda body: body.body_type == "dynamic", world.bodies):
        for contact in body.contacts:
            lowers, uppers = np.array([contact.collider.aabb, contact.own_collider.aabb]).swapaxes(
                0, 1
            )
            if body.lock_x or body.lock_y or (uppers.min(axis=0) - lowers.max(axis=0) > 0.02).all():
                return True
    return False


def fixed_poses(world):
    return {b.id: (b.translation, b.rotation) for b in world.bodies if b.body_type == "fixed"}


class Twins(RuleBasedStateMachine):
    """Every call goes to one world. Those that it accepts go to its twin, on shuffled rows."""

    finaliser_errors = []  # noqa: RUF012 (of all runs, since a finaliser may come late)

    @initialize()
    def start(self):
        self.side, self.touching, self.marks = Side(), set(), []
        shuffle_rows(0)
        self.twin = Side()

    @rule(action=st.sampled_from(ACTIONS), seed=st.integers(0, 2**32))
    def call(self, action, seed):
        CALLS["made"] += 1
        if seed % 29 == 7 and action != "restore":
            self.rehearse_among_finalisers(action, seed)
        if action == "restore":
            self.marks.clear()
        elif seed % 23 == 5:
            self.travel_in_time(Dice(seed))
        fixed = fixed_poses(self.side.world)
        with warnings.catch_warnings():
            warnings.simplefilter("error")
            warnings.simplefilter("ignore", bd.OverflowWarning)
            try:
                getattr(self.side, action)(Dice([seed, len(self.side.bodies)]))
            except (ValueError, TypeError, bd.RemovedError) as error:
                assert action not in ("step", "restore") and len(str(error)) > 20, error
                CALLS["refused"] += 1
                accepted = False
            else:
                shuffle_rows(seed)
                getattr(self.twin, action)(Dice([seed, len(self.twin.bodies)]))
                accepted = True
        world = self.side.world
        assert state(world) == state(self.twin.world)
        for group in self.side.groups:
            if not any(body.removed for body in group):
                assert group.poses().tolist() == [[*b.translation, b.rotation] for b in group]
                assert group.poses(True).tolist() == [list(b.pose(True)) for b in group]
        if action == "feel" and accepted:
            assert len(self.side.felt) == 1
        if not accepted:
            self.compare_snapshots()
        if action in STEPS and accepted:
            assert fixed_poses(world) == fixed
            self.pair_up(world.events)
        elif accepted and seed % 7 == 3:
            self.compare_with_a_fresh_world()

    def compare_with_a_fresh_world(self):
        """After an edit, a solver that remembers must do what one does that starts from nothing.

        Nothing is asked where there is no one answer: with bodies deep in each other, with a lock
        that shares a load with a contact, at wild speeds, or where a fresh world's own result
        depends on its iterations, as in a jam.
        """
        worlds = [self.side.world, self.twin.world]
        if all([is_ambiguous(world) for world in worlds]):  # noqa: C419 (both must be asked)
            return
        worlds += [afresh(worlds[0]) for _ in range(2)]
        speeds, usual = [], worlds[0].iterations
        for world, iterations in zip(worlds, (300, 300, 300, 21), strict=True):
            world.iterations = iterations
            with warnings.catch_warnings():
                warnings.simplefilter("ignore", bd.OverflowWarning)
                world.run(2 * world.dt)
            world.iterations, group = usual, world.group(world.bodies)
            speeds.append(np.column_stack([group.linvels, group.angvels]))
        self.pair_up(worlds[0].events)
        ours, _, fresh, hasty = speeds
        if np.abs(fresh - hasty).max(initial=0) < 1e-4 and np.abs(fresh).max(initial=0) < 30:
            CALLS["compared"] += 1
            assert np.abs(ours - fresh).max(initial=0) < 0.02 * (1 + np.abs(fresh).max(initial=0))

    def travel_in_time(self, d):
        """Keep this moment with a future of it. Then rewind to any moment, and replay that."""
        sides, possible = (self.side, self.twin), [name for name in ACTIONS if name != "restore"]
        calls = [(d.pick(d.pick([possible, STEPS])), int(d.rng.integers(2**32))) for _ in range(6)]
        moments = [side._moment() for side in sides]
        with warnings.catch_warnings():
            warnings.simplefilter("ignore", bd.OverflowWarning)
            future = self.side._perform(calls)
            self.marks.append((moments, set(self.touching), calls, future))
            moments, touching, calls, future = d.pick(self.marks)
            self.side._go_back(moments[0])
            again = self.side._perform(calls)
            assert again[0] == future[0]
            assert_same(again[1], future[1])
        for side, moment in zip(sides, moments, strict=True):
            side._go_back(moment)
        self.touching = set(touching)
        CALLS["made"] += 2 * len(calls)
        CALLS["replays"] += 1

    def rehearse_among_finalisers(self, action, seed):
        """Make the call on a copy, which finalisers edit until some time after it is dropped."""
        side, dice = copy.deepcopy(self.side), Dice(seed)
        with warnings.catch_warnings():
            warnings.simplefilter("ignore", bd.OverflowWarning)
            with nervous_collector(1 + seed % 97):
                Litter(side.world, self.finaliser_errors, lives=seed % 11)
                with contextlib.suppress(ValueError, TypeError, bd.RemovedError):
                    getattr(side, action)(dice)
                side.world.step()
            assert side.world.snapshot()  # it refuses NaN and infinity

    def compare_snapshots(self):
        """Saving refuses NaN and infinity too."""
        assert_same(self.side.world.snapshot(), self.twin.world.snapshot())

    def pair_up(self, events):
        for event in events:
            if isinstance(event, bd.CollisionEvent):
                pair = event.collider1.id, event.collider2.id
                assert event.started == (pair not in self.touching)
                assert np.isfinite([*event.point, *event.normal, event.impulse]).all()
                self.touching ^= {pair}
            elif isinstance(event, bd.ImpactEvent):
                assert np.isfinite([*event.point, *event.normal]).all() and event.speed > 0

    def teardown(self):
        if hasattr(self, "side"):
            world = self.side.world
            self.compare_snapshots()
            for thing in (*world.bodies, *world.colliders):
                world.remove(thing)
            world.step()
            self.pair_up(world.events)
            assert not (self.touching or self.finaliser_errors)


def drive(number, examples):
    options = settings(
        max_examples=examples,
        stateful_step_count=100,
        deadline=None,
        database=None,
        suppress_health_check=list(HealthCheck),
    )
    run_state_machine_as_test(seed(number)(type("Twins", (Twins,), {})), settings=options)


def main(arguments):
    if arguments[0] == "--seed":
        with contextlib.suppress(ImportError):
            import resource

            resource.setrlimit(resource.RLIMIT_AS, (2**31, 2**31))
        drive(int(arguments[1]), 250)
        print(CALLS["made"], CALLS["refused"])
        return
    made = refused = 0
    number = int(arguments[1]) if len(arguments) > 1 else 1
    while made < int(arguments[0]):
        command = [sys.executable, __file__, "--seed", str(number)]
        counts = subprocess.run(command, stdout=subprocess.PIPE, timeout=600, check=True).stdout
        made, refused = made + int(counts.split()[0]), refused + int(counts.split()[1])
        print(f"seed {number}: {made:,} calls so far, {refused:,} refused", flush=True)
        number += 1


if __name__ == "__main__":
    main(sys.argv[1:])
