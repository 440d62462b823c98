"""Real tables, and simulated populations whose true error is known."""

from cvteach.datasets.classes import noise, patients, two_classes, xor
from cvteach.datasets.curves import Curve, curve
from cvteach.datasets.shipped import auto, credit, loans, weather
from cvteach.datasets.table import Table

__all__ = [
    "Curve",
    "Table",
    "auto",
    "credit",
    "curve",
    "loans",
    "noise",
    "patients",
    "two_classes",
    "weather",
    "xor",
]
