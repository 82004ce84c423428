"""A layer's steps, which numba compiles for the CPU at hand. All compiled code lives here."""
