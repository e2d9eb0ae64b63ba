"""Save a world as versioned JSON, and build one from it. docs/saving.md describes the format."""
