"""Tell the sweep which bodies have CCD, and report the sensors that they jump over."""

from collections.abc import Iterable

from .._base.plan import Plan
from .._geometry.convex import touch_point
from .._geometry.impact import Approach
from .._model.part import Feature, part
from .._model.records import BodyRecord
from .._munk import table
from .._sweep.candidates import Pair
from .._sweep.moves import path_of
from .._sweep.sweep import Sweep
from .events import CollisionEvents

_SENSOR_TOLERANCE = 2.5e-5  # metres
_THIN_TOLERANCE = 1e-3  # of a piece's thickness, where that is less


@part
class Ccd(Feature):
    """Its users are rows."""

    plan: Plan
    sweep: Sweep
    collision_events: CollisionEvents

    follows = BodyRecord

    def set_up(self) -> None:
        self.sweep.ccd_rows = self.users

    def follow(self, body: BodyRecord) -> None:
        self.use(body.row, body.in_space and table.flags.item(body.row) & table.CCD)

    def near_sensors(self, pairs: Iterable[Pair]) -> None:
        crossings, dt = [], self.plan.move_dt
        for piece, other in pairs:
            path, other_path = path_of(piece.row, dt), path_of(other.row, dt)
            approach = Approach(piece.local, path, other.local, other_path, 0.0)
            tolerance = min(_SENSOR_TOLERANCE * self.space.unit, _THIN_TOLERANCE * piece.thickness)
            if approach.gap > 0 and (hit := approach.reaches(0.0, tolerance)):
                time, normal = hit
                shapes = other_path.place(other.local, time), path.place(piece.local, time)
                touch = other.collider, piece.collider, touch_point(*shapes, normal), normal
                crossings.append(((time, piece.collider.id, other.collider.id), touch))
        for _, touch in sorted(crossings, key=lambda crossing: crossing[0]):
            self.collision_events.found(*touch)
            self.collision_events.report()
