"""The devices. Each knows buffers, shaders and how to run a list of them, and no operation."""
