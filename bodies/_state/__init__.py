"""What a world holds, and every way to change it. It owns waking and the caches."""
