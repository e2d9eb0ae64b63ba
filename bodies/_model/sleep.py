"""Sleep: whom an edit wakes, and what falls asleep together."""

from collections.abc import Iterable

import numpy as np

from .._base.checks import Rows
from .._base.interrupts import uninterrupted
from .._base.rows import Selection
from .._joints.kinds import is_driving
from .._munk import islands, table
from .._munk import space as engine
from .._munk.broadphase import Broadphase
from .._munk.islands import Islands
from .._munk.space import Awake, Space
from .._queries.touches import TouchQuery
from .hooks import Hooks
from .records import BodyRecord, ColliderRecord, JointRecord, Piece, by_id
from .registry import Contents
from .settings import Settings


class Sleep(Islands):
    """The rules of sleep, on top of the engine's islands."""

    def __init__(
        self,
        space: Space[Piece],
        contents: Contents,
        settings: Settings,
        index: Broadphase[Piece],
        touches: TouchQuery,
        hooks: Hooks,
    ) -> None:
        super().__init__(space, contents.pieces_of)
        self.contents, self.settings, self.index = contents, settings, index
        self.touches, self.hooks = touches, hooks

    def active_bodies(self) -> list[BodyRecord]:
        rows = self.space.active_rows()
        awake = rows[~islands.is_asleep(rows)].tolist()
        return sorted(map(self.contents.by_row.__getitem__, awake), key=by_id)

    # Waking

    def prepare_to_move(self, rows: Selection) -> None:
        """Wake dynamic bodies and unpark kinematic ones."""
        self.wake(rows)
        if (kinematic := table.flagged(rows, table.KINEMATIC)) is not None:
            self.unpark(kinematic)

    def wake_near(self, pieces: Iterable[Piece]) -> None:
        """Wake whatever rests on these pieces or lies in their way."""
        if not self.space.proxies:
            return
        for piece in pieces:
            for other in self.index.indexed_in(piece.placed().box, self.space.slop):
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
            self.space.set_flags(body.row, flags ^ table.STAYS_AWAKE)
        if body.in_space:
            self.wake(body.row)

    # Falling asleep

    def may_sleep(self, body: BodyRecord) -> bool:
        awake = not (body.enabled and body.is_movable and body.can_sleep)
        return not (awake or any(is_driving(joint, self.space.unit) for joint in body.joints))

    @uninterrupted
    def put_to_sleep(self, body: BodyRecord) -> None:
        """Stop a body with its island, if it may sleep."""
        is_allowed = self.settings.allow_sleep and self.may_sleep(body)
        if is_allowed and not islands.is_asleep(body.row):
            self.stop([member.row for member in self._island_of(body)])

    def stop(self, rows: list[int]) -> None:
        for row in rows:  # they may have moved since a step last saw them awake
            for collider in self.contents.by_row[row].colliders:
                for hook in self.hooks.retouched:
                    hook(collider)
        self.index.update(np.array(rows))
        self.settle(np.array(rows))
        self.force_sleep(rows)

    def _island_of(self, body: BodyRecord) -> list[BodyRecord]:
        """The awake bodies that can sleep and are linked to this one by contacts and joints."""
        self.space.flush()
        island, seen = [body], {body}
        for member in island:
            linked = [touch.other.body for touch in self.touches.of_body(member)]
            linked += [end for joint in member.joints for end in joint.ends]
            for other in linked:
                if other and other not in seen and self.may_sleep(other):
                    seen.add(other)
                    if not islands.is_asleep(other.row):
                        island.append(other)
        return island

    def settle(self, rows: Rows) -> None:
        """Clear the traces of motion that the engine would leave on sleepers."""
        table.linvel[rows] = table.angvel[rows] = 0
        table.hidden_linvel[rows] = table.hidden_angvel[rows] = 0
        table.note_prior(rows)
        table.note_indexed(rows)

    # In the step

    def before_solve(self, awake: Awake) -> None:
        if awake.flags & table.STAYS_AWAKE:
            islands.keep_awake(awake.having(table.STAYS_AWAKE))

    def after_solve(self, before: Awake) -> None:
        self.end_forced_sleep()
        if self.space.awake() is not before:
            self.settle(sleepers := before.rows[islands.is_in_sleeping_island(before.rows)])
            for rows in self.shuffle_large(sleepers):
                bodies = map(self.contents.by_row.__getitem__, rows)
                if pieces := [piece for body in bodies for piece in body.pieces()]:
                    self.space.trees.mend(pieces)
