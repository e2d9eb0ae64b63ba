"""How far a piece may move without a sweep, and how deep it may sink.

The engine pushes a piece out of a wall on the nearer side, so a piece has passed once it is deeper
than its thickness: the radius of a circle that fits inside. It never gets there, because

    a move that is not swept     adds at most half of that, with the wall's own move
    a piece that is `PRESSED`    a quarter deep, is swept however slowly it goes
    a move that is swept         ends at three quarters at the most
"""

from typing import NamedTuple

from .._base.rows import Arithmetic, Values
from .._base.tuning import MAX_TRAVEL

# Shares of a piece's thickness.
_UNSWEPT = 0.5
_UNSWEPT_WITH_CCD = 0.1  # its target may be as thin, and on its way too
_USUAL, _DEEPEST = 0.4, 0.75

GRAZE = 1.25  # of the allowed depth: a new overlap that stays shallower, as at a seam, is no hit
_SKIN = 0.01  # metres: how deep a CCD body may sink
# Skins: a ball is stopped about as deep as it would rest. With CCD it may hit another ball, and
# that depth would turn the normal.
_BALL_STOP, _BALL_STOP_WITH_CCD = 0.1, 0.02
_ENDLESS = 1e300


class Depths(NamedTuple):
    """Those of a piece, or of many."""

    skin: Values  # the scale of its tolerances
    allowed: Values  # in this move, without a hit
    deepest: Values


def unswept(ops: Arithmetic, thickness: Values, has_ccd: Values, walls_move: bool) -> Values:
    """The longest move that cannot pass anything. Walls that move take half of it."""
    plain = _UNSWEPT / 2 if walls_move else _UNSWEPT
    return thickness * ops.max(plain * (1 - has_ccd), _UNSWEPT_WITH_CCD)


def depths_of(
    ops: Arithmetic, thickness: Values, has_ccd: Values, may_sink: Values, unit: float
) -> Depths:
    """If it `may_sink`, only passing through counts. Else a dip that would show counts too."""
    usual = _USUAL * thickness
    visible = ops.max(MAX_TRAVEL / GRAZE * (1 - has_ccd), _SKIN) * unit
    allowed = ops.min(usual, visible + may_sink * _ENDLESS)
    return Depths(ops.min(usual, _SKIN * unit), allowed, _DEEPEST * thickness)


def stopping_depth(
    ops: Arithmetic, skin: Values, is_ball: Values, has_ccd: Values, slop: float
) -> Values:
    """A hit ends just inside the surface, so that the next solve finds a contact."""
    of_ball = skin * ops.max(_BALL_STOP * (1 - has_ccd), _BALL_STOP_WITH_CCD)
    return is_ball * of_ball + (1 - is_ball) * ops.min(slop, skin) / 2
