"""The stages of a step, one to a file. `pipeline` lists them, and is the place to start."""
