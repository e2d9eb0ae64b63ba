"""Parts of the public classes that have files of their own."""
