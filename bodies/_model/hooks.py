"""The hooks through which optional features join a step, and learn of edits."""

from collections.abc import Callable, Sequence
from typing import Any, TypeAlias

Hook: TypeAlias = tuple[Callable[..., Any], ...]


class Hooks:
    """The methods of these names, of each feature that has a user. Each comment gives arguments."""

    begin_step: Hook  # dt
    add_forces: Hook  # dt: by `Edits.add_force` with `once`, before the solves are chosen
    before_solve: Hook  # before the engine looks for contacts
    filter_contact: Hook  # arbiter, two pieces: whether it is solid. For its users' contacts alone
    see_unsolved: Hook  # arbiter, two pieces: a contact of a sensor, or of no dynamic body
    sensed: Hook  # the pairs that it has found in its users, for which the engine makes no call
    modify_contacts: Hook  # before they are prepared
    see_contacts: Hook  # points, as prepared
    modify_velocities: Hook  # rows, linvels: of the forced bodies, after their forces
    warm_start: Hook  # last before the solver
    finish_solve: Hook  # it may have the engine iterate further
    after_solve: Hook
    before_move: Hook  # dt
    near_sensors: Hook  # pairs of a CCD piece and another, one a sensor, that the move may cross
    after_move: Hook
    end_step: Hook  # dt
    is_busy: Hook  # whether it needs a step in which every body sleeps

    reconsider: Hook  # colliders that were teleported, given another surface or removed
    retouched: Hook  # a collider that may have begun or ceased to touch something by an edit
    left_space: Hook  # a collider
    shifted: Hook  # rows that `separate` has moved
    mentions: Hook  # a removed record: whether what it saves refers to that
    passes: Hook  # two pieces, a normal, a gap: whether they touch without blocking each other
    lets_by: Hook  # two pieces that are still apart, a normal: whether they would pass

    def __init__(self) -> None:
        self._features: Sequence[Any] = ()
        self._followers: dict[type | None, list[Any]] = {}
        self.gather()

    def connect(self, stages: Sequence[Any], features: Sequence[Any]) -> None:
        """Both follow edits. Only the features have hooks, which are called in their order."""
        self._features = features
        for each in (*stages, *features):
            self._followers.setdefault(each.follows, []).append(each)

    def gather(self) -> None:
        """A feature has gained its first user, or lost its last."""
        active = [each for each in self._features if each.users]
        for name in Hooks.__annotations__:
            setattr(
                self, name, tuple([getattr(each, name) for each in active if hasattr(each, name)])
            )

    def follow(self, record: object) -> None:
        """A record was made, edited or removed."""
        for each in self._followers[type(record)]:
            each.follow(record)
