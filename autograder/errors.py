"""Errors whose message is written for the person at the keyboard."""


class UsageError(Exception):
    """The command cannot do what was asked. The message gives the cause and the next step."""


class CourseError(UsageError):
    """A file of the course is broken. The message names the file and the remedy."""
