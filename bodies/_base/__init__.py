"""Checks, limits, time and options. Nothing here knows any physics."""
