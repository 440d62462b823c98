"""Stock ipywidgets controls, sized so that two sit side by side above a picture."""

from collections.abc import Callable, Mapping, Sequence
from math import log10
from typing import Any

import ipywidgets
import traitlets

Control = Any  # a widget with a `value`; ipywidgets has no types

_HALF = "372px"


def slider(label: str, value: float, low: float, high: float, step: float = 1) -> Control:
    """A slider: of whole numbers, unless `step` is a float.

    >>> slider("Degree", 3, 0, 12).value
    3
    """
    setting = {"value": value, "min": low, "max": high, "step": step, **_labelled(label)}
    if isinstance(step, int):
        return ipywidgets.IntSlider(**setting)
    return ipywidgets.FloatSlider(readout_format=".2f" if 0.01 <= step < 10 else ".3g", **setting)


def log_slider(label: str, value: float, low: float, high: float) -> Control:
    """A slider that gives each power of ten the same room.

    >>> log_slider("Penalty", 0.1, 0.001, 10).value
    0.1
    """
    return ipywidgets.FloatLogSlider(
        value=value, min=log10(low), max=log10(high), step=0.02, **_labelled(label)
    )


def choice(label: str, options: Sequence[str] | Mapping[str, Any], value: Any) -> Control:
    """A menu of words, or of values by their words.

    >>> choice("Truth", ["smooth", "wiggly"], "wiggly").value
    'wiggly'
    """
    return ipywidgets.Dropdown(options=options, value=value, **_labelled(label))


def toggle(label: str, value: bool = False) -> Control:
    """A tick box.

    >>> toggle("Show the truth").value
    False
    """
    return ipywidgets.Checkbox(value, description=label, indent=False, layout={"width": "auto"})


def player(stepped: Control) -> Control:
    """Play, stop and repeat buttons that step a slider of whole numbers.

    >>> player(slider("Fold", 2, 1, 5)).max
    5
    """
    play = _Play(stepped.value, min=stepped.min, max=stepped.max, description="Play")

    def follow_range(_: object = None) -> None:
        play.max = stepped.max
        play.interval = max(80, min(900, 9000 // stepped.max))

    follow_range()
    stepped.observe(follow_range, "max")
    traitlets.link((stepped, "value"), (play, "value"))
    return play


class _Play(ipywidgets.Play):  # type: ignore[misc]
    def _named(self, trait: str) -> str:
        return trait if self.has_trait(trait) else f"_{trait}"  # ipywidgets 8, 7

    def stop(self) -> None:
        """Halt, and turn repeat off."""
        for trait in ("playing", "repeat"):
            setattr(self, self._named(trait), False)

    def set_state(self, sent: dict[str, Any]) -> None:
        """The browser keeps the time, so it may send a few more steps before it hears of a halt."""
        is_step = sent.keys() == {"value"} and sent["value"] != self.min
        if is_step and not getattr(self, self._named("playing")):
            self.send_state("value")
        else:
            super().set_state(sent)


class Press(ipywidgets.Button):  # type: ignore[misc]
    """A button with a `value`, which each click passes through `step`; by default, a count.

    The value makes a button a setting like any other: Reset restores it, and an error in the
    redraw is raised, where `Button.on_click` would only log it.

    >>> button = Press("New sample")
    >>> button.click()
    >>> button.value
    1
    """

    value = traitlets.Any()

    def __init__(
        self, label: str, start: Any = 0, step: Callable[[Any], Any] = lambda count: count + 1
    ) -> None:
        super().__init__(description=label, value=start, layout={"width": "auto"})
        self._step = step

    def click(self) -> None:
        self.value = self._step(self.value)
        super().click()


def _labelled(label: str) -> dict[str, Any]:
    return {
        "description": label,
        "style": {"description_width": "120px"},
        "layout": {"width": _HALF, "max_width": "100%"},
    }
