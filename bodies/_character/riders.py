"""Carry along the characters that stand on one that has moved."""

from .._geometry.convex import dot
from .._model.records import BodyRecord
from .._munk import table
from .._sim import Sim
from .surroundings import Surroundings


def carry(
    sim: Sim, carrier: Surroundings, motion: complex, up: complex | None, done: set[BodyRecord]
) -> None:
    """Add a character's motion to the targets of those that stand on it, and so on upward.

    One that has moved already would else be left behind. One that has not replaces its target
    anyway.
    """
    waiting = [(rider, motion) for rider in carrier.riders]
    for rider, motion in waiting:
        if motion and rider not in done:
            done.add(rider)
            near = Surroundings(sim, rider, rider.halo, up)
            start = place = table.next_pose(rider.row)[0]
            near.look(near.start, start + motion - near.start, 3 * rider.halo)
            near.overlook({each.row for each in done})
            for _ in range(2):
                if not (touch := near.cast(place, motion)):
                    place += motion
                    break
                motion, place = place + motion - touch.position, touch.position
                motion -= touch.normal * dot(motion, touch.normal)
            sim.edits.set_target(rider.row, place)
            waiting += [(each, place - start) for each in near.riders]
