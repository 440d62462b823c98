"""The error that commands show to their user."""


class CourseError(Exception):
    """A problem that the user can put right. Its message names the cause and the fix."""
