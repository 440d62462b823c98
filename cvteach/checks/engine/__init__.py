"""Run an answer, judge it, name its mistake and show the verdict."""
