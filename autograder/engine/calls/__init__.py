"""The path of a call, from a check to whoever answers it."""
