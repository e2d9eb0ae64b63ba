"""The solves that keep a fast body from sinking into what lies in its way.

A body should move by no more than its `max_travel` in the solve in which it meets something. In a
large pile only passing through counts, so there its `thickness` is the limit.
"""

from __future__ import annotations

import math
from typing import TYPE_CHECKING

import numpy as np

from .._geometry.convex import around, dot, swept
from .._munk import islands, table
from .records import Piece

if TYPE_CHECKING:
    from .sim import Sim

_HOPELESS = 8  # times its reach: a body that moves so far in the shortest solve is a case for CCD
# With more fast bodies than this number and this share, searching costs as much as solving.
_FEW_FAST, _SHARE_FAST = 48, 0.05


def solves_to_land(sim: Sim, dt: float, solves: int, most: int) -> int:
    """From `solves` to `most`, for a substep of `dt` seconds."""
    if len(sim.space.proxies) < 2 or not (fast := _fast_bodies(sim, dt, solves)):
        return solves
    fast = [each for each in fast if each[1] < _HOPELESS * most * table.reach.item(each[2])]
    is_crowd = len(fast) > _FEW_FAST + len(sim.space.awake().rows) * _SHARE_FAST
    longest = max([way for _, way, _ in fast], default=0.0)
    for need, way, row in sorted(fast, reverse=True):
        if need <= solves or solves == most:
            break
        need = need if is_crowd else min(need, way / _allowed_travel(sim, row, longest, dt))
        solves = max(solves, math.ceil(min(need, most)))
    return solves


def _fast_bodies(sim: Sim, dt: float, solves: int) -> list[tuple[float, float, int]]:
    """The solves that each would need, its way, and its row."""
    awake = sim.space.awake()
    if awake.few is not None:
        linvel, angvel = table.linvel.item, table.angvel.item
        return [
            (way / limit, way, row)
            for row, radius, limit in awake.few_limited
            if (way := (abs(linvel(row)) + abs(angvel(row)) * radius) * dt) > limit * solves
        ]
    rows = awake.limited
    ways = (np.abs(table.linvel[rows]) + np.abs(table.angvel[rows]) * awake.spin_radii) * dt
    if not len(fast := (ways > awake.max_travels * solves).nonzero()[0]):
        return []
    rows, ways, in_piles = rows[fast], ways[fast], sim.iterations.in_large_islands(rows[fast])
    needs = ways / np.where(in_piles, table.thickness[rows], table.max_travel[rows])
    return list(zip(*(each[needs > solves].tolist() for each in (needs, ways, rows)), strict=True))


def _allowed_travel(sim: Sim, row: int, longest_way: float, dt: float) -> float:
    """In one solve, given what lies in its way."""
    pieces, allowed = sim.contents.pieces_of(row), math.inf
    # What it meets may be on its way too, and the broad phase is a move behind.
    reach, flags = table.reach.item(row) + 2 * longest_way, table.flags.item(row)
    box = swept(around(table.center.item(row), reach), table.linvel.item(row) * dt)
    for other in sim.index.near(pieces, box) if pieces else ():
        collider = other.collider
        if collider.sensor or not (flags | table.flags.item(other.row)) & table.DYNAMIC:
            continue
        for piece in pieces:
            if collider.meets(piece.collider) and not piece.collider.sensor:
                if (depth := _depth_in(row, pieces, other, dt)) > table.max_travel.item(row):
                    if islands.is_asleep(other.row) or not sim.iterations.in_large_islands(
                        other.row
                    ):
                        return table.max_travel.item(row)
                    if depth > table.thickness.item(row):
                        allowed = table.thickness.item(row)
                break
    return allowed


def _depth_in(row: int, pieces: list[Piece], other: Piece, dt: float) -> float:
    """How far a body may pass the plane between it and a piece.

    So one that rolls along a floor or flies past a wall does not count.
    """
    center, turn = table.center.item(row), table.turn.item(row)
    distance, normal = other.placed().distance(center)
    motion = table.linvel.item(row) - table.velocity_at(other.row, center - normal * distance)
    swing = abs(table.angvel.item(row)) * table.spin_radius.item(row)
    depth: float = (swing - (motion / normal).real) * dt
    if depth <= table.max_travel.item(row):
        return depth
    extent = table.reach.item(row)
    if len(pieces) == 1:
        extent = pieces[0].local.support(-normal / turn) + dot(table.cog.item(row), normal / turn)
    return depth - max(distance - extent, 0.0)
