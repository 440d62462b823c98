"""A tree as boxes. Each leaf names its stop, and what would not be legible is folded away."""

import heapq
from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass
from typing import cast

import numpy as np
from matplotlib.axes import Axes

from cvteach.core.tree import Node, Stop, Tree
from cvteach.plots.axis import Axis
from cvteach.plots.lettering import Font, shortened, text_width
from cvteach.plots.on_axes import POINTS, put
from cvteach.plots.palette import LEARNER, MUTED, PROBLEM, class_style
from cvteach.plots.panel import Frame, Panel

NO_RULE = cast(Stop, "no rule")  # for a leaf of a learner's tree that should not be one
REASONS = {
    Stop.PURE: "labels agree",
    Stop.NO_SPLIT: "no split",
    Stop.DEPTH: "depth rule",
    Stop.SIZE: "size rule",
    Stop.REDUCTION: "error rule",
    Stop.PRUNED: "pruned",
    NO_RULE: "no rule!",
}

Places = dict[int, tuple[float, int]]
Line = tuple[str, Font]

# Lengths are a panel's pixels.
_SLOT, _WIDEST, _SHORTEST_STEP, _TALLEST_STEP = 81, 132, 41, 70
_QUESTION, _END = 8, 14  # half the height of each kind of box
_CAPTION, _PER_INCH = 20, 72 / POINTS
_FONT = Font(size=10)
_ALONG = np.linspace(0, 1, 10)
_CURVE = _ALONG**2 * (3 - 2 * _ALONG), (_ALONG + (2 * _ALONG - 1) ** 3 + 1) / 3  # an S, 0 to 1


@dataclass(frozen=True)
class _Box:
    """One node. A question has one line of words; a leaf or a folded branch has two."""

    node: Node
    x: float
    y: float
    width: float
    lines: tuple[Line, ...]

    @property
    def is_open(self) -> bool:
        return len(self.lines) == 1

    @property
    def sides(self) -> tuple[float, float, float, float]:
        """Left, right, top and bottom."""
        half = _QUESTION if self.is_open else _END
        return self.x - self.width / 2, self.x + self.width / 2, self.y - half, self.y + half


def tree_frame(title: str, width: int, height: int) -> Frame:
    """A frame whose units are pixels, from the top left."""
    return Frame(title, Axis("", 0, width, ticks=()), Axis("", height, 0, ticks=()), height=height)


def layout(tree: Tree, frame: Frame, top: int = 0) -> Places:
    """The (slot, depth) of each node that fits, from `top` down, by its position in `tree.nodes`.

    The lowest nodes shown stand in slots 0, 1, 2..., and a parent midway between its children.

    >>> layout(Tree(min_node_size=1).fit([1, 2], ["no", "yes"]), tree_frame("", 400, 200))
    {1: (0.0, 1), 2: (1.0, 1), 0: (0.5, 0)}
    """
    levels = max(1, (frame.height - 2 * _END - 4) // _SHORTEST_STEP)
    shown = _unfold(tree, max(2, int(frame.x.high // _SLOT)), tree.nodes[top].depth + levels, top)
    x: dict[int, float] = {}
    waiting = [top]
    while waiting:
        position = waiting.pop()
        if position in shown:
            waiting.extend(reversed(shown[position]))
        else:
            x[position] = float(len(x))
    for position, children in reversed(shown.items()):
        x[position] = (x[children[0]] + x[children[-1]]) / 2
    return {position: (x[position], tree.nodes[position].depth) for position in x}


def diagram(frame: Frame, tree: Tree, shown: Places, agreed: Mapping[int, bool]) -> Panel:
    """`agreed` says, by position, whether a learner's functions were right about a node."""
    panel, boxes = Panel(frame), _boxes(frame, tree, shown)
    for box in boxes.values():
        if box.is_open:
            _draw_branches(panel, tree, box, boxes)
    _draw_boxes(panel, [*boxes.values()], tree.classes_.tolist())
    for is_right in set(agreed.values()):
        left, _, top, _ = np.transpose([boxes[at].sides for at in agreed if agreed[at] == is_right])
        if is_right:
            panel.dots(left + 3, top + 2, LEARNER, label=LEARNER.label, hollow=True)
        else:
            panel.dots(left + 3, top + 2, PROBLEM, label="yours differs", marker="X", size=10)
    return panel


def tree_inches(tree: Tree) -> tuple[float, float]:
    """The width and height of a figure that suits this tree."""
    slots, depths = np.max([*layout(tree, tree_frame("", 1300, 360)).values()], axis=0)
    return max(5, min(1.6 * (slots + 1), 10), 0.92 * (slots + 1) + 0.3), 0.7 * depths + 1


def draw_tree(ax: Axes, tree: Tree) -> Axes:
    """Draw as much of a fitted tree as the axes have room for, from the top down."""
    ax.set_axis_off()
    figure = ax.figure.figure  # the whole figure, even from inside a subfigure
    if figure.get_layout_engine():  # the axes have their true size only once it has run
        figure.draw_without_rendering()
    width, height = (int(side * _PER_INCH / figure.dpi) for side in ax.bbox.size)
    frame = tree_frame("", width, height - _CAPTION)
    shown = layout(tree, frame)
    size = f"{tree.leaves:,} {'leaf' if tree.leaves == 1 else 'leaves'}, depth {tree.depth:,}"
    if len(shown) < len(tree.nodes):
        size = f"{len(shown)} of {len(tree.nodes):,} nodes shown; {size}"
    panel = Panel(tree_frame("", width, height), diagram(frame, tree, shown, {}).marks)
    caption = f"{size}. Counts are {'/'.join(map(str, tree.classes_))}."
    panel.text(width / 2, height - _CAPTION / 3, shortened(caption, width, _FONT), size=10)
    if legend := put(panel, ax).get_legend():  # the caption says that branches are folded
        legend.remove()
    return ax


def stops(tree: Tree, top: int = 0) -> Counter[Stop]:
    """How many leaves at or below the node at `top` stopped for each reason.

    >>> stops(Tree(min_node_size=1).fit([1, 2], ["no", "yes"]))[Stop.PURE]
    2
    """
    nodes, below = tree.nodes, [top]
    for position in below:  # the list grows as it is read
        below.extend(nodes[position].children)
    return Counter(reason for position in below if (reason := nodes[position].reason))


def _unfold(tree: Tree, most_leaves: int, most_depth: int, top: int) -> dict[int, list[int]]:
    """The children to show under each opened node: shallow nodes first, then large ones."""
    nodes, shown, room = tree.nodes, {}, most_leaves - 1
    waiting = [(0, 0, top)]
    while waiting and room:
        *_, position = heapq.heappop(waiting)
        node = nodes[position]
        if node.children and node.depth < most_depth:
            largest = heapq.nlargest(room + 1, node.children, key=lambda child: nodes[child].rows)
            shown[position] = sorted(largest)
            room -= len(largest) - 1
            for child in largest:
                heapq.heappush(waiting, (node.depth + 1, -nodes[child].rows, child))
    return shown


def _boxes(frame: Frame, tree: Tree, shown: Places) -> dict[int, _Box]:
    xs, depths = zip(*shown.values(), strict=True)
    levels = max(depths) - min(depths)
    pitch = min(frame.x.high / (max(xs) + 1), 1.4 * _WIDEST)
    step = min((frame.height - 2 * _END - 4) / max(levels, 1), _TALLEST_STEP)
    boxes = {}
    for position, (slot, depth) in shown.items():
        node, width = tree.nodes[position], min(pitch - 4, _WIDEST)
        x = frame.x.high / 2 + pitch * (slot - max(xs) / 2)
        y = frame.height / 2 + step * (depth - min(depths) - levels / 2)
        if children := sum(child in shown for child in node.children):
            words = _question(tree, node, len(node.children) - children, children * pitch - 14)
            boxes[position] = _Box(node, x, y, text_width(words, _FONT) + 10, ((words, _FONT),))
        else:
            boxes[position] = _Box(node, x, y, width, _end(tree, position, width - 3))
    return boxes


def _answers(tree: Tree, node: Node) -> list[str]:
    threshold = node.question and node.question.threshold
    return tree.branches(node, digits=3 if abs(threshold or 0) < 10 else 6)


def _question(tree: Tree, node: Node, hidden: int, room: float) -> str:
    assert node.question is not None
    sign, _, limit = _answers(tree, node)[0].partition(" ")
    test = f" ≤ {'−' * limit.startswith('-')}{limit.removeprefix('-')}" * (sign == "<=")
    ending = f"{test}?" + f" ({hidden} not shown)" * bool(hidden)
    name = tree.columns[node.question.column]
    return shortened(name, room - text_width(ending, _FONT), _FONT) + ending


def _end(tree: Tree, position: int, room: float) -> tuple[Line, Line]:
    """A leaf's label, counts and stop; or a folded branch's size and commonest stop."""
    node = tree.nodes[position]
    if node.reason is None:
        found = stops(tree, position)
        [(reason, count)] = found.most_common(1)
        commonest = _fitted(room, f"{count}× {REASONS[reason]}", sizes=(8.5, 7.5))
        return _fitted(room, f"{found.total():,} leaves"), commonest
    counts = "/".join(map(str, node.counts)) if len(node.counts) < 4 else f"of {node.rows}"
    words, spelled = f"{node.label}: {counts}", f"class {node.label}: {counts}"
    if not isinstance(node.label, str) and text_width(spelled, _FONT) <= room:
        words = spelled
    is_early = node.reason not in (Stop.PURE, Stop.NO_SPLIT)
    return _fitted(room, words), (REASONS[node.reason], Font(size=10, bold=is_early))


def _fitted(room: float, words: str, sizes: tuple[float, ...] = (10, 9, 8)) -> Line:
    """Words that do not fit get smaller type, and then lose the end of what is before a colon."""
    for font in (Font(size=size) for size in sizes):
        if text_width(words, font) <= room:
            return words, font
    name, colon, counts = words.rpartition(":")
    name = shortened(name, room - text_width(colon + counts, font), font)
    return shortened(name + colon + counts, room, font), font


def _draw_branches(panel: Panel, tree: Tree, box: _Box, boxes: Mapping[int, _Box]) -> None:
    """Lines as thick as their share of the rows. Left is always yes, so that is said once."""
    start, top, answers = box.sides[3], boxes[min(boxes)], _answers(tree, box.node)
    if answers[0].startswith("<="):
        answers = ["yes", "no"] if box is top else ["", ""]
    for child, answer in zip(box.node.children, answers, strict=True):
        if below := boxes.get(child):
            end, thickness = below.sides[2], 1 + 5 * below.node.rows / top.node.rows
            curve = box.x + (below.x - box.x) * _CURVE[0], start + (end - start) * _CURVE[1]
            panel.line(*curve, "#C4C4C4", width=thickness, flag=False)
            if answer:
                words = shortened(answer.removeprefix("= "), max(below.width, 76), Font(size=9))
                panel.text(below.x, end - 7, words, size=9, backed=True)


def _draw_boxes(panel: Panel, boxes: list[_Box], classes: list[object]) -> None:
    kinds: dict[int | str, list[tuple[float, ...]]] = {}
    for box in boxes:
        kind = (
            "open"
            if box.is_open
            else classes.index(box.node.label)
            if box.node.is_leaf
            else "folded"
        )
        kinds.setdefault(kind, []).append(box.sides)
    for kind, sides in kinds.items():
        left, right, top, bottom = np.transpose(sides)
        if isinstance(kind, int):
            panel.boxes((left, right), (top, bottom), class_style(kind), alpha=0.22)
            panel.boxes((left, left + 3), (top, bottom), class_style(kind))
        elif kind == "open":
            panel.boxes((left, right), (top, bottom), "#ECECEC")
        else:
            panel.outlines(
                (left, right), (top, bottom), MUTED, label="folded branch", linestyle="--"
            )
    for box in boxes:
        for (words, font), down in zip(box.lines, [0] if box.is_open else [-6, 6], strict=True):
            panel.text(box.x + 1.5, box.y + down, words, size=font.size, bold=font.bold)
