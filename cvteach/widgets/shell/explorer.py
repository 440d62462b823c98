"""The widget that every explorer is: a question, controls, a picture and a sentence."""

import os
import re
from base64 import b64encode
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from html import escape
from threading import RLock
from typing import Any

import ipywidgets

from cvteach.plots.palette import LEARNER, PROBLEM
from cvteach.plots.panel import Panel
from cvteach.plots.still import show_with_still, view_of
from cvteach.widgets.shell.controls import Control, Press
from cvteach.widgets.shell.learner import Answer
from cvteach.widgets.shell.sheet import WIDTH, render


@dataclass(frozen=True)
class Scene:
    """What one setting of the controls shows. In `sentence`, `**stars**` make words bold."""

    result: Any
    rows: Sequence[Sequence[Panel]]
    sentence: str
    answers: Sequence[Answer[Any]] = ()


class Explorer(ipywidgets.VBox):  # type: ignore[misc]
    """Shows `scene(**settings)`, where the settings are the values of `controls`, by name.

    `adjust` runs before each redraw and may change controls, say a range that depends on another
    control. `players` are shown beside the buttons.

    >>> from cvteach.plots.panel import Axis, Frame
    >>> from cvteach.widgets.shell import slider
    >>> frame = Frame("A square", Axis("x", 0, 5), Axis("y", 0, 25))
    >>> def scene(x):
    ...     return Scene(x * x, [[Panel(frame)]], f"It is **{x * x}**.")
    >>> explorer = Explorer("What is x squared?", scene, {"x": slider("x", 2, 0, 5)})
    >>> explorer.controls["x"].value = 3
    >>> explorer.result, explorer.sentence
    (9, 'It is 9.')
    """

    def __init__(
        self,
        question: str,
        scene: Callable[..., Scene],
        controls: Mapping[str, Control],
        *,
        adjust: Callable[[], None] = lambda: None,
        players: Sequence[Control] = (),
    ) -> None:
        self.question = question
        self.controls = dict(controls)
        self.picture = ipywidgets.Image(format="png", layout={"width": "100%", "margin": "6px 0"})
        self._caption = ipywidgets.HTML()
        self._make_scene, self._adjust, self._players = scene, adjust, players
        self._opening = self.settings
        self._scene: Scene | None = None
        self._drawing = os.environ.get("NBGRADER_EXECUTION") != "autograde"
        self._changing = False
        self._lock = RLock()  # JupyterLab moves controls in another thread than runs the cells
        heading, reset = ipywidgets.HTML(_heading(question)), Press("Reset")
        super().__init__(
            [heading, self._control_bar([*players, reset]), self.picture, self._caption],
            layout={"width": "100%", "max_width": f"{WIDTH}px"},
        )
        self._refresh()
        reset.observe(lambda _: self.reset(), "value")
        for control in self.controls.values():
            control.observe(self._refresh, "value")

    @property
    def settings(self) -> dict[str, Any]:
        """The value of each control."""
        return {name: control.value for name, control in self.controls.items()}

    @property
    def result(self) -> Any:
        """The library's result for the present settings."""
        return self._current().result

    @property
    def sentence(self) -> str:
        """The words under the picture, with any about the learner's functions."""
        scene = self._current()
        notes = [answer.note for answer in scene.answers if answer.note]
        return "\n".join([scene.sentence.replace("**", ""), *notes])

    def reset(self) -> None:
        """Put every control back to where it opened, and stop playing."""
        with self._one_change():
            for play in self._players:
                play.stop()
            for name, value in self._opening.items():
                self.controls[name].value = value
                self._adjust()
        self._refresh()

    def _control_bar(self, buttons: list[ipywidgets.Widget]) -> ipywidgets.Widget:
        """Sliders and menus two to a line, and then the buttons, kept together."""
        presses = [control for control in self.controls.values() if isinstance(control, Press)]
        others = [control for control in self.controls.values() if control not in presses]
        last = ipywidgets.HBox([*presses, *buttons], layout={"margin": "0 0 0 auto"})
        return ipywidgets.HBox([*others, last], layout={"flex_flow": "row wrap"})

    @contextmanager
    def _one_change(self) -> Iterator[None]:
        """Controls that move in here do not redraw."""
        with self._lock:
            self._changing = True
            try:
                yield
            finally:
                self._changing = False

    def _current(self) -> Scene:
        with self._lock:
            if self._scene is None:
                self._scene = self._make_scene(**self.settings)
            return self._scene

    def _refresh(self, _: object = None) -> None:
        # A drag builds no backlog: the browser sends a slider's next value only once the kernel
        # has finished with the last, and drops those in between.
        with self._lock:
            if self._changing:
                return
            with self._one_change():
                self._adjust()
            self._scene = None
            if self._drawing:
                self._draw()

    def _draw(self) -> None:
        try:
            scene = self._current()
            self.picture.value = render(scene.rows)
        except Exception as error:
            # From a browser the traceback reaches only the log, so say why the picture is stale.
            self._caption.value = _note(f"This setting could not be drawn: {error}", PROBLEM)
            raise
        self._caption.value = _caption(scene)

    def _ipython_display_(self) -> None:
        show_with_still(self, self._repr_mimebundle_())

    def _repr_mimebundle_(self, **kwargs: Any) -> dict[str, Any]:
        """The live widget, and for viewers without a kernel its picture and words."""
        if not self._drawing:
            return {"text/plain": self.question}
        png = b64encode(self.picture.value).decode("ascii")
        picture = f'<img width="{WIDTH}" alt="The picture" src="data:image/png;base64,{png}">'
        still = _heading(self.question) + picture + self._caption.value
        return {
            **view_of(self),
            "text/plain": f"{self.question}\n{self.sentence}",
            "text/html": f'<div style="max-width:{WIDTH}px">{still}</div>',
            "image/png": png,
        }


def _heading(question: str) -> str:
    style = "font-size:1.25em;font-weight:600;line-height:1.6"
    return f'<div style="{style}">{escape(question)}</div>'


def _caption(scene: Scene) -> str:
    """Text takes the theme's colour. Three lines are kept free, so the page below holds still."""
    sentence = re.sub(r"\*\*(.+?)\*\*", r"<b>\1</b>", escape(scene.sentence))
    notes = [
        _note(answer.note, PROBLEM if answer.is_problem else LEARNER.colour)
        for answer in scene.answers
        if answer.note
    ]
    return f'<div style="line-height:1.5;min-height:4.5em">{sentence}</div>{"".join(notes)}'


def _note(words: str, colour: str) -> str:
    style = f"line-height:1.5;white-space:pre-wrap;margin-top:4px;border-left:4px solid {colour}"
    return f'<div style="{style};padding-left:8px">{escape(words)}</div>'
