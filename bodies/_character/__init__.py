"""How a character finds its way. `bodies.character` is its public face."""
