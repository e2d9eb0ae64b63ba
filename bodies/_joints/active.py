"""The links that the engine is solving, gathered into arrays that last until they change."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from .._base import limits
from .._base.checks import Rows
from .._munk import table
from .._munk.layout import WORD, ids_of
from .links import (
    ALONG,
    ANGLE,
    DAMPING,
    MOTOR_FORCE,
    SERVO_FORCE,
    SOFT,
    SPEED,
    STIFFNESS,
    TARGET,
    Axis,
    Links,
    Role,
    read_tags,
)

_TINY = 1e-200
_ENDLESS = [[-np.inf], [np.inf]]


class LinkValues(NamedTuple):
    """One link in plain numbers, as in the table of links."""

    ends: list[int]
    arms: list[complex]
    axis_kind: int
    axis: complex
    rests: list[float]
    ratio: float
    locked: list[bool]
    rows: list[
        tuple[Any, ...]
    ]  # each one's number, offset in `MEMORY`, coordinate, limits and sign


class ActiveLinks:
    """Arrays by link, in the order of `slots`, and by row, in that of `ids` or `soft_ids`."""

    def __init__(self, links: Links, listed: bytes) -> None:
        self._links = links
        self.key = listed, links.revision
        slots, roles, everything, self.all_ids = read_tags(ids_of(listed))  # axis locks too

        # In the order of their rows, so that no sum depends on which slots they happened to get.
        self.slots: Rows = np.fromiter(dict.fromkeys(slots[slots != 0].tolist()), np.intp)
        entries = links.table[self.slots]
        place_of = np.zeros(len(links.table), np.intp)
        place_of[self.slots] = np.arange(len(self.slots))
        places = place_of[slots]
        self.ends = entries["ends"].T.copy()
        self.arms = entries["arms"].T.copy()
        self.axes = entries["axis"]
        self.rests = entries["rest"].T.copy()
        self.ratios = entries["ratio"]
        self.locked = entries["locked"].T.astype(float)
        self.on_body = _mask(entries["axis_kind"] == Axis.BODY)
        self.on_anchors = _mask(entries["axis_kind"] == Axis.ANCHORS)
        self.bodies, body_of, counts = np.unique(self.ends, return_inverse=True, return_counts=True)
        self.body_of = body_of.ravel()
        # How much stiffer a pull makes the bodies in a chain, against a turn and against a shift.
        in_chain = (counts > 1)[self.body_of].reshape(2, -1)
        self.levers = _mask(np.abs(self.arms) * in_chain * (table.inv_inertia[self.ends] > 0))
        self.rope_ids, self.ropes = everything[roles == Role.BRACE], places[roles == Role.BRACE]
        ropes, ends = entries[self.ropes], self.ends[:, self.ropes]
        longest = ropes["limits"][:, 1]
        self.rope_lengths = np.where(longest < np.inf, longest, ropes["rest"][:, ALONG])
        self.rope_compliances = (ropes["spring"][:, 2] > 0) / (ropes["spring"][:, 0] + _TINY)
        inv_masses = table.inv_mass[ends] + table.inv_inertia[ends] * np.abs(ropes["arms"].T) ** 2
        self.rope_masses = 1 / inv_masses.sum(axis=0)
        self.has_chains = self.levers is not None or len(self.ropes) > 0
        # Whose row is made independent of the other's: the angle's, unless only it is locked.
        self.turn_yields = self.locked[ALONG]
        self.slide_yields = _mask(self.locked[ANGLE] > self.locked[ALONG])

        chosen = roles <= Role.MOTOR
        self.ids, self.link_of, role = everything[chosen], places[chosen], roles[chosen]
        self.slot_of = slots[chosen]
        is_lock = role < Role.LOWER
        free, driven = entries["free"][self.link_of], entries["driven"][self.link_of]
        self.coordinates = np.select([is_lock, role == Role.MOTOR], [role, driven], free)
        bounds = np.where(self.coordinates == free, entries["limits"][self.link_of].T, _ENDLESS)
        self.lows, self.highs = np.where(is_lock, 0.0, bounds)
        self.signs = np.where(role == Role.LOWER, -1.0, 1.0)
        # Each row wants this speed, as far as its limits allow.
        self.speeds = np.select([role == Role.LOWER, role == Role.UPPER], [-np.inf, np.inf])
        self.motors = np.flatnonzero(role == Role.MOTOR)
        self._drive_revision = -1
        self.limits_written = (
            0.0  # the length of solve for which the engine knows the motors' forces
        )

        picked = np.flatnonzero(np.isin(roles, SOFT))
        self.soft_ids, self.soft_links = everything[picked], places[picked]
        self.soft_slots, self.soft_roles = slots[picked], roles[picked] - SOFT[0]
        is_servo = roles[picked] == Role.SERVO
        self._servos = np.flatnonzero(is_servo)
        driven = entries["driven"][self.soft_links]
        self.soft_coordinates = np.where(is_servo, driven, self.soft_roles)
        chained = (in_chain & (table.inv_mass[self.ends] > 0)).any(axis=0)
        self.chained_servos = np.flatnonzero(is_servo & chained[self.soft_links])
        # The most springs that either body of each has, which share what it can bear.
        sprung = self.body_of.reshape(2, -1)[:, np.unique(self.soft_links)]
        springs = np.bincount(sprung.ravel(), None, len(self.bodies)) * (
            table.inv_mass[self.bodies] > 0
        )
        self.peers = springs[self.body_of].reshape(2, -1).max(axis=0, initial=1)[self.soft_links]
        # The target, the stiffness, the damping and the most force of each.
        self.soft = np.vstack([np.zeros(len(picked)), entries["spring"][self.soft_links].T])
        # Those that pull both ways share one limit. These are their two rows.
        order = np.lexsort((self.soft_roles, self.soft_links))
        across = np.flatnonzero(roles[picked[order]] == Role.SOFT_ACROSS)
        self.grabs = np.array([order[across], order[across + 1]])

        # A grab's anchors may be far apart, and two forces on different lines would make a torque.
        # So both act at one point between them, nearer the body that turns more easily.
        self.reaches = None if self.on_body is None else self.on_body * [[1.0], [0.0]]
        if len(grabs := self.soft_links[self.grabs[0]]):
            first, second = table.inv_inertia[self.ends[:, grabs]] + _TINY
            self.reaches = np.zeros(self.ends.shape) if self.reaches is None else self.reaches
            self.reaches[:, grabs] = np.array([second, -first]) / (first + second)
        self.few: list[LinkValues] | None = None
        if len(self.slots) <= limits.FEW and not len(self.soft_ids):
            self.few = self._one_by_one(entries)

    def _one_by_one(self, entries: NDArray[Any]) -> list["LinkValues"]:
        names = ("ends", "arms", "axis_kind", "axis", "rest", "ratio", "locked")
        few = [
            LinkValues._make((*each, []))
            for each in zip(*(entries[n].tolist() for n in names), strict=True)
        ]
        columns = (
            np.arange(len(self.ids)),
            self.ids * WORD,
            self.coordinates,
            self.lows,
            self.highs,
            self.signs,
        )
        for link, *row in zip(*(each.tolist() for each in (self.link_of, *columns)), strict=True):
            few[link].rows.append(tuple(row))
        return few

    def read_drives(self) -> None:
        """Bring `speeds`, `max_forces`, `running` and `soft` up to date."""
        if self._drive_revision != self._links.drive_revision:
            self._drive_revision, drives = self._links.drive_revision, self._links.drives
            motors = drives[self.slot_of[self.motors]]
            self.limits_written = 0.0
            speeds, self.max_forces = motors[:, SPEED], motors[:, MOTOR_FORCE]
            self.speeds[self.motors] = speeds
            self.running = self.motors[(speeds != 0) & (self.max_forces != 0)]
            if len(self._servos):
                servos = drives[self.soft_slots[self._servos]]
                self.soft[:, self._servos] = servos.T[[TARGET, STIFFNESS, DAMPING, SERVO_FORCE]]


def _mask(chosen: NDArray[Any]) -> NDArray[Any] | None:
    return chosen if chosen.any() else None
