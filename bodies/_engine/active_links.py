"""The links that the engine is solving, gathered into arrays that last until they change."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from .._base.checks import Rows
from . import constraints, table
from .links import ALONG, ANGLE, ONE_WAY, Axis, Links, Role
from .memory import ids_of


class ActiveLinks:
    """Arrays by link, in the order of `slots`, and by row, in that of `ids`."""

    def __init__(self, links: Links, listed: bytes) -> None:
        self._links = links
        self.key = listed, links.revision
        everything = ids_of(listed)
        slots, roles = np.divmod(constraints.tag.get(everything), len(Role))
        one_way = np.isin(roles, ONE_WAY)
        everything = everything + constraints.ONE_WAY_SHIFT * one_way
        self.all_ids = everything[roles != Role.DAMPER]  # axis locks too

        self.slots = np.unique(slots[slots != 0])
        entries = links.table[self.slots]
        places: Rows = np.asarray(self.slots.searchsorted(slots))
        self.ends = entries["ends"].T.copy()
        self.arms = entries["arms"].T.copy()
        self.axes = entries["axis"]
        self.rests = entries["rest"].T.copy()
        self.locked = entries["locked"].T.astype(float)
        self.on_body = _mask(entries["axis_kind"] == Axis.BODY)
        self.on_anchors = _mask(entries["axis_kind"] == Axis.ANCHORS)
        self.bodies, body_of, counts = np.unique(self.ends, return_inverse=True, return_counts=True)
        self.body_of = body_of.ravel()
        self.movable = self.bodies[table.inv_mass[self.bodies] > 0]
        # How much stiffer a pull makes the bodies in a chain, against a turn and against a shift.
        in_chain = (counts > 1)[self.body_of].reshape(2, -1)
        self.levers = _mask(np.abs(self.arms) * in_chain * (table.inv_inertia[self.ends] > 0))
        ropes = (entries["axis_kind"] == Axis.ANCHORS) & (entries["limits"][:, 1] > 0)
        bends = np.divide(1, entries["limits"][:, 1], np.zeros(len(ropes)), where=ropes)
        self.bends = _mask(bends * in_chain * (table.inv_mass[self.ends] > 0))
        self.has_chains = self.levers is not None or self.bends is not None
        # Whose row is made independent of the other's: the angle's, unless only it is locked.
        self.turn_yields = self.locked[ALONG]
        self.slide_yields = _mask(self.locked[ANGLE] > self.locked[ALONG])

        chosen = roles <= Role.MOTOR
        self.ids, self.link_of, role = everything[chosen], places[chosen], roles[chosen]
        self.slot_of = slots[chosen]
        is_lock = role < Role.LOWER
        self.coordinates = np.where(is_lock, role, entries["free"][self.link_of])
        self.lows, self.highs = np.where(is_lock, 0.0, entries["limits"][self.link_of].T)
        self.signs = np.where(role == Role.LOWER, -1.0, 1.0)
        # Each row wants this speed, as far as its limits allow.
        self.speeds = np.select([role == Role.LOWER, role == Role.UPPER], [-np.inf, np.inf])
        self.motors = np.flatnonzero(role == Role.MOTOR)
        self._motor_revision = -1

        chosen = roles == Role.DAMPER
        self.damper_ids, self.springs = everything[chosen], places[chosen]
        self.stiffnesses, self.dampings = entries["spring"][self.springs].T

    def read_motors(self) -> None:
        """Bring `speeds`, `max_forces` and `running` up to date."""
        if self._motor_revision != self._links.motor_revision:
            self._motor_revision = self._links.motor_revision
            speeds, self.max_forces = self._links.table["motor"][self.slot_of[self.motors]].T
            self.speeds[self.motors] = speeds
            self.running = self.motors[(speeds != 0) & (self.max_forces != 0)]


def _mask(chosen: NDArray[Any]) -> NDArray[Any] | None:
    return chosen if chosen.any() else None
