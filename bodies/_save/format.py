"""A snapshot's outer form: its encoding, its version, and the way up from older versions."""

import inspect
import json
import math
from collections.abc import Callable, Mapping
from functools import cache
from typing import Any, TypeAlias

import numpy as np

from .._base import checks as check
from .._base.limits import MAX_SNAPSHOT_BYTES
from .._base.options import options_of
from .._core.records import Record
from .._joints.kinds import KINDS
from ..bounds import Bounds
from ..errors import SnapshotError
from ..shapes import Shape

Entry: TypeAlias = dict[str, Any]

FORMAT = "bodies-snapshot"


def _add_solver_state(document: Entry) -> None:
    document["effort"] = {"solves": 1, "calm_steps": 0}
    for joint in document["joints"]:
        joint["solved"] = None


def _add_servos_characters_and_contacts(document: Entry) -> None:
    document["contacts"] = None
    for joint in document["joints"]:
        joint["servo"] = None
    for body in document["bodies"]:
        body |= {"character": None, "borne": (0, 0), "angular_borne": 0}


def _add_balance_edits_and_ignoring(document: Entry) -> None:
    document["ignored"] = []
    document["edited"] = [
        each["id"] for each in document["colliders"] if each.get("sensor") or each.get("events")
    ]
    for body in document["bodies"]:
        body |= {"checked_linvel": body["linvel"], "checked_angvel": body["angvel"]}


def _add_marks_of_edits(document: Entry) -> None:
    document["effort"]["edited"] = {"scene": True, "drives": True, "velocities": True}
    document["effort"]["chosen"] = document["effort"]["solves"]
    document["stances"] = []
    for body in document["bodies"]:
        body["pushed"] = False


# The first takes a document from version 1 to 2, in place, and so on. A new option needs none,
# since one that is missing takes its default.
MIGRATIONS: list[Callable[[Entry], None]] = [
    _add_solver_state,
    _add_servos_characters_and_contacts,
    _add_balance_edits_and_ignoring,
    _add_marks_of_edits,
]


def version() -> int:
    return len(MIGRATIONS) + 1


def migrate(document: Entry) -> None:
    for migration in MIGRATIONS[document["version"] - 1 :]:
        migration(document)
        document["version"] += 1


def _plain(value: Any) -> Any:
    if isinstance(value, complex):
        return value.real, value.imag
    if isinstance(value, Record):
        return value.id
    if isinstance(value, bytes):  # a row of tiles
        return value.hex()[1::2]
    raise TypeError(f"{check.show(value)} is no JSON")


def encode(sections: Entry) -> bytes:
    document = {"format": FORMAT, "version": version(), **sections}
    data = json.dumps(document, default=_plain, allow_nan=False, separators=(",", ":")).encode()
    check.room("bytes in a snapshot", len(data), MAX_SNAPSHOT_BYTES)
    return data


def decode(data: Any) -> Entry:
    if not isinstance(data, bytes | bytearray | memoryview | str):
        raise TypeError(f"data must be the bytes of a snapshot, got {check.show(data)}")
    if len(data) > MAX_SNAPSHOT_BYTES:
        raise SnapshotError(
            f"data is too large: {len(data):,} bytes, and the limit is {MAX_SNAPSHOT_BYTES:,}"
        )
    text = ""
    try:
        if not isinstance(data, str):
            data = bytes(data).decode(json.detect_encoding(bytes(data[:4])))
        text = data.lstrip("\ufeff")
        document = json.loads(text)
    except (ValueError, RecursionError) as error:
        if isinstance(data, str) and not text.strip():
            raise SnapshotError("data is empty; pass the bytes of a snapshot") from None
        if FORMAT in text or (text and f'{{"format":"{FORMAT}'.startswith(text)):
            raise SnapshotError(f"this snapshot is truncated or damaged: {error}") from None
        raise SnapshotError(
            f"data is no bodies snapshot, since it is not JSON: {check.show(data[:40])}"
        ) from None
    if not isinstance(document, dict) or document.get("format") != FORMAT:
        raise SnapshotError(f'data is JSON but no bodies snapshot: its "format" is not "{FORMAT}"')

    found = document.get("version")
    if not (isinstance(found, int | float) and found >= 1 and found % 1 == 0):
        raise SnapshotError(f"this snapshot is damaged: its version is {check.show(found)}")
    if found > version():
        raise SnapshotError(
            f"this snapshot has format version {check.show(found)}, newer than this release's "
            f"{version()}; upgrade bodies to open it"
        )
    document["version"] = int(found)
    return document


# Options, shapes, joint specs and bounds, to JSON and back.


SHAPES = {kind.__name__: kind for kind in Shape.__subclasses__()}
SPECS = {kind.__name__: kind for kind in KINDS}
BOUNDS = {"Bounds": Bounds}


def dump_amount(value: Any) -> Any:
    return None if value == math.inf else value


def load_amount(value: Any) -> Any:
    return math.inf if value is None else value


@cache
def _arguments_of(kind: type) -> list[str]:
    return list(inspect.signature(kind).parameters)


def dump_value(kinds: Mapping[str, type], value: Any) -> Entry:
    """An immutable value, as its kind and its arguments."""
    name = next(kind.__name__ for kind in type(value).__mro__ if kind.__name__ in kinds)
    arguments = {key: dump_amount(getattr(value, key)) for key in _arguments_of(kinds[name])}
    return {"kind": name, **arguments}


def load_value(kinds: Mapping[str, Any], entry: Entry) -> Any:
    values = dict(entry)
    if "grid" in values:
        values["grid"] = [np.frombuffer(row.encode(), "S1") == b"1" for row in values["grid"]]
    for name in values.keys() & {"max_force", "max_torque"}:
        values[name] = load_amount(values[name])
    return kinds[values.pop("kind")](**values)


def dump_options(kind: type, holder: Any) -> Entry:
    """Every option that a class declares."""
    entry = {name: getattr(holder, name) for name in options_of(kind)}
    for name, option in options_of(kind).items():
        if option.may_be_infinite:
            entry[name] = dump_amount(entry[name])
    return entry


def load_options(kind: type, entry: Entry) -> dict[str, Any]:
    """Every option that a class declares, checked. One that is missing takes its default."""
    values = {}
    for name, option in options_of(kind).items():
        value = entry.get(name, option.default)
        values[name] = option.check(name, load_amount(value) if option.may_be_infinite else value)
    return values
