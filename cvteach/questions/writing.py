"""Put numbers, tables, code and curves into a problem."""

from collections.abc import Iterable, Mapping
from dataclasses import replace
from textwrap import dedent
from typing import Any

import numpy as np
from numpy.random import Generator

from cvteach.plots.axis import Axis
from cvteach.plots.palette import Style
from cvteach.plots.panel import Frame, Panel
from cvteach.questions.question import Option, Problem, pick, shuffled


def number(value: Any) -> str:
    """At most two decimals, and a true minus sign.

    >>> number(2 / 3), number(-4.0), number(-0.001)
    ('0.67', '−4', '0')
    """
    return f"{round(float(value), 2) + 0:.10g}".replace("-", "−")


def listed(values: Iterable[Any]) -> str:
    """Numbers or words, with commas between them."""
    return ", ".join(map(_cell, values))


def table(rows: Mapping[str, Iterable[Any]]) -> str:
    """A table with a line for each name, set apart from the text around it."""
    lines = [[name, *map(_cell, values)] for name, values in rows.items()]
    lines.insert(1, [":--", *["--:"] * (len(lines[0]) - 1)])
    return "\n\n" + "\n".join(f"| {' | '.join(line)} |" for line in lines) + "\n\n"


def _cell(value: Any) -> str:
    return value if isinstance(value, str) else number(value)


def curves(x_label: str, x: Any, errors: Mapping[Style, Any], *, log: bool = False) -> Panel:
    """A picture of errors, with a tick at each `x`."""
    ticks = tuple((float(value), number(value)) for value in x)
    top = 1.1 * float(np.max(list(errors.values())))
    across = replace(Axis.around(x_label, x, log=log), ticks=ticks)
    panel = Panel(Frame("", across, Axis("Error", 0, top)))
    for style, values in errors.items():
        panel.curve(x, values, style, label=style.label)
    return panel


def find_the_bug(rng: Generator, task: str, code: str, bugs: Mapping[str, Option]) -> Problem:
    """Spoil one line of right `code`, and ask which.

    Each key of `bugs` is a line as "right => wrong". Its option's text says what the right line
    does, and its explanation what the wrong one does.
    """
    lines = dedent(code).strip().splitlines()
    places = {
        next(i for i, line in enumerate(lines) if bug.split(" => ")[0] in line): bug for bug in bugs
    }
    spoilt = pick(rng, places)
    right, wrong = places[spoilt].split(" => ")
    sound, lines[spoilt] = lines[spoilt].strip(), lines[spoilt].replace(right, wrong)
    listing = "\n".join(f"{i:<2} {line}" for i, line in enumerate(lines, start=1))
    found = bugs[places[spoilt]]
    others = [
        Option(f"Line {i + 1}", f"That line is right: {bugs[bug].text}", found.mistake)
        for i, bug in places.items()
        if i != spoilt
    ]
    return Problem(
        f"{task} One line is wrong. Which?\n\n```\n{listing}\n```",
        Option(f"Line {spoilt + 1}", f"{found.why} It should read `{sound}`"),
        shuffled(rng, others)[:3],
    )
