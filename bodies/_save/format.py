"""A snapshot's outer form: its encoding, its version, and the way up from older versions."""

import json
from collections.abc import Callable
from typing import Any, TypeAlias

from .._base import checks as check
from .._base.limits import MAX_SNAPSHOT_BYTES
from .._model.records import Record
from ..errors import SnapshotError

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
    try:
        document = json.loads(data.encode() if isinstance(data, str) else bytes(data))
    except (ValueError, RecursionError) as error:
        if not len(data):
            raise SnapshotError("data is empty; pass the bytes of a snapshot") from None
        raise SnapshotError(
            "data is not JSON, so it is no bodies snapshot, or one that is truncated or damaged: "
            f"{error}"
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
