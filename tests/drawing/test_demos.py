"""The demos show what they say, and their command line works."""

import os
import random
import re
import subprocess
import sys
from itertools import pairwise

import pytest
from builders import ROOT, sized

import bodies as bd
from demos import DEMOS


def finish(name):
    demo = DEMOS[name]()
    for _ in range(demo.steps):
        demo.advance(demo.world.dt)
    return demo


def command(*arguments, display="", **options):
    options = {"stderr": subprocess.PIPE} | options
    return subprocess.run(
        [sys.executable, "-m", "demos", *map(str, arguments)],
        cwd=ROOT,
        env=os.environ | {"DISPLAY": display},
        stdout=subprocess.PIPE,
        text=True,
        timeout=120,
        **options,
    )


def test_warehouse_the_winch_fills_the_bay_and_the_player_stands_its_ground():
    demo = finish("warehouse")
    assert demo.delivered() == list(demo.crates[:3]) and demo.hits > 1
    assert demo.player.translation.get_distance((-10.5, 0)) < 0.05
    demo.on_key("up")
    demo.held = {"up"}
    demo.world.run(0.5, demo.before_step)
    assert demo.player.linvel.y == pytest.approx(4, abs=0.06)


def test_harbour_the_crane_ships_crates_and_the_player_can_take_over():
    demo = finish("harbour")
    assert demo.shipped >= 2 and demo.lost == 0
    assert all(abs(boat.rotation) < 0.2 and 0 < boat.translation.y < 0.4 for boat in demo.boats)
    demo.on_key("left")
    demo.held = {"left", "up"}
    demo.world.run(6, demo.before_step)
    assert demo.luff.position == pytest.approx(2.8, abs=0.01) and demo.hoist.position < 1.1


def test_platform_only_the_teleport_loses_its_crates():
    for ride in finish("platform").rides:
        worst = max(ride.worst_slip, ride.worst_sink)
        assert worst > 20 if ride.way == "teleport" else worst < 1


def test_platform_puts_back_a_crate_that_was_dragged_off():
    demo = DEMOS["platform"]()
    ride = demo.rides[0]
    ride.crate.translation -= (3.5, 0)
    demo.world.run(2, demo.before_step)
    assert ride.error.length < 2


def test_bullets_only_a_plain_shot_at_a_loose_plate_passes():
    demo = finish("bullets")
    assert [lane for lane in range(6) if demo.counts[lane, "passed"]] == [2]
    assert all(demo.counts[lane, "stopped"] > 10 for lane in (0, 1, 3, 4, 5))


def test_bullets_draws_no_trail_through_a_crate():
    demo = finish("bullets")
    trails = [demo.clear_part_of(shot) for shot in demo.shots if shot.lane == 5]
    points = [
        a.interpolate_to(b, k / 50) for t in trails for a, b in pairwise(t) for k in range(50)
    ]
    assert points and not any(demo.world.intersect_point(point, mask=1) for point in points)


def test_body_types_meet_as_the_table_says():
    outcomes = [meeting.outcome for meeting in finish("body-types").meetings]
    kinematic = ["pushes it"] + ["passes through"] * 3
    assert outcomes == ["pushes it"] + ["is stopped"] * 3 + kinematic * 2


@pytest.mark.sample(0)
def test_sleep_all_fall_asleep_and_a_click_wakes_one_island():
    demo = finish("sleep")
    demo.world.run(3, demo.before_step)
    assert demo.crates.sleeping.all()
    demo.on_click(demo.piles[7][3].translation)
    assert set(demo.world.active_bodies) == set(demo.piles[7])


def test_integrators_prints_errors_that_halve_with_the_step():
    rows = re.findall(r"([\d.]+) +([\d.]+) (?:m|rad)$", finish("integrators").report(), re.M)
    assert len(rows) == 15
    for first in range(0, 15, 5):
        ours = [float(error) for _, error in rows[first : first + 5]]
        assert [ours[i] / ours[i + 1] for i in range(4)] == pytest.approx([2] * 4, abs=0.25)


def test_ship_the_chaser_arrives_without_overshoot():
    demo = finish("ship")
    assert demo.arrivals >= 4 and demo.overshoot < 1e-9


@pytest.mark.sample(0)
def test_crowd_keeps_its_distance_inside_walls_and_on_a_torus():
    demo = finish("crowd")
    for _ in range(2):
        assert len(demo.agents.pairs_within(0.3)) == 0
        assert (demo.agents.translations >= 0).all() and demo.agents.translations.max() <= 96
        demo.on_key("t")
        demo.world.run(1, demo.before_step)


def test_platformer_the_scripted_player_finishes_with_every_coin():
    demo = finish("platformer")
    assert demo.finish < demo.world.time and demo.coins == demo.total
    assert demo.soil.shape.area == 4 and not demo.stops


def test_platformer_a_key_takes_over_from_the_script():
    demo = DEMOS["platformer"]()
    demo.on_key("left")
    demo.held = {"left"}
    demo.world.run(1, demo.before_step)
    assert demo.hero.translation == pytest.approx(bd.Vec2d(1.36, 0.76))


def test_joints_the_bridge_bears_the_car_and_not_the_boulder():
    demo = finish("joints")
    assert demo.car.translation.x > 18 and demo.car.translation.y > 3 and demo.broken


@pytest.mark.sample(0)
def test_siege_the_towers_stand_until_the_script_brings_them_down():
    calm = DEMOS["siege"]()
    calm.on_key("up")
    for _ in range(180):
        calm.advance(calm.world.dt)
    assert (calm.broken, calm.guards, calm.world.active_bodies) == (0, 5, ())
    demo = finish("siege")
    assert (demo.guards, len(demo.blasts)) == (0, 1) and demo.broken > 10


def test_pinball_the_script_launches_scores_and_flips():
    demo = finish("pinball")
    assert demo.score >= 1000 and demo.lost < 4


@pytest.mark.sample(1)
@pytest.mark.parametrize("seed", range(3))
def test_pinball_no_ball_escapes_a_wild_player(seed):
    demo, dice = DEMOS["pinball"](), random.Random(seed)
    demo.on_key("space")
    inside = bd.World()
    inside.add_collider(bd.Polygon(demo.table.colliders[0].shape.points))
    for step in range(sized(400, 1500)):
        if step % 7 == 0:
            demo.held = {key for key in ("left", "right", "space") if dice.random() < 0.5}
        if step % 50 == 0:
            demo.ball.linvel = bd.heading(dice.uniform(0, 7)) * dice.uniform(20, 200)
        demo.advance(demo.world.dt)
        assert inside.project_point(demo.ball.translation).distance < -0.3


def test_the_command_lists_the_demos_and_suggests_the_nearest():
    listing = command().stdout
    assert all(name in listing for name in DEMOS) and len(DEMOS) == 13
    done = command("platfrom")
    assert done.returncode == 2 and "did you mean 'platform'?" in done.stderr


@pytest.mark.sample(1)
@pytest.mark.skipif(sys.platform != "linux", reason="other systems always have a display")
@pytest.mark.parametrize("display", ["", ":9999"])
def test_without_a_display_it_says_so_and_runs_headless(display):
    done = command("bullets", "--steps", 30, display=display)
    assert done.stdout.startswith("No display was found") and "passed" in done.stdout
    assert (done.returncode, done.stderr) == (0, "")


@pytest.mark.sample(0)
@pytest.mark.skipif(sys.platform == "win32", reason="needs a pseudo-terminal")
def test_a_long_run_shows_progress_on_a_terminal_only():
    assert command("ship", "--headless", "--steps", 1100).stderr == ""
    screen, terminal = os.openpty()
    command("ship", "--headless", "--steps", 1100, stderr=terminal)
    shown = os.read(screen, 4096)
    os.close(screen), os.close(terminal)
    assert b"50% of 1,100 steps" in shown


@pytest.mark.sample(1)
@pytest.mark.parametrize("name", DEMOS)
def test_every_demo_takes_a_screenshot(opengl, name, tmp_path):
    done = command(name, "--headless", "--steps", 20, "--screenshot", tmp_path / "shot.png")
    assert (done.returncode, done.stderr) == (0, "")
    assert (tmp_path / "shot.png").stat().st_size > 10_000


@pytest.mark.sample(0)
def test_a_window_closes_after_its_steps(x_display, tmp_path):
    done = command(
        "bullets", "--steps", 20, "--screenshot", tmp_path / "shot.png", display=x_display
    )
    assert done.stdout == command("bullets", "--headless", "--steps", 20).stdout
    assert (tmp_path / "shot.png").stat().st_size > 10_000
