"""Sleep: whom an edit wakes, what falls asleep together, and when a kinematic body is parked."""

from collections.abc import Iterable
from typing import Any

import numpy as np

from .._base import checks as check
from .._base.checks import Rows
from .._base.interrupts import uninterrupted
from .._base.limits import PARK_TIME
from .._base.rows import Selection
from .._munk import islands, table
from .._munk import space as engine
from .._munk.broadphase import Index
from .._munk.islands import Islands
from .._munk.space import Awake, Space
from .._munk.trees import shuffled
from .contacts import Contacts
from .contents import Contents
from .joint_kinds import is_driving
from .records import BodyRecord, ColliderRecord, JointRecord, Piece, by_id
from .settings import Settings
from .watched import Watched


class Sleep(Islands):
    """The rules of sleep, on top of the engine's islands."""

    def __init__(
        self,
        space: Space[Piece],
        index: Index[Piece],
        contents: Contents,
        contacts: Contacts,
        settings: Settings,
        watched: Watched,
    ) -> None:
        super().__init__(space, contents.pieces_of)
        self._index = index
        self._contents = contents
        self._contacts = contacts
        self._settings = settings
        self._watched = watched

    def active_bodies(self) -> list[BodyRecord]:
        rows = self._space.active_rows()
        awake = rows[~islands.is_asleep(rows)].tolist()
        return sorted(map(self._contents.by_row.__getitem__, awake), key=by_id)

    # Waking

    def prepare_to_move(self, rows: Selection) -> None:
        """Wake dynamic bodies and unpark kinematic ones."""
        self.wake(rows)
        if (kinematic := table.flagged(rows, table.KINEMATIC)) is not None:
            self.unpark(kinematic)

    def wake_near(self, pieces: Iterable[Piece]) -> None:
        """Wake whatever rests on these pieces or lies in their way."""
        if not self._space.proxies:
            return
        for piece in pieces:
            for other in self._index.indexed_in(piece.placed().box, self._space.slop):
                if table.flags.item(other.row) & table.DYNAMIC and not other.collider.sensor:
                    self.wake(other.row)

    def wake_ends(self, joint: JointRecord) -> None:
        self.wake(joint.body1.row)
        self.wake(joint.body2.row)

    def wake_around_body(self, body: BodyRecord) -> None:
        """Wake a body, and all that it holds up or holds back."""
        self.wake(body.row)
        if body.in_space and not body.is_movable:
            if self.any_asleep or engine.is_inserted(body.row):
                self.wake_near(piece for piece in body.pieces() if not piece.surface.sensor)
            for joint in body.joints:
                self.wake_ends(joint)

    def wake_around_collider(self, collider: ColliderRecord) -> None:
        """Wake a collider's body, and all that it holds up or is about to."""
        if not (collider.pieces and collider.is_active):
            return
        self.wake(collider.row)
        solid = not (collider.sensor and collider.surface.sensor)  # before this edit or after it
        supports = islands.is_static(collider.row) and collider.pieces[0].is_inserted
        if solid and (self.any_asleep or supports):
            self.wake_near(collider.pieces)

    def update_flag(self, body: BodyRecord) -> None:
        """Follow a change of `can_sleep`."""
        wanted = table.STAYS_AWAKE * (not body.can_sleep and body.is_movable)
        if (flags := table.flags.item(body.row)) & table.STAYS_AWAKE != wanted:
            self._space.set_flags(body.row, flags ^ table.STAYS_AWAKE)
        if body.in_space:
            self.wake(body.row)

    # Falling asleep

    def _may_sleep(self, body: BodyRecord) -> bool:
        awake = not (body.enabled and body.is_movable and body.can_sleep)
        return not (awake or any(is_driving(joint, self._space.unit) for joint in body.joints))

    @uninterrupted
    def put_to_sleep(self, body: BodyRecord) -> None:
        """Stop a body with its island, if it may sleep."""
        if self._settings.allow_sleep and self._may_sleep(body) and not islands.is_asleep(body.row):
            self.stop([member.row for member in self._island_of(body)])

    def stop(self, rows: list[int]) -> None:
        for row in rows:  # they may have moved since a step last saw them awake
            for collider in self._contents.by_row[row].colliders:
                self._watched.note(collider)
        self._index.update(np.array(rows))
        self._settle(np.array(rows))
        self.force_sleep(rows)

    def _island_of(self, body: BodyRecord) -> list[BodyRecord]:
        """The awake bodies that can sleep and are linked to this one by contacts and joints."""
        self._space.flush()
        island, seen = [body], {body}
        for member in island:
            linked = [touch.other.body for touch in self._contacts.of_body(member)]
            linked += [end for joint in member.joints for end in joint.ends]
            for other in linked:
                if other and other not in seen and self._may_sleep(other):
                    seen.add(other)
                    if not islands.is_asleep(other.row):
                        island.append(other)
        return island

    def _settle(self, rows: Rows) -> None:
        """Clear the traces of motion that the engine would leave on sleepers."""
        table.linvel[rows] = table.angvel[rows] = 0
        table.hidden_linvel[rows] = table.hidden_angvel[rows] = 0
        table.prior_origin[rows], table.prior_angle[rows] = table.origin[rows], table.angle[rows]
        table.indexed_center[rows] = table.center[rows]
        table.indexed_angle[rows] = table.angle[rows]

    # In the step

    def before_solve(self, awake: Awake) -> None:
        if awake.flags & table.STAYS_AWAKE:
            islands.keep_awake(awake.having(table.STAYS_AWAKE))

    def after_solve(self, before: Awake) -> None:
        self.end_forced_sleep()
        if self._space.awake() is not before:
            self._settle(sleepers := before.rows[islands.is_in_sleeping_island(before.rows)])
            for rows in self.shuffle_large(sleepers):
                bodies = map(self._contents.by_row.__getitem__, rows)
                if pieces := [piece for body in bodies for piece in body.pieces()]:
                    self._space.trees.mend(pieces)

    def park_still_bodies(self, dt: float) -> None:
        awake = self._space.awake()
        if not awake.flags & table.KINEMATIC:
            return
        rows = awake.having(table.KINEMATIC)
        if awake.few is not None and all(map(table.linvel.item, rows.tolist())):
            table.still_time[rows] = 0
            return
        resting = (table.linvel[rows] == 0) & (table.angvel[rows] == 0)
        resting &= table.center[rows] == table.indexed_center[rows]
        table.still_time[rows] = times = (table.still_time[rows] + dt) * resting
        if due := rows[times >= PARK_TIME].tolist():
            for body in shuffled(sorted(map(self._contents.by_row.__getitem__, due), key=by_id)):
                self.park(body.row)
            self._settle(np.array(due))

    # Saving

    def find_contacts(self, sleepers: Rows) -> None:
        """Have a newly filled engine find its contacts, and put just these bodies to sleep."""
        islands.keep_awake(self._space.awake().having(table.DYNAMIC))
        islands.sleep_in_next_solve(sleepers.tolist())
        self._space.find_contacts()
        self._index.solved()
        for row in sleepers[~islands.is_in_sleeping_island(sleepers)].tolist():
            self.force_sleep([row])  # something awake has just run into it

    def dump(self, body: BodyRecord) -> dict[str, Any]:
        row = body.row
        if body.kind == engine.KINEMATIC:
            resting, time = islands.is_static(row), table.still_time.item(row)
        else:
            resting = islands.is_asleep(row)
            time = islands.rest_time(row) if body.is_movable else 0.0
        return {"resting": resting, "rest_time": 0.0 if resting else time}

    def load(self, body: BodyRecord, saved: dict[str, Any]) -> tuple[bool, float]:
        """Park or unpark a kinematic body. Return whether a body is to sleep, and its timer."""
        resting, row = check.flag("resting", saved["resting"]), body.row
        time = check.number("rest_time", saved["rest_time"], 0, 1e20)
        if body.kind == engine.KINEMATIC:
            moving = table.linvel[row] or table.angvel[row]
            (self.park if resting and not moving else self.unpark)(row)
            table.still_time[row] = time
        return resting and self._may_sleep(body) and self._settings.allow_sleep, time
