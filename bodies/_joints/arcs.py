"""Aim each joint at where its anchors must be after the move, as SHAKE does.

A row holds J v, which is only the part of a move that is linear in the velocities. A body that
turns by φ carries an arm r to r e^(iφ), so a move of h seconds changes a joint's coordinates by

    ΔC = J v h + R(v)

The joint keeps its coordinates if J v = -R / h, its `arc`. That depends on the velocities that the
solve ends with, so the joints are aimed again until it stays. Such a step is symplectic: joints do
no work, and keep angular momentum.

Every row's share of the arc is the part along its direction. R comes from the functions here.
"""

from .._base.rows import Arithmetic, Values

# Radians in a solve. Up to the first an arc is followed, and from the second on not at all, since
# aiming again would no longer converge. A row that aims at 0 can only take energy away.
_FOLLOWED, _ABANDONED = 1.0, 1.5


def fade(ops: Arithmetic, turns: Values) -> Values:
    """From 1 for a turn that is followed, to 0."""
    return ops.min(ops.max((_ABANDONED - abs(turns)) / (_ABANDONED - _FOLLOWED), 0.0), 1.0)


def curve(ops: Arithmetic, turns: Values) -> Values:
    """e^(iφ) - 1 - iφ: how far the end of an arm of 1 ends from its tangent."""
    if ops.any(abs(turns) > _FOLLOWED):
        turns = ops.min(ops.max(turns, -_FOLLOWED), _FOLLOWED) * fade(ops, turns)
    turns = turns * 1j
    return ops.exp(turns) - 1 - turns


def on_turning_axis(ops: Arithmetic, reach: Values, shift: Values, turns: Values) -> Values:
    """What it adds to R that a slider's axis turns with its first body.

    The second anchor lies at `reach` from that body's centre, and moves by `shift` relative to it.
    """
    back = curve(ops, -turns)
    if ops.any(abs(turns) > _FOLLOWED):
        turns = turns * fade(ops, turns)
    return reach * back + shift * (back - 1j * turns)


def on_swinging_axis(ops: Arithmetic, length: Values, shift: Values) -> Values:
    """What it adds to R that a rod swings, if one end moves by `shift` in the rod's frame."""
    across = shift.imag
    chord = abs(length + shift) + abs(length + shift.real) + 1e-100
    return across * across / chord * fade(ops, across / (length + 1e-100))
