"""Options, shapes, joint specs, bounds and fluids, to JSON and back."""

import inspect
import math
from collections.abc import Mapping
from functools import cache
from typing import Any

import numpy as np

from .._base.options import options_of
from .._joints.kinds import KINDS
from ..bounds import Bounds
from ..fluid import Fluid
from ..shapes import Shape
from .format import Entry

SHAPES = {kind.__name__: kind for kind in Shape.__subclasses__()}
SPECS = {kind.__name__: kind for kind in KINDS}
BOUNDS = {"Bounds": Bounds}
FLUIDS = {"Fluid": Fluid}


def dump_amount(value: Any) -> Any:
    return None if value == math.inf else value


def load_amount(value: Any) -> Any:
    return math.inf if value is None else value


@cache
def _arguments_of(kind: type) -> list[str]:
    return list(inspect.signature(kind).parameters)


def dump_value(kinds: Mapping[str, type], value: Any) -> Entry:
    """An immutable value, as its kind and its arguments."""
    name = next(kind.__name__ for kind in type(value).__mro__ if kind.__name__ in kinds)
    arguments = {key: dump_amount(getattr(value, key)) for key in _arguments_of(kinds[name])}
    return {"kind": name, **arguments}


def load_value(kinds: Mapping[str, Any], entry: Entry) -> Any:
    values = dict(entry)
    if "grid" in values:
        values["grid"] = [np.frombuffer(row.encode(), "S1") == b"1" for row in values["grid"]]
    for name in values.keys() & {"max_force", "max_torque"}:
        values[name] = load_amount(values[name])
    return kinds[values.pop("kind")](**values)


def dump_options(kind: type, holder: Any) -> Entry:
    """Every option that a class declares."""
    entry = {name: getattr(holder, name) for name in options_of(kind)}
    for name, option in options_of(kind).items():
        if option.may_be_infinite:
            entry[name] = dump_amount(entry[name])
    return entry


def load_options(kind: type, entry: Entry) -> dict[str, Any]:
    """Every option that a class declares, checked. One that is missing takes its default."""
    values = {}
    for name, option in options_of(kind).items():
        value = entry.get(name, option.default)
        values[name] = option.check(name, load_amount(value) if option.may_be_infinite else value)
    return values
