"""`grade build`, `grade handout` and `grade rehearse`."""

COMMANDS = ()
