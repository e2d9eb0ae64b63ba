"""Add, change, read and drive joints of any kind, singly or in arrays."""

import math
from collections.abc import Mapping
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from .._base.checks import Floats, Rows, Vectors
from .._base.interrupts import completed
from .._base.rows import Selection, Values
from .._core.feature import Part
from .._core.records import JointRecord
from .._geometry.pairs import shortest
from .._munk import table
from ..joint_specs import JointSpec, Rod, Rope
from .kinds import anchors_of, kind_of
from .links import ALONG, ANGLE, DRIVES, Link

Drive: TypeAlias = tuple[float, float, float, float, float, float]  # by the columns of `links`


def motor(velocity: Values, max_force: Values) -> Drive:
    return velocity, 0.0, 0.0, 0.0, max_force, 0.0


def servo(position: Values, stiffness: Values, damping: Values, max_force: Values) -> Drive:
    return 0.0, position, stiffness, damping, 0.0, max_force


class Joints(Part):
    """Adds, changes and removes the joints of one world, and keeps their links in step."""

    def set_up(self) -> None:
        self.by_slot: dict[int, JointRecord] = {}

    def add(self, values: Mapping[str, Any], id: int | None = None) -> JointRecord:
        joint = self.sim.contents.identify(JointRecord(values), id)
        if "angle" not in values:
            joint.angle = kind_of(joint).zero_angle(joint.spec, joint)
        return self.enlist(joint)

    def enlist(self, joint: JointRecord) -> JointRecord:
        joint.slot, joint.space = self.sim.links.allocate(), self.space
        self.by_slot[joint.slot] = joint
        self.sim.contents.joints.add(joint)
        joint.body1.joints[joint] = joint.body2.joints[joint] = None
        self.update_filter(joint)
        return joint

    def remove(self, joint: JointRecord) -> None:
        self.unlink(joint)
        self.sim.links.release(joint.slot)
        del self.by_slot[joint.slot]
        del joint.body1.joints[joint], joint.body2.joints[joint]
        self.sim.contents.joints.discard(joint)
        self._note_colliders(joint)

    def drive_of(self, joint: JointRecord) -> Drive:
        return tuple(self.sim.links.drives[joint.slot].tolist())

    def set_drive(self, joint: JointRecord, drive: Drive) -> None:
        if drive != self.drive_of(joint):
            self._write_drive(joint, drive)

    @completed
    def _write_drive(self, joint: JointRecord, drive: Drive) -> None:
        self.write_drives(joint.slot, drive)
        if joint.link is not None:
            self.sim.sleep.rouse(joint.body1.row)
            self.sim.sleep.rouse(joint.body2.row)
            joint.link.equip()

    def write_drives(self, slots: Selection, drives: Drive | Floats) -> None:
        self.sim.links.drives.T[:, slots] = drives
        self.sim.links.drive_revision += 1

    def set_spec(self, joint: JointRecord, spec: JointSpec) -> None:
        joint.angle = kind_of(joint).angle_for(spec, joint)
        old, joint.spec = joint.spec, spec
        if joint.link and isinstance(spec, Rope | Rod) and anchors_of(spec) == anchors_of(old):
            self.sim.sleep.wake_ends(joint)
            joint.link.set_rest(ALONG, spec.length)
        else:
            self.relink(joint)

    def update_filter(self, joint: JointRecord) -> None:
        """Follow a change of whether its bodies can touch."""
        self.relink(joint)
        self._note_colliders(joint)

    def update_breakable(self, joint: JointRecord) -> None:
        self.sim.follow(joint)
        if joint.link is None:
            return
        joint.link.set_strength(joint.break_force, joint.break_torque)
        if min(joint.break_force, joint.break_torque) < math.inf:
            self.sim.sleep.wake_ends(joint)

    def unlink(self, joint: JointRecord) -> None:
        if joint.link is not None:
            self.sim.sleep.wake_ends(joint)
            joint.link.destroy()
            joint.link = None

    def follow_body(self, joint: JointRecord) -> None:
        """One of its bodies has entered the space, or has another mass or centre of mass."""
        if joint.link is None or kind_of(joint).fits_masses:
            self.relink(joint)
        else:
            self.sim.sleep.wake_ends(joint)
            joint.link.follow_masses()

    def relink(self, joint: JointRecord) -> None:
        """Build its constraints anew, if it has something to move.

        It keeps its warm start: a spec or a mass may change in every step, and nothing must slip.
        """
        forces = joint.link and joint.link.dump()
        self.unlink(joint)
        first, second = joint.ends
        if not ((first.is_movable or second.is_movable) and first.in_space and second.in_space):
            return
        self.sim.sleep.wake_ends(joint)
        rows = first.row, second.row
        joint.link = link = Link(
            self.sim.links, joint.slot, rows, anchors_of(joint.spec), joint.collide
        )
        link.set_rest(ANGLE, joint.angle)
        kind_of(joint).build(joint.spec, link, joint)
        link.equip()
        if forces:
            link.carry_on(forces)
        self.update_breakable(joint)

    def _note_colliders(self, joint: JointRecord) -> None:
        parts_them = not (joint.collide or joint.removed)
        joint.body1.keep_apart(joint.body2, parts_them - joint.parts_them)
        joint.parts_them = parts_them
        self.sim.follow(joint)
        fewer = min(joint.body1.colliders, joint.body2.colliders, key=len)
        self.sim.colliders.retouch(fewer)


class JointArrays:
    """Reads and drives many joints at once, by their slots in the table of links.

    It serves until a link changes. Python runs for idle joints, distances and first drives.
    """

    def __init__(self, joints: Joints, slots: Rows) -> None:
        sim = joints.sim
        self._sim, self.slots, self.revision = sim, slots, sim.links.revision
        links = sim.links.table[slots]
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
            if not getattr(kind_of(self._sim.joints.by_slot[self.slots.item(place)]), ability):
                return place
        return None

    def forces(self) -> Floats:
        loads = self._sim.links.table["load"][self.slots]
        forces: Floats = np.hypot(loads.real, loads.imag)
        return forces

    def torques(self) -> Floats:
        torques: Floats = self._sim.links.table["torque"][self.slots]
        return torques

    def _slides(self) -> tuple[Rows, Vectors, Vectors]:
        """The bodies, the anchors and the axes."""
        turns = table.turn[ends := self._ends[:, self._sliders]]
        return ends, table.center[ends] + turns * self._arms, turns[0] * self._axes

    def positions(self) -> Floats:
        values: Floats = table.angle[self._ends[1]] - table.angle[self._ends[0]] - self._rests
        if len(self._sliders):
            _, anchors, axes = self._slides()
            offsets = shortest(anchors[1] - anchors[0], self._sim.space.period)
            values[self._sliders] = (offsets * axes.conj()).real
        return self._with_others(values, "position")

    def velocities(self) -> Floats:
        values: Floats = table.angvel[self._ends[1]] - table.angvel[self._ends[0]]
        if len(self._sliders):
            ends, anchors, axes = self._slides()
            arms = anchors - table.center[ends]
            arms[0] += shortest(anchors[1] - anchors[0], self._sim.space.period)
            speeds = table.linvel[ends] + 1j * table.angvel[ends] * arms
            values[self._sliders] = ((speeds[1] - speeds[0]) * axes.conj()).real
        return self._with_others(values, "velocity")

    def _with_others(self, values: Floats, reading: str) -> Floats:
        for place in self._others:
            joint = self._sim.joints.by_slot[self.slots.item(place)]
            values[place] = getattr(kind_of(joint), reading)(joint.spec, joint)
        return values

    def set_drives(self, columns: Drive) -> None:
        drives = np.empty((len(columns), len(self.slots)))
        for number, column in enumerate(columns):
            drives[number] = column
        before = self._sim.links.drives.take(self.slots, axis=0).T
        changed = np.logical_or.reduce(drives != before)
        self._write_drives(np.where(changed, drives, before), changed)

    @completed
    def _write_drives(self, drives: Floats, changed: NDArray[np.bool_]) -> None:
        sim, rows = self._sim, self._rows * changed
        sim.joints.write_drives(self.slots, drives)
        sim.sleep.rouse(self._ends.compress(rows, axis=1).T.ravel())
        for role, force in DRIVES:
            if np.count_nonzero(drives[force]):
                lacking = np.logical_and(rows, drives[force]) & (rows & 1 << role == 0)
                for slot in self.slots[lacking].tolist():
                    if (link := sim.joints.by_slot[slot].link) is not None:
                        link.equip()
