"""All that touches Pymunk's private C interface, and its traps."""
