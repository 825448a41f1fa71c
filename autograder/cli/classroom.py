"""`grade batch`."""

COMMANDS = ()
