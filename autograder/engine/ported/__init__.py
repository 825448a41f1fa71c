"""Runs a gradescope-utils suite as it is, with its imports of the submission led to a worker."""
