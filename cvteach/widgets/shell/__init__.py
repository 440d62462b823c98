"""The shell that all explorers share. An explorer is a function from settings to a `Scene`."""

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
    "Control",
    "Explorer",
    "Function",
    "LearnerFunction",
    "Press",
    "Scene",
    "choice",
    "log_slider",
    "player",
    "slider",
    "toggle",
]
