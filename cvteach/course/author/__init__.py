"""Make a course and its assignments."""
