"""`grade init` and `grade new`."""

COMMANDS = ()
