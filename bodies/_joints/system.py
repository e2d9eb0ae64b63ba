"""One linear system for the forces of some rows, in one island or in many.

A change Δλ of the forces changes the velocities by M⁻¹ Jᵀ Δλ. So the rows reach their targets if

    K Δλ = target - J v        K = J M⁻¹ Jᵀ + softness

M⁻¹ is the solver's, which includes the length of the solve.
"""

import numpy as np
from numpy.typing import NDArray

from .._base.checks import Floats, Rows
from .._base.rows import Values
from .._geometry.pairs import joined, ranges
from .._munk import table
from .._munk.solver_rows import SolverRows
from .batch import TINY
from .skyline import ALWAYS_FITS, TILE, Factors, TooWideError

_SIDES = np.array([[-1.0], [1.0]])


class System:
    """It serves for as long as the same rows take part in one solve."""

    def __init__(self, rows: SolverRows, island_of: Rows) -> None:
        """Bodies are numbered by their nodes in the graph of islands. Node 0 cannot move.

        A pulley's sheave is in no island, and gets a number after theirs.
        """
        self._ends, self._nodes = rows.ends, table.node[rows.ends]
        self._inv_inertias = table.solver_inv_inertia[rows.ends]
        if np.count_nonzero(is_sheave := (self._nodes == 0) & (self._inv_inertias > 0)):
            numbers = np.unique(rows.ends[is_sheave], return_inverse=True)[1]
            self._nodes[is_sheave] = self._nodes.max() + 1 + numbers
        self._softness, self._directions = rows.softness, rows.directions * _SIDES
        self._levers = (rows.arms.conj() * self._directions).imag
        self._inv_masses = table.solver_inv_mass[rows.ends]
        own = (
            np.abs(self._directions) ** 2 * self._inv_masses + self._levers**2 * self._inv_inertias
        )
        diagonal = own[0] + own[1] + rows.softness
        self._scales = (diagonal > TINY) / np.sqrt(diagonal + TINY)  # that make it 1
        self.island_of = island_of
        self._lay_out(table.center[rows.ends] + rows.arms)
        self._couple()
        self._factors: list[Factors | None] = []
        self._factored_for = b""

    def speeds(self, linvels: NDArray[np.complex128], angvels: Floats) -> Floats:
        """J v, for the velocities of both ends of each row."""
        both = (linvels * self._directions.conj()).real + angvels * self._levers
        speeds: Floats = both[0] + both[1]
        return speeds

    def errors(self, targets: Floats) -> Floats:
        return targets - self.speeds(table.linvel[self._ends], table.angvel[self._ends])

    def kicks(self, forces: Floats) -> tuple[NDArray[np.complex128], Floats]:
        """M⁻¹ Jᵀ λ, at both ends of each row."""
        nodes, pushes = self._nodes.ravel(), (self._directions * forces).ravel()
        linear: Values = np.bincount(nodes, pushes.real) + 1j * np.bincount(nodes, pushes.imag)
        angular = np.bincount(nodes, (self._levers * forces).ravel())
        return linear[self._nodes] * self._inv_masses, angular[self._nodes] * self._inv_inertias

    def response(self, forces: Floats) -> Floats:
        """K λ."""
        return self.speeds(*self.kicks(forces)) + self._softness * forces

    def apply(self, forces: Floats) -> None:
        linear, angular = self.kicks(forces)
        table.linvel[self._ends] += linear
        table.angvel[self._ends] += angular

    def solve(self, errors: Floats, is_free: NDArray[np.bool_]) -> Floats:
        """The changes of the free rows' forces that undo their errors, or 0 where that fails."""
        scales = self._scales * is_free
        if self._factored_for != (key := is_free.tobytes()):
            self._factored_for = key
            values = self._couplings * scales[self._firsts] * scales[self._seconds]
            self._factors = [self._factor(stack, values) for stack in self._stacks]
        changes, errors = np.zeros(len(errors)), errors * scales
        for rows, factors in zip(self._stacks, self._factors, strict=True):
            if factors is not None:
                changes[rows] = factors.solve(
                    self._matrix_of[rows], self._place_of[rows], errors[rows]
                )
        changes *= scales
        return changes

    def _lay_out(self, anchors: NDArray[np.complex128]) -> None:
        """Give each island a matrix. Those of one tile make one stack, and others one each.

        The rows of a large one go by their places along its longer side, to keep its matrix narrow.
        """
        sizes = np.bincount(self.island_of)
        is_small = sizes <= TILE
        keys, self._stacks = np.zeros(len(self.island_of)), []
        if len(small := is_small[self.island_of].nonzero()[0]):
            self._stacks.append(small)
        for island in (~is_small).nonzero()[0].tolist():
            self._stacks.append(rows := (self.island_of == island).nonzero()[0])
            places = np.where(self._nodes[0, rows] != 0, anchors[0, rows], anchors[1, rows])
            keys[rows] = places.real if np.ptp(places.real) >= np.ptp(places.imag) else places.imag
        order = np.lexsort((keys, self.island_of))
        self._place_of = np.empty(len(order), np.intp)
        self._place_of[order] = (
            np.arange(len(order)) - (sizes.cumsum() - sizes)[self.island_of[order]]
        )
        self._matrix_of = (((sizes > 0) & is_small).cumsum() - 1)[self.island_of] * is_small[
            self.island_of
        ]

    def _couple(self) -> None:
        """Find the entries of K off its diagonal: one for each two rows that share a body."""
        nodes, count = self._nodes.ravel(), len(self.island_of)
        degrees = np.bincount(nodes)[nodes]
        ends = ((nodes != 0) & (degrees <= ALWAYS_FITS)).nonzero()[0]
        ends = ends[nodes[ends].argsort(kind="stable")]
        shared = nodes[ends]
        i, j = joined(
            list(ranges(shared.searchsorted(shared), shared.searchsorted(shared, "right")))
        )
        i, j = ends[i[i != j]], ends[j[i != j]]
        directions, levers = self._directions.ravel(), self._levers.ravel()
        self._couplings = (directions[i] * directions[j].conj()).real * self._inv_masses.ravel()[i]
        self._couplings += levers[i] * levers[j] * self._inv_inertias.ravel()[i]
        self._firsts, self._seconds = i % count, j % count

    def _factor(self, rows: Rows, values: Floats) -> Factors | None:
        firsts, seconds = self._firsts, self._seconds
        if len(self._stacks) > 1:
            is_member = np.zeros(len(self.island_of), bool)
            is_member[rows] = True
            own = is_member[firsts].nonzero()[0]
            firsts, seconds, values = firsts[own], seconds[own], values[own]
        where = self._matrix_of[firsts], self._place_of[firsts], self._place_of[seconds]
        count, size = int(self._matrix_of[rows].max()) + 1, int(self._place_of[rows].max()) + 1
        try:
            return Factors(count, size, where, values)
        except (TooWideError, np.linalg.LinAlgError):
            return None
