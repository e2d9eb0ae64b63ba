"""What edits leave for the next step to see: sets of rows, and counts that outdate caches."""

from dataclasses import dataclass

from .._base.rows import RowSet, Selection, read, where
from .._joints.links import Links
from .._munk import table
from .._munk.broadphase import Broadphase
from .._munk.space import Space
from .records import Piece
from .registry import Contents


@dataclass(eq=False, repr=False)
class Marks:
    """Those of one world."""

    space: Space[Piece]
    contents: Contents
    links: Links
    index: Broadphase[Piece]

    def __post_init__(self) -> None:
        self.targeted = RowSet()  # parked, and given a target since the latest step
        self.pushed = RowSet()  # given a force or a hidden velocity since the latest step
        self.overflowed = RowSet()
        self.cold_starts = RowSet()  # whose warm start no longer holds
        self.sets = self.targeted, self.pushed, self.overflowed, self.cold_starts
        self.teleports = self.kicks = 0  # counts of the edits of poses, and of velocities
        self.wall_teleports = 0  # the same for fixed bodies alone

    def forget(self, row: int) -> None:
        for rows in self.sets:
            rows.discard(row)

    def mark_forced(self, rows: Selection) -> None:
        """From now on these bodies need more than gravity."""
        if new := where(read(table.flags, rows) & table.FORCED == 0, rows):
            self.space.set_flags(new[0], table.flags[new[0]] | table.FORCED)

    def edit_count(self) -> int:
        """It stays the same for as long as nothing is added, removed, reshaped or teleported."""
        return self.contents.revision + self.links.revision + self.teleports + self.index.updates
