"""Plane geometry on complex numbers. Nothing here knows of bodies or of the engine."""
