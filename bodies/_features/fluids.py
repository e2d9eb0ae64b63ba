"""Find the bodies that lie in fluids, have `Buoyancy` push them, and wake them after an edit."""

from collections.abc import Iterable
from typing import Any, ClassVar

import numpy as np
from numpy.typing import NDArray

from .._base.checks import Rows, Vectors
from .._base.plan import Plan
from .._base.tuning import COASTING_SPEED
from .._geometry.convex import Box, moved
from .._geometry.pairs import boxes_along, overlapping
from .._joints.links import Links
from .._model.edits import Edits
from .._model.part import Feature, part
from .._model.records import ColliderRecord, Piece, by_id
from .._model.registry import Contents
from .._model.settings import Settings
from .._model.sleep import Sleep
from .._model.torus import Torus
from .._munk import table
from .._munk.broadphase import Broadphase
from .._queries.immersion import Dips, Pools
from .buoyancy import Buoyancy, Wetting
from .tracked_pairs import Pair, pair_of

_LEEWAY = 0.25  # metres that any body may move before those near a pool are found anew
_BULGE = 1.01  # of its reach: the outline that stands for a curve sticks out a little


def _setting_of(collider: ColliderRecord) -> tuple[Any, ...]:
    """All that decides what its fluid does to a sleeper."""
    if collider.fluid is None or not collider.is_active:
        return ()
    pose = table.origin.item(collider.row), table.angle.item(collider.row)
    place = collider.shape, collider.translation, collider.rotation, pose
    return collider.fluid, collider.groups, collider.mask, collider.is_fixed, *place


@part
class Fluids(Feature):
    """Its users are the colliders that are full of any."""

    plan: Plan
    settings: Settings
    contents: Contents
    index: Broadphase[Piece]
    links: Links
    torus: Torus
    sleep: Sleep
    edits: Edits

    follows = ColliderRecord
    options: ClassVar[dict[str, Any]] = {"fluid": None}

    def set_up(self) -> None:
        self._buoyancy = Buoyancy(self.space, self.settings, self.edits)

    def start_over(self) -> None:
        self._known: dict[ColliderRecord, tuple[Any, list[Box]]] = {}  # its setting, and boxes
        for collider in self.users:
            self._note(collider)
        # What the pools, the bodies near them, the dips and the wet pairs were found for.
        self._pools_key: object = None
        self._near_key: object = None
        self._dips_key: object = None
        self._wet_key: object = None
        self._pushed: Rows | None = None  # those that the step under way has looked at
        self._wet: set[Pair] = set()

    # Waking

    def follow(self, collider: ColliderRecord) -> None:
        before = self._known.get(collider)
        super().follow(collider)
        if before or collider in self.users:
            self._review(collider, before)

    def retouched(self, collider: ColliderRecord) -> None:
        if collider in self._known:
            self._review(collider, self._known[collider])

    def reconsider(self, colliders: Iterable[ColliderRecord]) -> None:
        for collider in colliders:
            self.retouched(collider)

    def shifted(self, rows: Rows) -> None:
        self.reconsider(list(self._known))

    def _review(self, collider: ColliderRecord, before: tuple[Any, list[Box]] | None) -> None:
        """If an edit has changed it, wake what was in it and what is now."""
        if before is None or before[0] != _setting_of(collider):
            self._pools_key = None
            self._wake_in((before[1] if before else []) + self._note(collider))

    def _note(self, collider: ColliderRecord) -> list[Box]:
        setting = _setting_of(collider)
        boxes = [piece.placed().box for piece in collider.pieces] if setting else []
        self._known[collider] = setting, boxes
        if collider not in self.users:
            del self._known[collider]
        return boxes

    def _laps(self) -> list[complex]:
        return [0j] if self.space.period is None else [0j, *self.torus.next_laps()]

    def _wake_in(self, boxes: list[Box]) -> None:
        boxes = [moved(box, lap) for lap in self._laps() for box in boxes]
        if rows := [piece.row for box in boxes for piece in self.index.indexed_in(box)]:
            self.sleep.wake(np.array(rows))

    # In the step

    def add_forces(self, dt: float) -> None:
        self._follow_pools()
        self._seen_awake = awake = self.space.awake()
        self._pushed = awake.having(table.DYNAMIC)
        self._follow_bodies(self._pushed)
        if (wetting := self._wetting) is None:
            self._wet = set()
        else:
            self._note_wet(wetting.dips, self._buoyancy.push(wetting, bool(self._carried), dt))

    def _follow_pools(self) -> None:
        """One that moves keeps awake what is in it."""
        if self._pools_key != (self.settings.bounds,):
            self._pools_key, self._near_key, self._dips_key = (self.settings.bounds,), None, None
            self._find_pools()
        elif self._carried:
            self._pools.place()
        for collider in self._carried:
            swing = abs(table.angvel.item(collider.row)) * table.reach.item(collider.row)
            if abs(table.linvel.item(collider.row)) + swing > COASTING_SPEED * self.space.unit:
                self._wake_in(self._known[collider][1])

    def _follow_bodies(self, rows: Rows) -> None:
        centers, edits = table.center[rows], (self.contents.revision, self.links.revision)
        key = self.space.awake(), edits
        if self._near_key != key or self._carried or self._have_strayed(centers):
            self._near_key, self._centers = key, centers
            near = self._near(rows)
            if self._dips_key != (dips_key := (edits, near[0].tobytes(), near[1].tobytes())):
                self._dips_key, self._wet_key, self._wetting = dips_key, None, self._wet_by(*near)

    def modify_contacts(self) -> None:
        """Those that the solve has woken are about to get gravity, and so need buoyancy."""
        if self._pushed is not None and self.space.awake() is not self._seen_awake:
            awake = self.space.awake().having(table.DYNAMIC)
            woken, self._pushed = np.setdiff1d(awake, self._pushed), np.union1d(awake, self._pushed)
            if (wetting := self._wet_by(*self._near(woken))) is not None:
                self._buoyancy.push(wetting, True, self.plan.substep_dt * self.plan.substeps)
            self._seen_awake = self.space.awake()

    def sensed(self) -> set[Pair]:
        return self._wet

    def end_step(self, _dt: float) -> None:
        self._buoyancy.take_off_masses()
        for collider in self._carried:
            self._note(collider)
        self._pushed = None

    def _find_pools(self) -> None:
        colliders = [c for c in sorted(self.users, key=by_id) if c.is_active and c.shape.area]
        pieces = [(p, lap) for each in colliders for p in each.pieces for lap in self._laps()]
        self._pools = pools = Pools([each for each in pieces if self.torus.repeats(*each)])
        self._carried = [each for each in colliders if not each.is_fixed]
        fluids: list[Any] = [each.fluid for each in pools.colliders]
        self._densities = np.array([each.density for each in fluids])
        self._drags = np.array([each.drag for each in fluids])
        self._flows = np.array([complex(*each.flow) for each in fluids])

    def _have_strayed(self, centers: Vectors) -> bool:
        return bool(np.count_nonzero(np.abs(centers - self._centers) > _LEEWAY * self.space.unit))

    def _near(self, rows: Rows) -> tuple[Rows, Rows]:
        """Each of these bodies with each pool near it."""
        reaches = table.reach[rows] * _BULGE + _LEEWAY * self.space.unit
        boxes = boxes_along(table.center[rows], 0j, reaches)
        places, pools = overlapping(boxes, self._pools.boxes)
        return rows.take(places), pools

    def _wet_by(self, rows: Rows, pools: Rows) -> Wetting | None:
        order = pools.argsort(kind="stable")  # so that each body's sums have one order
        rows, pools = rows[order], pools[order]
        bodies = map(self.contents.by_row.__getitem__, rows.tolist())
        dips = Dips(self._pools, zip(bodies, pools.tolist(), strict=True))
        if not dips.pieces:
            return None
        own = dips.pool_of
        shares = [piece.collider.shape._solid_share for piece in dips.pieces]
        return Wetting(dips, self._densities[own] * shares, self._drags[own], self._flows[own])

    def _note_wet(self, dips: Dips, is_wet: NDArray[np.bool_]) -> None:
        if self._wet_key != (key := is_wet.tobytes()):
            self._wet_key, fluids = key, self._pools.colliders
            wet = zip(is_wet.tolist(), dips.pieces, dips.pool_of.tolist(), strict=True)
            self._wet = {pair_of(piece.collider, fluids[pool]) for on, piece, pool in wet if on}
