"""Pymunk's C engine: the only code that knows its structs, its sentinels and its traps."""

import pymunk

try:
    from .verify import is_sound

    _is_sound = is_sound()
except (AttributeError, ImportError, KeyError, TypeError):  # a name or a field is gone, or differs
    _is_sound = False
if not _is_sound:
    raise ImportError(
        f"bodies cannot use this Pymunk ({pymunk.version}), whose engine is not as it expects; "
        "in a 64-bit Python, install one that it was tested with: pip install pymunk==7.4.0"
    )
