"""Many joints at once, by their slots in the table of links."""

import numpy as np
from numpy.typing import NDArray

from .._base.checks import Floats, Rows, Vectors
from .._base.interrupts import completed
from .._joints.links import ANGLE, DRIVES, Links
from .._munk import table
from .joint_kinds import kind_of
from .joints import Drive, Joints
from .sleep import Sleep


class JointArrays:
    """Python runs for each only where a joint is idle, or gets its first motor or servo."""

    def __init__(self, links: Links, joints: Joints, sleep: Sleep) -> None:
        self._links = links
        self._by_slot = joints.by_slot
        self._sleep = sleep

    def first_unable(self, slots: Rows, ability: str) -> int | None:
        """The place of the first whose kind lacks an ability."""
        links = self._links.table
        able = links["driven"][slots] >= 0
        if ability == "takes_servo":
            able &= links["driven"][slots] == links["free"][slots]
        for place in np.flatnonzero(~able).tolist():
            if not getattr(kind_of(self._by_slot[slots.item(place)]), ability):
                return int(place)
        return None

    def forces(self, slots: Rows) -> Floats:
        loads = self._links.table["load"][slots]
        forces: Floats = np.hypot(loads.real, loads.imag)
        return forces

    def torques(self, slots: Rows) -> Floats:
        torques: Floats = self._links.table["twist"][slots]
        return torques

    def _slides(self, slots: Rows) -> tuple[Rows, Vectors, Vectors]:
        """The bodies, the anchors and the axes."""
        links = self._links.table
        ends = links["ends"][slots].T
        turns = table.turn[ends]
        return (
            ends,
            table.center[ends] + turns * links["arms"][slots].T,
            turns[0] * links["axis"][slots],
        )

    def positions(self, slots: Rows) -> Floats:
        links = self._links.table
        first, second = table.angle[links["ends"][slots].T]
        values: Floats = second - first - links["rest"][slots, ANGLE]
        if (sliding := links["free"][slots] != ANGLE).any():
            _, anchors, axes = self._slides(slots[sliding])
            values[sliding] = ((anchors[1] - anchors[0]) * axes.conj()).real
        return self._with_idle(values, slots, "position")

    def velocities(self, slots: Rows) -> Floats:
        links = self._links.table
        first, second = table.angvel[links["ends"][slots].T]
        values: Floats = second - first
        if (sliding := links["free"][slots] != ANGLE).any():
            ends, anchors, axes = self._slides(slots[sliding])
            speeds = table.linvel[ends] + 1j * table.angvel[ends] * (
                anchors[1] - table.center[ends]
            )
            values[sliding] = ((speeds[1] - speeds[0]) * axes.conj()).real
        return self._with_idle(values, slots, "velocity")

    def _with_idle(self, values: Floats, slots: Rows, reading: str) -> Floats:
        for place in np.flatnonzero(self._links.table["rows"][slots] == 0).tolist():
            joint = self._by_slot[slots.item(place)]
            values[place] = getattr(kind_of(joint), reading)(joint.spec, joint)
        return values

    def set_drives(self, slots: Rows, columns: Drive) -> None:
        links, drives = self._links, np.empty((len(slots), len(columns)))
        for number, column in enumerate(columns):
            drives[:, number] = column
        self._write_drives(slots, drives, (links.drives[slots] != drives).any(axis=1))

    @completed
    def _write_drives(self, slots: Rows, drives: Floats, changed: NDArray[np.bool_]) -> None:
        links = self._links
        links.drives[slots[changed]] = drives[changed]
        links.drive_revision += 1
        rows = links.table["rows"][slots] * changed
        self._sleep.wake(links.table["ends"][slots[rows != 0]].ravel())
        for role, force in DRIVES:
            for slot in slots[
                (rows != 0) & (rows >> role & 1 == 0) & (drives[:, force] != 0)
            ].tolist():
                if (link := self._by_slot[slot].link) is not None:
                    link.equip()
