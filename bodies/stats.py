"""What a step has cost, and why."""

from dataclasses import dataclass

__all__ = ["Stats"]


@dataclass(frozen=True, slots=True)
class Stats:
    """The work of a world's latest step. All is 0 before the first, and while everything sleeps.

    Attributes:
        solves: How many times it found contacts, solved them and moved the bodies.
        reason: Why it took that many. `"calm"` means that one for each substep was enough.
            The others are `"landing"`, `"jolt"`, `"open joint"`, `"fast swing"`, `"stiff spring"`
            and `"sinking pile"`. Just after a restore, it may be `"earlier strain"`.
        iterations: The most that any island got in one solve.
        awake: The dynamic and kinematic bodies that were awake at its end.
        contacts: The pairs of convex pieces in its last solve.
        sweeps: How many moves were fast enough to be swept.
    """

    solves: int = 0
    reason: str = "calm"
    iterations: int = 0
    awake: int = 0
    contacts: int = 0
    sweeps: int = 0
