"""Each picture is described once, as marks on a `Panel`.

`plot` puts the description on matplotlib axes, and an explorer puts it on its own fast canvas.
"""

from cvteach.plots.dispatch import plot

__all__ = ["plot"]
