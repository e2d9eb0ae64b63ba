"""Read and drive many joints at once."""

import numpy as np
from numpy.typing import NDArray

from .._base.checks import Floats, Rows, Vectors
from .._base.interrupts import completed
from .._geometry.pairs import shortest
from .._munk import table
from .kinds import kind_of
from .links import ANGLE, DRIVES
from .store import Drive, Joints


class JointArrays:
    """Reads and drives many joints at once, by their slots in the table of links.

    It serves until a link changes. Python runs for idle joints, distances and first drives.
    """

    def __init__(self, joints: Joints, slots: Rows) -> None:
        self._joints, self.slots, self.revision = joints, slots, joints.links.revision
        links = joints.links.table[slots]
        self._ends, self._rests = links["ends"].T.copy(), links["rest"][:, ANGLE]
        self._rows, driven = links["rows"].copy(), links["driven"]
        self._sliders = sliders = np.flatnonzero(links["free"] != ANGLE)
        self._arms, self._axes = links["arms"][sliders].T, links["axis"][sliders]
        # The places of those that have no driven coordinate in the table, or drive another.
        self._others: list[int] = np.flatnonzero(driven < 0).tolist()
        self._odd: list[int] = np.flatnonzero(driven != links["free"]).tolist()

    def first_unable(self, ability: str) -> int | None:
        """The place of the first whose kind lacks an ability."""
        for place in self._odd if ability == "takes_servo" else self._others:
            if not getattr(kind_of(self._joints.by_slot[self.slots.item(place)]), ability):
                return place
        return None

    def loads(self) -> Vectors:
        loads: Vectors = self._joints.links.table["load"][self.slots]
        return loads

    def forces(self) -> Floats:
        loads = self.loads()
        forces: Floats = np.hypot(loads.real, loads.imag)
        return forces

    def torques(self) -> Floats:
        torques: Floats = self._joints.links.table["torque"][self.slots]
        return torques

    def _slides(self) -> tuple[Rows, Vectors, Vectors]:
        """The bodies, the anchors and the axes."""
        turns = table.turn[ends := self._ends[:, self._sliders]]
        return ends, table.center[ends] + turns * self._arms, turns[0] * self._axes

    def positions(self) -> Floats:
        values: Floats = table.angle[self._ends[1]] - table.angle[self._ends[0]] - self._rests
        if len(self._sliders):
            _, anchors, axes = self._slides()
            offsets = shortest(anchors[1] - anchors[0], self._joints.space.period)
            values[self._sliders] = (offsets * axes.conj()).real
        return self._with_others(values, "position")

    def velocities(self) -> Floats:
        values: Floats = table.angvel[self._ends[1]] - table.angvel[self._ends[0]]
        if len(self._sliders):
            ends, anchors, axes = self._slides()
            arms = anchors - table.center[ends]
            arms[0] += shortest(anchors[1] - anchors[0], self._joints.space.period)
            speeds = table.linvel[ends] + 1j * table.angvel[ends] * arms
            values[self._sliders] = ((speeds[1] - speeds[0]) * axes.conj()).real
        return self._with_others(values, "velocity")

    def _with_others(self, values: Floats, reading: str) -> Floats:
        for place in self._others:
            joint = self._joints.by_slot[self.slots.item(place)]
            values[place] = getattr(kind_of(joint), reading)(joint.spec, joint)
        return values

    def set_drives(self, columns: Drive) -> None:
        drives = np.empty((len(columns), len(self.slots)))
        for number, column in enumerate(columns):
            drives[number] = column
        before = self._joints.links.drives.take(self.slots, axis=0).T
        changed = np.logical_or.reduce(drives != before)
        self._write_drives(np.where(changed, drives, before), changed)

    @completed
    def _write_drives(self, drives: Floats, changed: NDArray[np.bool_]) -> None:
        joints, rows = self._joints, self._rows * changed
        joints.write_drives(self.slots, drives)
        joints.sleep.rouse(self._ends.compress(rows, axis=1).T.ravel())
        for role, force in DRIVES:
            if np.count_nonzero(drives[force]):
                lacking = np.logical_and(rows, drives[force]) & (rows & 1 << role == 0)
                for slot in self.slots[lacking].tolist():
                    if (link := joints.by_slot[slot].link) is not None:
                        link.equip()
