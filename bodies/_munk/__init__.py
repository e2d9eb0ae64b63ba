"""Pymunk's C engine: the only code that knows its structs, its sentinels and its traps."""

from . import verify

verify.verify()
