"""Prove the layouts and the behaviour that we rely on in the loaded library.

Every field in use must show a value that only it could have. No pointer is followed before the
fields on both sides of it have been found in their places.
"""

import math
from contextlib import ExitStack
from typing import Any

import numpy as np

from . import layout
from .layout import address, array_at, ffi, lib, record_at
from .names import NAMES

_GUARD = 0xAA  # fills the memory after a body, to show a struct that is longer than ours
_FOLLOWED = ("awake", "islands", "constraints", "arbiters", "cached_arbiters")  # of a space
_LOWEST_ADDRESS = 2**16
_POINT_FIELDS = ("r1", "r2", "nMass", "tMass", "bounce", "jnAcc", "jtAcc", "jBias", "bias")


class _MismatchError(Exception):
    """A field is not where we expect it."""


def _expect(record: Any, **values: Any) -> None:
    if any(np.any(record[name] != value) for name, value in values.items()):
        raise _MismatchError


def _require(condition: object) -> None:
    if not condition:
        raise _MismatchError


def _prove_body(memory: Any) -> tuple[Any, Any]:
    size = layout.BODY_BYTES
    memory[size:] = _GUARD  # the body itself stays zero: the engine's assertions read it
    body = lib.cpBodyInit(ffi.cast("cpBody *", memory.ctypes.data), 2.0, 8.0)
    record = record_at(body, layout.BODY_FIELDS)
    lib.cpBodySetCenterOfGravity(body, (0, 3))
    lib.cpBodySetPosition(body, (3, 4))
    lib.cpBodySetVelocity(body, (5, 6))
    lib.cpBodySetAngularVelocity(body, 7)
    _require((memory[size:] == _GUARD).all())
    _expect(record, mass=2, solver_inv_mass=0.5, inertia=8, solver_inv_inertia=0.125)
    _expect(record, cog=3j, center=3 + 7j)
    _expect(record, linvel=5 + 6j, angvel=7, turn=1, quarter_turn=1j, origin=3 + 4j)
    lib.cpBodySetVelocityUpdateFunc(body, ffi.cast("cpBodyVelocityFunc", 1))
    lib.cpBodySetPositionUpdateFunc(body, ffi.cast("cpBodyPositionFunc", 2))
    _expect(record, velocity_func=1, position_func=2)
    record["bias"], record["angular_bias"] = 1 + 2j, 3
    lib.cpBodyUpdatePosition(body, 1.0)
    _expect(record, center=9 + 15j, angle=10, bias=0, angular_bias=0)
    lib.cpBodySetType(body, lib.CP_BODY_TYPE_STATIC)
    _expect(record, idle=math.inf)
    memory[:size] = 0
    return lib.cpBodyInit(body, 1.0, 1.0), record


def _prove_space(space: Any) -> Any:
    header = record_at(space, layout.SPACE_FIELDS)
    lib.cpSpaceSetCurrentTimeStep(space, 0.125)
    lib.cpSpaceSetShapeIDCounter(space, 77)
    lib.cpSpaceSetTimestamp(space, 55)
    lib.cpSpaceSetIterations(space, 33)
    _expect(header, iterations=33, stamp=55, dt=0.125, shape_count=77, contact_buffers=0, locked=0)
    handler = address(lib.cpSpaceAddGlobalCollisionHandler(space))
    _require(handler == address(space) + header.dtype.fields["handler_types"][1])
    _require(0 < address(lib.cpSpaceGetStaticBody(space)) - handler < 128)
    _require(all(header[name] > _LOWEST_ADDRESS for name in _FOLLOWED))
    return header


def _prove_shape(body: Any) -> None:
    shape = lib.cpCircleShapeNew(body, 1, (0, 0))
    notes = ffi.cast("double *", ffi.cast("char *", shape) + layout.SHAPE_NOTES)
    notes[0], notes[1], notes[(layout.SHAPE_AREA - layout.SHAPE_NOTES) // 8] = 2, 3, 4
    center, area = lib.cpShapeGetCenterOfGravity(shape), lib.cpShapeGetArea(shape)
    roots = ffi.cast("double *", ffi.cast("char *", shape) + layout.SHAPE_ROOTS)
    lib.cpShapeSetElasticity(shape, 5)
    lib.cpShapeSetFriction(shape, 6)
    lib.cpShapeUpdate(shape, (1, 0, 0, 1, 10, 20))
    box = ffi.cast("double *", ffi.cast("char *", shape) + layout.SHAPE_BOX)
    lib.cpShapeSetUserData(shape, ffi.cast("void *", 7))
    data = ffi.cast("uintptr_t *", ffi.cast("char *", shape) + layout.SHAPE_USER_DATA)[0]
    found = data, center.x, center.y, area, roots[0], roots[1], *box[0:4]
    lib.cpShapeFree(shape)
    _require(found == (7, 2, 3, 4, 5, 6, 9, 19, 11, 21))


def _words(constraint: Any, names: dict[str, int], shift: int = 0) -> dict[str, Any]:
    words = ffi.cast("double *", constraint) + shift
    pairs = ("arm1", "arm2", "direction")
    return {n: complex(*words[i : i + 2]) if n in pairs else words[i] for n, i in names.items()}


def _prove_constraints(space: Any, body: Any, undo: ExitStack) -> None:
    """Solve each kind alone, while a body of 2 kg leaves its anchor at 6 m/s."""
    ends = lib.cpSpaceGetStaticBody(space), body
    anchors = (3, 0), (-2, 0)
    kinds = (
        (lib.cpPinJointNew(*ends, *anchors), 0),
        (lib.cpSlideJointNew(*ends, *anchors, -1, -1), 1),
        (lib.cpDampedSpringNew(*ends, *anchors, 0, 0, math.log(4)), None),
    )
    for constraint, _ in kinds:
        undo.callback(lib.cpConstraintFree, constraint)
    lib.cpPinJointSetDist(kinds[0][0], 0)
    lib.cpBodySetMass(body, 2)
    for constraint, shift in kinds:
        lib.cpBodySetPosition(body, (9, 0))
        lib.cpBodySetVelocity(body, (6, 0))
        lib.cpConstraintSetMaxForce(constraint, 99)
        lib.cpConstraintSetMaxBias(constraint, 0.5)
        lib.cpConstraintSetUserData(constraint, ffi.cast("void *", 11))
        lib.cpSpaceAddConstraint(space, constraint)
        lib.cpSpaceStep(space, 2)
        common, words = layout.CONSTRAINT_WORDS, ffi.cast("uintptr_t *", constraint)
        marks = [words[common[name]] for name in ("user_data", "space", "body1", "body2")]
        lib.cpSpaceRemoveConstraint(space, constraint)
        _require(marks == [11, *map(address, (space, *ends))])
        _expect(_words(constraint, common), max_force=99)
        if shift is None:
            found = _words(constraint, layout.DAMPER_WORDS)
            _expect(found, arm1=3, arm2=-2, direction=1, mass=2)
            _require(np.allclose([found[n] for n in ("share", "target", "force")], (0.75, 1.5, -9)))
        else:
            found = _words(constraint, layout.ROW_WORDS, shift)
            _expect(found, arm1=3, arm2=-2, direction=1, mass=2, force=-13, target=-0.5)
    lib.cpBodySetVelocity(body, (0, 0))


def _prove_pin(space: Any, body: Any, undo: ExitStack) -> None:
    """The same body, with an inertia of 1/2, is 4 m from a pin that is to close in 2 s."""
    pin = lib.cpPivotJointNew2(lib.cpSpaceGetStaticBody(space), body, (3, 0), (-0.5, 0))
    undo.callback(lib.cpConstraintFree, pin)
    lib.cpBodySetMoment(body, 0.5)
    lib.cpBodySetPosition(body, (7.5, 0))
    lib.cpConstraintSetErrorBias(pin, 0)
    lib.cpSpaceAddConstraint(space, pin)
    lib.cpSpaceStep(space, 2)
    lib.cpSpaceRemoveConstraint(space, pin)
    words = ffi.cast("double *", pin)
    found = {name: complex(*words[i : i + 2]) for name, i in layout.PIN_WORDS.items()}
    _expect(found, arm1=3, arm2=-0.5, mass_x=2, mass_y=1j, force=-4, target=-2)
    lib.cpBodySetVelocity(body, (0, 0))


def _prove_together(space: Any, header: Any, body: Any, record: Any, undo: ExitStack) -> None:
    """Hang a ball from the ground, and overlap it with two solids and a sensor."""
    ground = lib.cpSpaceGetStaticBody(space)
    shapes = [lib.cpCircleShapeNew(owner, 1, (0, 0)) for owner in (body, ground, ground, ground)]
    joint = lib.cpSlideJointNew(ground, body, (0, 0), (0, 0), 0, 99)
    lib.cpShapeSetSensor(shapes[-1], True)
    lib.cpBodySetPosition(body, (0, 1))
    lib.cpSpaceSetSleepTimeThreshold(space, 0.5)
    for shape in shapes:
        undo.callback(lib.cpShapeFree, shape)
        undo.callback(lib.cpSpaceRemoveShape, space, lib.cpSpaceAddShape(space, shape))
    undo.callback(lib.cpConstraintFree, joint)
    undo.callback(lib.cpSpaceRemoveConstraint, space, lib.cpSpaceAddConstraint(space, joint))
    lib.cpSpaceStep(space, 0.25)

    _expect(record, space=address(space), shapes=address(shapes[0]), constraints=address(joint))
    _expect(record, island=0, idle=0.25)
    record["constraints"] = 7  # which the next constraint takes for its follower
    later = lib.cpSpaceAddConstraint(space, lib.cpPinJointNew(ground, body, (0, 0), (0, 0)))
    nexts = [ffi.cast("uintptr_t *", later)[layout.CONSTRAINT_WORDS[n]] for n in ("next1", "next2")]
    lib.cpSpaceRemoveConstraint(space, later)
    lib.cpConstraintFree(later)
    record["constraints"], record["idle"] = address(joint), 0.25
    _require(nexts == [address(joint), 7])
    links = {name: ffi.cast("uintptr_t *", shapes[1])[i] for name, i in layout.SHAPE_WORDS.items()}
    _expect(links, space=address(space), previous=address(shapes[2]))
    _require(ffi.cast("unsigned *", int(header["cached_arbiters"]))[0] == 3)
    awake, islands, arbiters = (array_at(header, name) for name in ("awake", "islands", "arbiters"))
    _require((awake.num, islands.num, arbiters.num) == (1, 0, 2))
    _require(address(awake.arr[0]) == address(body))
    joints = array_at(header, "constraints")
    _require(joints.num == 1 and address(joints.arr[0]) == address(joint))
    _expect(record, arbiters=address(arbiters.arr[1]))
    contacts = address(ffi.cast("cpArbiter *", arbiters.arr[0]).contacts)
    _require(0 < contacts - int(header["contact_buffers"]) < 32)  # they follow a short header
    lib.cpBodySleep(body)
    undo.callback(lib.cpBodyActivate, body)
    _require((awake.num, islands.num) == (0, 1))
    _expect(record, island=address(body))
    other = lib.cpSpaceAddBody(space, lib.cpBodyNew(1, 1))
    undo.callback(lib.cpBodyFree, other)
    undo.callback(lib.cpSpaceRemoveBody, space, other)
    lib.cpBodySleepWithGroup(other, body)
    _expect(record, next_in_island=address(other))


def layouts_match() -> bool:
    memory = np.zeros(4 * layout.BODY_BYTES, np.uint8)
    with ExitStack() as undo:
        space = lib.cpSpaceNew()
        undo.callback(lib.cpSpaceFree, space)
        try:
            body, record = _prove_body(memory)
            _prove_shape(body)
            header = _prove_space(space)
            undo.callback(lib.cpSpaceRemoveBody, space, lib.cpSpaceAddBody(space, body))
            _prove_constraints(space, body, undo)
            _prove_pin(space, body, undo)
            _prove_together(space, header, body, record, undo)
        except _MismatchError:
            return False
    return True


def steps_as_expected() -> bool:
    """A velocity function must see prepared contacts, and its changes must reach the solver.

    A space that has no previous step's length must not start warm.
    """
    seen: list[tuple[float, ...]] = []

    def hook() -> None:
        point = ffi.cast("cpArbiter *", array_at(header, "arbiters").arr[0]).contacts
        seen.append((point.bias, point.bounce, point.nMass, point.jnAcc))
        point.bounce = -3
        header["iterations"] = 2 - len(seen)

    with ExitStack() as undo:
        space = lib.cpSpaceNew()
        body = lib.cpBodyNew(2, 1)
        call = layout.closure("void(void)", hook)
        undo.callback(lib.cpBodyFree, body)
        header = record_at(space, layout.SPACE_FIELDS)
        lib.cpSpaceSetCollisionSlop(space, 0)
        lib.cpSpaceSetCollisionBias(space, 0)
        lib.cpBodySetPosition(body, (0, 1.5))
        lib.cpBodySetVelocity(body, (0, -2))
        lib.cpBodySetPositionUpdateFunc(body, ffi.cast("cpBodyPositionFunc", layout.DO_NOTHING))
        lib.cpBodySetVelocityUpdateFunc(body, ffi.cast("cpBodyVelocityFunc", call))
        for owner in (lib.cpSpaceGetStaticBody(space), lib.cpSpaceAddBody(space, body)):
            shape = lib.cpSpaceAddShape(space, lib.cpCircleShapeNew(owner, 1, (0, 0)))
            undo.callback(lib.cpShapeFree, shape)
            lib.cpShapeSetElasticity(shape, 0.5)
        undo.callback(lib.cpSpaceFree, space)
        for _ in range(2):
            lib.cpSpaceSetCurrentTimeStep(space, 0)
            lib.cpSpaceStep(space, 0.25)
        return seen == [(2, -0.5, 2, 0), (2, 0.75, 2, 10)] and lib.cpBodyGetVelocity(body).y == 3


def contacts_match() -> bool:
    """The kernels for small worlds read these fields in one go, and step from point to point."""
    point = [ffi.offsetof("struct cpContact", name) for name in _POINT_FIELDS]
    e, count, contacts, n = (ffi.offsetof("cpArbiter", k) for k in ("e", "count", "contacts", "n"))
    if point != [0, 16, *range(32, 88, 8)] or (e, contacts - count, n - count) != (0, 8, 16):
        return False
    with ExitStack() as undo:  # the engine's own struct may differ from the one that it declares
        space, _ = _box_on_a_floor(undo)
        lib.cpSpaceStep(space, 0.25)
        listed = array_at(record_at(space, layout.SPACE_FIELDS), "arbiters")
        manifold = ffi.cast("cpArbiter *", listed.arr[0])
        if manifold.count != 2 or abs(manifold.n.y) != 1:
            return False
        points = [manifold.contacts[i] for i in range(2)]
        found = [(abs(p.r1.x), p.nMass, p.tMass, p.bounce, p.bias) for p in points]
        return found == [(1, 2, 2, -0.5, 2)] * 2 and sum(p.jnAcc for p in points) == 5


def _box_on_a_floor(undo: ExitStack) -> tuple[Any, Any]:
    """A space, and a box of 2 kg in it that cannot turn. It is 0.5 m deep, and sinks at 2 m/s."""
    space, body = lib.cpSpaceNew(), lib.cpBodyNew(2, math.inf)
    undo.callback(lib.cpBodyFree, body)
    lib.cpSpaceSetCollisionSlop(space, 0)
    lib.cpSpaceSetCollisionBias(space, 0)
    lib.cpBodySetPosition(body, (0, 1.5))
    lib.cpBodySetVelocity(body, (0, -2))
    lib.cpBodySetPositionUpdateFunc(body, ffi.cast("cpBodyPositionFunc", layout.DO_NOTHING))
    for owner, width in (
        (lib.cpSpaceGetStaticBody(space), 8),
        (lib.cpSpaceAddBody(space, body), 2),
    ):
        shape = lib.cpSpaceAddShape(space, lib.cpBoxShapeNew(owner, width, 2, 0))
        undo.callback(lib.cpShapeFree, shape)
        lib.cpShapeSetElasticity(shape, 0.5)
        lib.cpShapeSetFriction(shape, 1)
    undo.callback(lib.cpSpaceFree, space)
    return space, body


def solves_what_it_borrows() -> bool:
    """A space that has found no contacts must still solve those that its hook lends it."""

    def hook() -> None:
        borrowed.arr, borrowed.num = lent.arr, lent.num

    with ExitStack() as undo:
        lender, box = _box_on_a_floor(undo)
        lib.cpSpaceStep(lender, 0.25)
        space, body = lib.cpSpaceNew(), lib.cpBodyNewKinematic()
        undo.callback(lib.cpBodyFree, body)
        undo.callback(lib.cpSpaceFree, space)
        call = layout.closure("void(void)", hook)
        lib.cpBodySetVelocityUpdateFunc(body, ffi.cast("cpBodyVelocityFunc", call))
        lib.cpSpaceAddBody(space, body)
        lent, borrowed = (array_at(record_at(each), "arbiters") for each in (lender, space))
        own = borrowed.arr
        lib.cpBodySetVelocity(box, (0, -7))
        lib.cpSpaceStep(space, 0.25)
        borrowed.arr, borrowed.num = own, 0
        return bool(lib.cpBodyGetVelocity(box).y == 0.5)


def is_sound() -> bool:
    if ffi.sizeof("void *") != 8 or not all(hasattr(lib, name) for name in NAMES):
        return False
    return layouts_match() and steps_as_expected() and contacts_match() and solves_what_it_borrows()
