"""A module for each lesson: its name as `LESSON`, and its questions."""
