"""Runs an assignment's checks against a submission. Knows nothing of MDPs."""
