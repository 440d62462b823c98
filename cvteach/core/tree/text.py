"""A tree in words."""

import math
from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np

from cvteach.core.tree.nodes import Branching, Node

_MOST_INDENTED = 30  # deeper lines give their depth instead, so no line grows without end


def branch_names(question: Branching, values: Sequence[Any], unit: str, digits: int) -> list[str]:
    """The answer that leads to each child. `values` are the column's categories, if it has any."""
    if question.threshold is None:
        return [f"= {values[code]}" for code in question.categories]
    if unit == "boolean":
        return ["= False", "= True"]
    if unit in ("date", "time"):
        moment = np.datetime64(math.floor(question.threshold * 86_400), "s")
        limit = np.datetime_as_string(moment, "D" if unit == "date" else "s").replace("T", " ")
    else:
        digits = min(17, max(digits, len(f"{question.threshold:.1f}") - 1))  # down to the tenths
        limit = f"{question.threshold:.{digits}g} {unit}".strip()
    return [f"<= {limit}", f"> {limit}"]


def outline(nodes: Sequence[Node], conditions: Sequence[str]) -> Iterator[str]:
    """A line for each node, under its parent. `conditions` says what leads to each."""
    waiting = [0]
    while waiting:
        position = waiting.pop()
        node = nodes[position]
        indent = "|  " * min(node.depth, _MOST_INDENTED)
        depth = f"(depth {node.depth}) " if node.depth > _MOST_INDENTED else ""
        verdict = f" -> {node.label} ({node.reason})" if node.is_leaf else ""
        counts = "/".join(map(str, node.counts))
        yield f"{indent}{depth}{conditions[position]} [{counts}]{verdict}"
        waiting.extend(reversed(node.children))
