"""`grade show`."""

COMMANDS = ()
