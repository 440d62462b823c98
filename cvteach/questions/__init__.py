"""Multiple-choice questions on the lessons' ideas, with numbers drawn from a seed."""

from cvteach.questions.asking import ask, review

__all__ = ["ask", "review"]
