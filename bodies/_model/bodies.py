"""Turn a body's type, colliders and options into its mass and its state in the engine."""

import math
from collections.abc import Collection, Mapping
from typing import Any

from .._base.limits import MIN_MASS
from .._base.tuning import MAX_TRAVEL
from .._geometry.mass import NO_MASS
from .._geometry.mass_tree import Weighed, radii
from .._joints.links import AxisLock, Links
from .._joints.store import Joints
from .._munk import space as engine
from .._munk import table
from .._munk.broadphase import Broadphase
from .colliders import Colliders
from .hooks import Hooks
from .marks import Marks
from .part import Part, part
from .records import BodyRecord, ColliderRecord, Piece
from .registry import Contents
from .settings import Settings
from .sleep import Sleep
from .weighing import parts_of, thickness_of, weigh

_PINNED = 1e-6  # of its inverse mass: a body locked on both axes must not give way to heavy ones


@part
class Bodies(Part):
    """Adds, changes and removes the bodies of one world."""

    settings: Settings
    hooks: Hooks
    contents: Contents
    links: Links
    index: Broadphase[Piece]
    marks: Marks
    sleep: Sleep
    colliders: Colliders
    joints: Joints

    def add(self, row: int, options: Mapping[str, Any], id: int | None = None) -> BodyRecord:
        """Make one in a fresh row. The caller adds its colliders, and then calls `rebuild`."""
        values = dict(options, row=row)
        table.teleport(row, values.pop("translation"), values.pop("rotation"))
        linvel, angvel = values.pop("linvel"), values.pop("angvel")
        if linvel or angvel:
            table.linvel[row], table.angvel[row] = linvel, angvel
        return self.enlist(self.contents.identify(BodyRecord(values), id))

    def enlist(self, body: BodyRecord) -> BodyRecord:
        self.contents.by_row[body.row] = body
        self.contents.bodies.add(body)
        return body

    def remove(self, body: BodyRecord) -> None:
        for joint in list(body.joints):
            self.joints.remove(joint)
        self._leave_space(body, for_good=True)
        for collider in body.colliders:
            self.colliders.forget(collider)
        body.colliders, body.mass_tree = {}, None
        self.contents.set_halo(body, 0.0)
        self.marks.forget(body.row)
        self.contents.bodies.discard(body)
        del self.contents.by_row[body.row]
        self.hooks.follow(body)

    # What follows a change of an option

    def update_type(self, body: BodyRecord) -> None:
        row = body.row
        self.contents.set_halo(body, 0.0)
        if body.body_type in ("fixed", "kinematic_position"):
            table.linvel[row] = table.angvel[row] = 0
        table.target[row], table.target_angle[row] = table.origin[row], table.angle[row]
        table.hidden_linvel[row] = table.hidden_angvel[row] = 0
        table.step_force[row] = table.step_torque[row] = 0
        self.update_wires(body)
        self.update_presence(body)

    def update_presence(self, body: BodyRecord) -> None:
        """Follow its being enabled or disabled."""
        self.rebuild(body)
        table.note_prior(body.row)
        self.contents.revision += 1
        self.colliders.retouch(body.colliders)

    def set_halo(self, body: BodyRecord, halo: float) -> None:
        if halo != body.halo:
            self.contents.set_halo(body, halo)
            self.colliders.retouch(body.colliders)

    def update_wires(self, body: BodyRecord) -> None:
        """Its lines of no width get a radius while it is dynamic."""
        for collider in body.colliders:
            if not collider.shape.area:
                self.colliders.update_geometry(collider)

    def update_forces(self, body: BodyRecord) -> None:
        """Follow a change of its damping or its gravity."""
        row = body.row
        if body.body_type == "dynamic":
            table.linear_damping[row] = body.linear_damping
            table.angular_damping[row] = body.angular_damping
            table.gravity_scale[row] = body.gravity_scale * body.is_movable
            pushed = table.user_force.item(row) or table.user_torque.item(row)
            if body.linear_damping or body.angular_damping or body.gravity_scale != 1 or pushed:
                self.marks.mark_forced(row)
        self.sleep.update_flag(body)

    def reweigh_owner(self, collider: ColliderRecord) -> None:
        if collider.body is not None:
            collider.body.note_change(collider)
            collider.body.mass = None
            if collider.body.body_type != "fixed":
                self.rebuild(collider.body)

    def rebuild(self, body: BodyRecord) -> None:
        """Bring the engine up to date after any change of type, mass, locks or colliders."""
        row, name = body.row, body.body_type
        # A fixed body may have very many colliders, so it is weighed only if someone asks.
        parts = () if name == "fixed" else parts_of(body)
        body.mass = None if name == "fixed" else weigh(body, parts)
        mass, cog, inertia = (name != "kinematic_position" and body.mass) or NO_MASS
        if name == "dynamic" and (mass or inertia):
            kind = engine.DYNAMIC
        else:
            kind = engine.STATIC if name == "fixed" else engine.KINEMATIC
        if body.in_space and (kind != body.kind or not body.enabled):
            self._leave_space(body)
        self._unlock(body)

        linvel, angvel = table.linvel.item(row), table.angvel.item(row)
        if kind != body.kind:
            body.kind = kind
            self.space.set_kind(row, kind)
        self._set_flags(body, has_mass=bool(mass))
        if body.is_movable:
            self._set_mass(body, mass or 1.0, inertia)
        if body.in_space and kind != engine.STATIC and not table.is_indexed(row):
            self.index.update(row)
        if cog or table.cog.item(row):
            table.cog[row] = cog
            table.center[row] = table.indexed_center[row] = table.to_world(row, cog)
        if linvel or angvel:
            linvel, angvel = table.unlocked(row, linvel), table.unlocked_spins(row, angvel)
            if linvel or angvel or body.is_movable:
                self.sleep.prepare_to_move(row)
            table.linvel[row], table.angvel[row] = linvel, angvel
        self._measure(body, parts, cog)
        self.update_forces(body)
        if body.enabled:
            self._enter_space(body)
        self.hooks.follow(body)

    def _set_flags(self, body: BodyRecord, has_mass: bool) -> None:
        flags = 0
        if body.body_type == "dynamic":
            flags = table.flags.item(body.row) & table.FORCED | table.TAKES_FORCES
            flags |= table.LOCK_X * body.lock_x | table.LOCK_Y * body.lock_y
            flags |= table.LOCK_ROTATION * body.lock_rotation
        if body.is_movable:
            flags |= table.DYNAMIC | table.CCD * body.ccd_enabled
            if not has_mass:  # it has only inertia, so it turns on the spot
                flags |= table.LOCK_X | table.LOCK_Y
        elif body.kind == engine.KINEMATIC:
            flags |= table.KINEMATIC
            flags |= table.POSITION_BASED * (body.body_type == "kinematic_position")
        else:
            flags = table.FIXED
        if body.in_space and (flags ^ table.flags.item(body.row)) & (table.LOCK_X | table.LOCK_Y):
            self.marks.cold_starts.add(body.row)
        self.space.set_flags(body.row, flags)

    def _set_mass(self, body: BodyRecord, mass: float, inertia: float) -> None:
        row, both = body.row, table.LOCK_X | table.LOCK_Y
        if body.lock_rotation or inertia < MIN_MASS:
            inertia = math.inf
        inv_mass = (_PINNED if table.flags.item(row) & both == both else 1) / mass
        if body.in_space and not 0.5 < mass / table.mass.item(row) < 2:
            self.marks.cold_starts.add(row)
        self.space.set_mass(row, mass, inertia, inv_mass)

    def _measure(self, body: BodyRecord, parts: Collection[Weighed], cog: complex) -> None:
        row, unit = body.row, self.space.unit
        table.reach[row], table.spin_radius[row] = radii(parts, cog)
        pieces = [piece for part in parts for piece in part.pieces if body.is_movable]
        table.thinnest[row] = (
            min([piece.thickness for piece in pieces], default=math.inf)
            if body.enabled
            else math.inf
        )
        table.thickness[row] = thickness = thickness_of(parts, unit)
        table.max_travel[row] = (
            min(thickness, MAX_TRAVEL * unit) if thickness < math.inf else thickness
        )

    # In and out of the engine

    def _enter_space(self, body: BodyRecord) -> None:
        row, flags = body.row, table.flags.item(body.row)
        if not body.in_space:
            self._attach(body)
        if body.is_movable and flags & (table.LOCK_X | table.LOCK_Y):
            axes = [axis for axis, lock in ((1, table.LOCK_X), (1j, table.LOCK_Y)) if flags & lock]
            body.lock = AxisLock(self.links, row, axes)
        for joint in body.joints:
            self.joints.follow_body(joint)

    def _attach(self, body: BodyRecord) -> None:
        row = body.row
        body.in_space = True
        self.space.attach(row, body.pieces())
        if body.kind == engine.KINEMATIC:
            moving = table.linvel.item(row) or table.angvel.item(row) or table.has_target(row)
            if moving or self.settings.bounds is not None:
                self.sleep.unpark(row)
            else:
                self.sleep.park(row)
        if self.sleep.any_asleep and not body.is_movable:
            self.sleep.wake_around_body(body)

    def _leave_space(self, body: BodyRecord, for_good: bool = False) -> None:
        """The engine survives only this order: joints, shapes, body."""
        self.sleep.wake_around_body(body)
        for joint in body.joints:
            self.joints.unlink(joint)
        self._unlock(body)
        for collider in body.colliders:
            self.colliders.drop_retired(collider)
            for hook in self.hooks.left_space:
                hook(collider)
        self.space.detach(body.row, body.pieces(), for_good)
        body.in_space, table.thinnest[body.row] = False, math.inf

    def _unlock(self, body: BodyRecord) -> None:
        if body.lock is not None:
            body.lock.destroy()
            body.lock = None
