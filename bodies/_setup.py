"""Turn a body's type, colliders and options into its state in the engine."""

from __future__ import annotations

import math
from typing import TYPE_CHECKING

from ._base.limits import CCD_SKIN, MIN_MASS
from ._engine import space as engine
from ._engine import table
from ._engine.constraints import Link
from ._geometry.mass import NO_MASS, Mass, combine

if TYPE_CHECKING:
    from ._geometry.convex import Convex
    from .body import RigidBody


def weigh(body: RigidBody) -> Mass:
    """A body's mass, centre and inertia, from its colliders and its additional mass."""
    colliders, extra = body._colliders, body._additional_mass
    own = combine([c._mass(c._shape._area).scaled(c._density) for c in colliders])
    if body._additional_shape is not None:
        return combine([own, Mass(extra, *body._additional_shape)])
    if not extra:
        return own
    pattern = own
    if not pattern.mass:
        pattern = combine([c._mass(c._shape._area) for c in colliders])
    if not pattern.mass:
        pattern = combine([c._mass(c._shape._wire) for c in colliders])
    total = own.mass + extra
    return Mass(total, pattern.center, pattern.inertia * total / (pattern.mass or 1))


def skin_of(piece: Convex, unit: float) -> tuple[float, float]:
    """How deep a CCD piece may sink as a rule, and at the very most."""
    return min(0.4 * piece.thickness, CCD_SKIN * unit), 0.75 * piece.thickness


def leave_space(body: RigidBody, for_good: bool = False) -> None:
    """Take a body out. The engine survives only this order: joints, shapes, body."""
    world, row = body._world, body._row
    body._wake_neighbours()
    unlink(body)
    world._space.detach(row, body._pieces(), for_good)
    world._ccd.rows.discard(row)
    body._in_space = False


def unlink(body: RigidBody) -> None:
    for joint in body._joints:
        joint._unlink()
    if body._lock is not None:
        body._lock.destroy()
        body._lock = None


def rebuild(body: RigidBody) -> None:
    """Bring the engine up to date after any change of type, mass, locks or colliders."""
    world, row, name = body._world, body._row, body._body_type
    space = world._space
    dynamic = name == "dynamic"
    # A fixed body may have very many colliders, so it is weighed only if someone asks.
    body._mass = None if name == "fixed" else weigh(body)
    mass, cog, inertia = (name != "kinematic_position" and body._mass) or NO_MASS
    solved = dynamic and bool(mass or inertia)
    kind = engine.DYNAMIC if solved else engine.STATIC if name == "fixed" else engine.KINEMATIC
    if body._in_space and (kind != body._kind or not body._enabled):
        leave_space(body)
    unlink(body)

    linvel, angvel = table.linvel.item(row), table.angvel.item(row)
    if kind != body._kind:
        body._kind = kind
        space.set_kind(row, kind)
    flags = table.flags.item(row) & table.DRIVEN if dynamic else 0
    lock_x, lock_y = dynamic and body._lock_x, dynamic and body._lock_y
    if solved:
        if not mass:
            mass, lock_x, lock_y = 1.0, True, True
        if body._lock_rotation or inertia < MIN_MASS:
            inertia = math.inf
        table.mass[row], table.inertia[row] = mass, inertia
        # A body pinned on both axes would look light to the solver, and give way to heavy ones.
        table.inv_mass[row] = (1e-6 if lock_x and lock_y else 1) / mass
        table.inv_inertia[row] = 1 / inertia
        flags |= table.DYNAMIC | table.CCD * body._ccd_enabled
    elif kind == engine.KINEMATIC:
        flags |= table.KINEMATIC | table.TARGETED * (name == "kinematic_position")
    flags |= table.LOCK_ROTATION * (dynamic and body._lock_rotation)
    space.set_flags(row, flags | table.LOCK_X * lock_x | table.LOCK_Y * lock_y)
    table.cog[row] = cog
    table.center[row] = table.origin.item(row) + table.turn.item(row) * cog
    if linvel or angvel:
        body._set_velocity(linvel, angvel)
    _measure(body, cog)
    update_flags(body)
    if body._enabled:
        _enter_space(body, lock_x and solved, lock_y and solved)


def update_flags(body: RigidBody) -> None:
    """The part of `rebuild` that damping, gravity, sleep and motors need."""
    world, row = body._world, body._row
    flags = table.flags.item(row)
    if body._body_type == "dynamic":
        table.linear_damping[row] = body._linear_damping
        table.angular_damping[row] = body._angular_damping
        table.gravity_scale[row] = body._gravity_scale * (body._kind == engine.DYNAMIC)
        pushed = table.user_force.item(row) or table.user_torque.item(row)
        if body._linear_damping or body._angular_damping or body._gravity_scale != 1 or pushed:
            world._motion.drive(row)
            flags |= table.DRIVEN
        elif not flags & table.DRIVEN:
            world._space.undrive(row)
    restless = not body._can_sleep or any(joint._is_running for joint in body._joints)
    restless = restless and body._kind == engine.DYNAMIC
    world._space.set_flags(row, flags & ~table.RESTLESS | table.RESTLESS * restless)
    if body._in_space:
        world._sleep.wake(row)


def _measure(body: RigidBody, cog: complex) -> None:
    reach = swing = 0.0
    for collider in body._colliders if body._body_type != "fixed" else ():
        corners, radius = collider._shape._extent
        arm = abs(collider._mass(collider._shape._area).center - cog) + corners
        reach, swing = max(reach, arm + radius), max(swing, arm)
    table.reach[body._row], table.swing[body._row] = reach, swing
    if table.flags.item(body._row) & table.CCD:
        unit = body._world._space.unit
        skins = [skin_of(piece.local, unit)[0] for piece in body._pieces()]
        table.skin[body._row] = min(skins, default=CCD_SKIN * unit)


def _enter_space(body: RigidBody, lock_x: bool, lock_y: bool) -> None:
    world, row = body._world, body._row
    if body._in_space:
        if body._kind != engine.STATIC:
            world._index.update(row)
            world._index.stale = True  # its reach may have grown
    else:
        body._in_space = True
        world._space.attach(row, body._pieces())
        if body._kind == engine.KINEMATIC:
            moving = table.linvel.item(row) or table.angvel.item(row) or world._bounds is not None
            if moving or body._has_target():
                world._sleep.unpark(row)
            else:
                world._sleep.park(row)
        if world._sleep.anyone and body._kind != engine.DYNAMIC:
            body._wake_neighbours()
    if table.flags.item(row) & table.CCD:
        world._ccd.rows.add(row)
    else:
        world._ccd.rows.discard(row)
    if lock_x or lock_y:
        body._lock = Link(world._space, world._space.anchor, row)
        body._lock.lock(table.cog.item(row), lock_x, lock_y)
    for joint in body._joints:
        joint._relink()
