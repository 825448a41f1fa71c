"""Makes an assignment from a gradescope-utils suite and its solution, and records it."""
