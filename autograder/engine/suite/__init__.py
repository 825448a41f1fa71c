"""Collecting checks, and what they draw on: cases, the record and the reference."""
