"""No call aborts, hangs, leaks or poisons a world."""

import math
import re
import sys
import weakref

import crowd
import machine
import numpy as np
import pytest
import traps
from builders import BOX, box, close, floored, play, python, sized

import bodies as bd


def test_what_kills_raw_pymunk_does_no_harm():
    names = [name for name in traps.TRAPS if not re.search("thousands|huge|heap", name)]
    code = f"import traps\nfor name in {names}: getattr(traps, name)(); print(name, flush=True)"
    assert python(code).split() == names


@pytest.mark.sample(0)
@pytest.mark.parametrize("flags", [(), ("-O",)])
@pytest.mark.parametrize("trap", traps.TRAPS)
def test_each_trap_is_harmless_in_a_new_interpreter_with_or_without_asserts(trap, flags):
    assert python(f"import traps; traps.{trap}(); print('done')", *flags) == "done\n"


def test_random_calls_keep_every_invariant():
    machine.drive(0, examples := sized(12, 50))
    calls = machine.CALLS
    assert calls["made"] > 2 * calls["refused"] > 10 * examples
    assert calls["finalisers"] > 2 * examples and calls["replays"] > 0.6 * examples


@pytest.mark.sample(0)
@pytest.mark.parametrize("seed", range(8))
def test_random_calls_among_crowds_stay_finite_and_replay_to_the_bit(seed):
    crowd.play(seed)


OVERFLOWS = {
    "force": lambda body: body.add_force((1e308, 1e308)),
    "forces": lambda body: [body.add_force_at_point((1e308, 0), (0, 9)) for _ in range(3)],
    "torque": lambda body: body.apply_torque(-1e308),
    "impulse": lambda body: body.apply_impulse((0, -1e308)),
    "bulk force": lambda body: body._world.group([body]).apply_forces((0, -1e308)),
    "bulk impulse": lambda body: body._world.group([body]).apply_impulses((1e308, 1e308)),
}


@pytest.mark.parametrize("overflow", OVERFLOWS)
def test_a_body_that_overflows_is_put_back_and_disabled_and_the_rest_go_on(overflow):
    world = floored()
    lower, victim, falling = box(world), box(world, 0, 1.5), box(world, 9, 50)
    victim.colliders[0].density = 0.01
    play(world, 10)
    place = victim.translation
    OVERFLOWS[overflow](victim)
    with pytest.warns(bd.OverflowWarning, match=f"RigidBody {victim.id}") as caught:
        play(world, 50)
    assert len(caught) == 1
    assert (victim.enabled, victim.translation, victim.linvel) == (False, place, (0, 0))
    assert (*lower.translation, falling.linvel.y) == close((0, 0.5, -9.81), 0.01)
    victim.enabled = True
    play(world, 60)
    assert victim.is_sleeping


@pytest.mark.parametrize("crowd", [0, 20, 500])
@pytest.mark.parametrize("speed", [3.6e9, 1e12])
def test_a_body_that_leaves_the_range_of_coordinates_is_disabled_where_it_last_was(speed, crowd):
    world = bd.World((0, 0))
    others = world.add_bodies("dynamic", translations=[(x, 9) for x in range(crowd)], linvel=(0, 6))
    body = box(world, 9e8, 0, "kinematic_velocity", linvel=(speed, 0))
    with pytest.warns(bd.OverflowWarning):
        play(world, 5)
    assert (body.enabled, body.translation.x) == (False, close(9.6e8 if speed < 1e12 else 9e8, 1))
    assert others.translations[:, 1].tolist() == close([9.5] * crowd)


def fail(_):
    raise KeyError("mine")


def test_an_exception_from_user_code_reaches_the_caller_and_the_world_goes_on():
    world = floored()
    crate = box(world, 0, 3)
    for call in (world.run, world.advance):
        with pytest.raises(KeyError, match="mine"):
            call(0.2, fail)
    with pytest.raises(KeyError, match="mine"):
        world.cast_ray((0, 9), (0, -1), predicate=fail)
    assert (world.time, world.advance(0)) == (0, 0)
    play(world, 120)
    assert crate.is_sleeping


def test_stepping_from_inside_user_code_is_refused():
    world = floored()
    with pytest.raises(RuntimeError, match="inside its own before_step or predicate"):
        world.run(1, lambda world: world.step())
    with pytest.raises(RuntimeError, match="inside its own before_step or predicate"):
        world.intersect_point((0, 0), predicate=lambda _: world.advance(1))
    assert world.run(1) == 60


@pytest.mark.parametrize(
    ("call", "error", "message"),
    [
        (
            lambda w: w.add_body("static"),
            ValueError,
            "body_type must be one of 'dynamic'.*'static'",
        ),
        (lambda w: w.add_body("fixed", (1, 1)), TypeError, r"shape must be.*Ball.*\(1, 1\)"),
        (lambda w: w.add_body("fixed", BOX, rotaton=1), TypeError, "did you mean 'rotation'"),
        (lambda w: w.add_body("fixed", BOX, friction=1), TypeError, "friction.*add_collider"),
        (lambda w: w.add_body("fixed", BOX, translation="12"), TypeError, "translation.*'12'"),
        (lambda w: w.add_body("fixed", translation=(1, 2, 3)), ValueError, "translation.*pair"),
        (lambda w: w.add_body("fixed", translation=(2e9, 0)), ValueError, r"within ±1e\+09"),
        (lambda w: w.add_body("dynamic", lock_x="no"), TypeError, "lock_x must be True or False"),
        (lambda w: w.add_body("dynamic", linear_damping=-1), ValueError, "linear_damping.*-1"),
        (lambda w: w.add_collider(BOX, mask=2**32), ValueError, "mask.*4294967296"),
        (lambda w: w.add_collider(BOX, one_way=(0, 0)), ValueError, "one_way must not be zero"),
        (lambda w: w.add_projectile((0, 0), (math.nan, 0)), ValueError, "velocity.*nan"),
        (lambda w: w.remove(box(bd.World())), ValueError, "another world"),
        (lambda w: w.remove(None), TypeError, "must be a body"),
        (lambda w: w.run(-1), ValueError, "duration.*-1"),
        (lambda w: w.run(1e300), ValueError, "duration"),
        (lambda w: w.advance(math.nan), ValueError, "frame_time.*nan"),
        (lambda w: w.run(1, 5), TypeError, "before_step must be a function"),
        (lambda w: setattr(w, "dt", 0), ValueError, "dt.*0"),
        (lambda w: setattr(w, "substeps", 1.5), TypeError, "substeps must be an integer"),
        (lambda w: bd.Cuboid(1, 0), ValueError, "hy.*0"),
        (lambda w: bd.Segment((1, 1), (1, 1)), ValueError, "use Ball"),
        (lambda w: bd.Tiles(["#.", ".."]), TypeError, "for text"),
        (lambda w: bd.Tiles([[1, 1], [1]]), ValueError, "row 1"),
        (lambda w: bd.Bounds((0, 0), (0, 1)), ValueError, "lower must lie below"),
        (lambda w: bd.RigidBody(), TypeError, "World.add_body"),
        (lambda w: bd.Polygon(bd.heading(np.arange(10_001))), ValueError, "limit is 10,000"),
        (lambda w: bd.Tiles(np.ones((5000, 5000), bool)), ValueError, "limit is 16,000,000"),
        (lambda w: bd.World.restore(bytes(2**29 + 1)), ValueError, "too large"),
    ],
)
def test_a_bad_argument_is_named_and_changes_nothing(call, error, message):
    world = floored()
    box(world)
    play(world, 60)
    before = world.snapshot()
    with pytest.raises(error, match=message):
        call(world)
    assert world.snapshot() == before


def test_any_pair_of_numbers_goes_in_and_a_vec2d_comes_out():
    body = box(bd.World())
    for pair in ([1, 2], np.array([1, 2], np.float32), (np.int8(1), 2.0), bd.Vec2d(1, 2)):
        body.translation = pair
        assert type(body.translation) is bd.Vec2d and body.translation == (1, 2)


def test_a_removed_body_lets_go_of_its_user_data_at_once():
    world, sprite = floored({"events": True}), set()
    collider_id = box(world, user_data=sprite).colliders[0].id
    alive, sprite = weakref.ref(sprite), None
    world.step()
    world.remove(world.bodies[0])
    (stop,) = play(world, 1)
    assert (stop.collider2.id, stop.collider2.body.user_data) == (collider_id, alive())
    del stop
    world.step()
    assert alive() is None


@pytest.mark.sample(0)
@pytest.mark.skipif(sys.platform != "linux", reason="reads the process's size from /proc")
@pytest.mark.parametrize(
    ("count", "cycle"),
    [
        (100_000, "body = box(world, 0, 0.6); i % 9 or world.step(); world.remove(body)"),
        (
            1000,
            "w = floored(); row = [box(w, x) for x in range(20)]; row[0].sleep();"
            "[w.add_joint(bd.Rope(1), row[0], b) for b in row[1:3]]; w.step(); w.snapshot()",
        ),
    ],
    ids=["added and removed bodies", "dropped worlds"],
)
def test_nothing_leaks(count, cycle):
    code = f"""
        import gc, os
        world = floored({{"events": True}})

        def size_after(count):
            for i in range(count):
                {cycle}
                i % 50 or gc.collect(1 if count > 2000 else 2)
            gc.collect()
            return int(open("/proc/self/statm").read().split()[1]) * os.sysconf("SC_PAGESIZE")

        before = size_after({count // 10})
        print(size_after({count}) - before)
    """
    assert int(python(code)) < 1_000_000


@pytest.mark.skipif(sys.platform != "linux", reason="uses prctl")
def test_the_error_names_the_cause_where_no_memory_may_be_writable_and_executable():
    code = """
        import ctypes
        if ctypes.CDLL(None).prctl(65, *map(ctypes.c_ulong, (1, 0, 0, 0))):  # PR_SET_MDWE
            raise SystemExit(print("unsupported"))
        try:
            worlds = [bd.World() for _ in range(500)]  # more than the callbacks' first page holds
        except RuntimeError as error:
            print(error)
    """
    if (output := python(code)) == "unsupported\n":
        pytest.skip("needs Linux 6.3")
    assert "MemoryDenyWriteExecute" in output
