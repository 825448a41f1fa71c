"""Grading for a class: Gradescope runs, course rules and batches."""
