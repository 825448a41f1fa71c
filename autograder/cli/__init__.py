"""The `grade` command: parse, call, print. Heavy imports stay inside the commands."""
