"""The shell that all explorers share. An explorer is a function from settings to a `Scene`."""

from cvteach.plots.axis import Axis
from cvteach.plots.panel import Frame, Panel
from cvteach.plots.words import counted, figure
from cvteach.widgets.shell.controls import (
    Control,
    Press,
    choice,
    log_slider,
    player,
    slider,
    toggle,
)
from cvteach.widgets.shell.explorer import Explorer, Scene
from cvteach.widgets.shell.learner import Answer, Function, LearnerFunction

__all__ = [
    "Answer",
    "Axis",
    "Control",
    "Explorer",
    "Frame",
    "Function",
    "LearnerFunction",
    "Panel",
    "Press",
    "Scene",
    "choice",
    "counted",
    "figure",
    "log_slider",
    "player",
    "slider",
    "toggle",
]
