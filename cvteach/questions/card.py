"""Questions on the screen: stock buttons in a notebook, and plain words anywhere else."""

from collections.abc import Sequence
from functools import cached_property
from typing import Any

import ipywidgets

from cvteach.checks.engine.history import PastAnswer, remember
from cvteach.plots.palette import MUTED, PROBLEM, TEST, TRAIN
from cvteach.plots.still import show_with_still, view_of
from cvteach.questions import markup
from cvteach.questions.catalogue import lesson_of
from cvteach.questions.question import Posed


class Card:
    """One question. The first answer stands, and only then is the right one shown."""

    def __init__(self, version: Posed) -> None:
        self.version = version
        self.chosen: str | None = None
        self._title = "Your prediction" if version.question.is_prediction else "Check yourself"
        self._stem = markup.stem(version.problem)
        self._reply = ipywidgets.HTML(_text("<i>Press a letter. Your first answer stands.</i>"))
        self._buttons = {letter: self._button(letter) for letter in version.options}
        rows = [
            ipywidgets.HBox(
                [self._buttons[letter], ipywidgets.HTML(_text(markup.inline(option.text)))],
                layout={"align_items": "center", "overflow": "visible"},
            )
            for letter, option in version.options.items()
        ]
        self.widget = ipywidgets.VBox(
            [ipywidgets.HTML(_text(f"<b>{self._title}</b>{self._stem}")), *rows, self._reply],
            layout={"border": f"1px solid {MUTED}", "padding": "6px 12px", "max_width": "760px"},
        )

    def _button(self, letter: str) -> Any:
        size = {"width": "40px", "flex": "0 0 auto"}
        button = ipywidgets.Button(description=letter, tooltip=f"Answer {letter}", layout=size)
        button.on_click(lambda _: self.answer(letter))
        return button

    def answer(self, letter: str) -> str:
        """Commit to an option, as its button does, and return the explanation."""
        version, letter = self.version, str(letter).strip().upper()
        if letter not in version.options:
            raise ValueError(f"{letter!r} is no option: choose from {', '.join(version.options)}.")
        if self.chosen is None:
            self.chosen = letter
            self._show_reply(letter)
            remember(_outcome(version, letter))
        return " ".join(_explanation(version, self.chosen))

    def _show_reply(self, letter: str) -> None:
        for button in self._buttons.values():
            button.disabled = True
        self._buttons[letter].button_style = "primary"
        reply = "<br>".join(map(markup.inline, _explanation(self.version, letter)))
        colour = TEST.colour if letter == self.version.key else PROBLEM
        if self.version.question.is_prediction:
            folded = _folded("Then see how you did", reply)
            reply, colour = f"You predict {letter}. Run the next cell.{folded}", TRAIN.colour
        style = f"border-left:4px solid {colour};padding:4px 10px"
        self._reply.value = _text(f'<div role="status" style="{style}">{reply}</div>')

    def still(self) -> str:
        """HTML for a reader with no kernel, with the answer folded away."""
        version = self.version
        answer = markup.inline(f"**{version.key}.** {version.problem.right.why}")
        return (
            f"<b>{self._title}</b>{self._stem}{markup.options(version)}{_folded('Answer', answer)}"
        )

    def __repr__(self) -> str:
        problem = self.version.problem
        picture = [markup.described(problem.picture)] if problem.picture else []
        options = [f"{letter}. {option.text}" for letter, option in self.version.options.items()]
        return "\n".join([problem.text.strip(), *picture, "", *options])

    def _ipython_display_(self) -> None:
        show_with_still(self.widget, self._repr_mimebundle_())

    def _repr_mimebundle_(self, **_: Any) -> dict[str, Any]:
        return _bundle(self.widget, self.still(), repr(self))


class Deck(tuple[Card, ...]):
    """Several questions, one below the other."""

    def __repr__(self) -> str:
        return "\n\n".join(f"{i}) {card!r}" for i, card in enumerate(self, start=1))

    @cached_property
    def widget(self) -> Any:
        """The cards in one box."""
        return ipywidgets.VBox([card.widget for card in self], layout={"grid_gap": "12px"})

    def _ipython_display_(self) -> None:
        show_with_still(self.widget, self._repr_mimebundle_())

    def _repr_mimebundle_(self, **_: Any) -> dict[str, Any]:
        return _bundle(self.widget, "<hr>".join(card.still() for card in self), repr(self))


def _explanation(version: Posed, letter: str) -> Sequence[str]:
    right = version.problem.right
    if letter == version.key:
        return [f"✓ **{letter} is right.** {right.why}"]
    return [
        f"✗ **Not {letter}.** {version.options[letter].why}",
        f"**The answer is {version.key}.** {right.why}",
    ]


def _outcome(version: Posed, letter: str) -> PastAnswer:
    question = version.question
    return PastAnswer(
        kind="prediction" if question.is_prediction else "question",
        name=question.name,
        lesson=lesson_of(question),
        right=letter == version.key,
        mistake=version.options[letter].mistake,
        covers=question.exercises,
    )


def _bundle(widget: Any, still: str, plain: str) -> dict[str, Any]:
    return {**view_of(widget), "text/html": _text(still), "text/plain": plain}


def _text(page: str) -> str:
    return f'<div class="tex2jax_ignore mathjax_ignore" style="line-height:1.5">{page}</div>'


def _folded(summary: str, page: str) -> str:
    style = "cursor:pointer;display:list-item"
    return f'<details><summary style="{style}">{summary}</summary>{page}</details>'
