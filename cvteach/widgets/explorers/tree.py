"""A tree under its three stopping rules, with its regions and its errors at every depth."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property, lru_cache
from typing import Any

import numpy as np

from cvteach import core, datasets
from cvteach.core import Split, Tree
from cvteach.core.estimator import with_params
from cvteach.core.fast.kept_tree import KeptTree
from cvteach.core.inputs import Floats, Rows, as_classes
from cvteach.core.losses import Loss
from cvteach.core.tree import Stop
from cvteach.core.tree.rules import Setting
from cvteach.datasets.classes import TwoClasses
from cvteach.plots.axis import Axis
from cvteach.plots.curves import draw_diamonds, draw_errors
from cvteach.plots.palette import INK, MUTED, TRUTH
from cvteach.plots.panel import Frame, Panel
from cvteach.plots.trees import REASONS, Places, diagram, layout, stops, tree_frame
from cvteach.plots.words import clipped, counted
from cvteach.widgets.data import Data, own_classes
from cvteach.widgets.learner.tree import LearnersTree, Practice, TreeFunctions
from cvteach.widgets.panels.regions import column_axis, regions, true_boundary
from cvteach.widgets.shell import Control, Explorer, Function, Press, Scene, choice, slider, toggle

FOLDS, SIMULATED_ROWS, DEPTHS = 5, 200, range(13)
EXAMPLES = {
    "moons": "moons (simulated)",
    "xor": "XOR (simulated)",
    "loans": "40 made-up loans",
    "credit": "4,039 real loans (Gini)",
}
DIAGRAM, _HEIGHT = tree_frame("The tree", 736, 196), 128
_JITTER = 0.55  # XOR's rows sit on four points, so they are drawn spread around them


@dataclass(frozen=True, eq=False)
class Growth:
    """The tree on all rows, and its errors at each of `depths` under the other rules shown."""

    tree: Tree
    depths: range
    train_errors: Floats
    errors: Floats
    true_errors: Floats | None
    X: Rows = field(repr=False)
    y: Any = field(repr=False)
    splits: Sequence[Split] = field(repr=False)
    yours: Tree | None = None  # grown by a learner's functions, and shown in place of `tree`


@dataclass(frozen=True)
class _Forest:
    """Everything that the rules leave as it is."""

    name: str
    data: Data
    seed: int
    columns: Sequence[str] | None = None
    population: TwoClasses | None = None
    criterion: str = "error"

    @cached_property
    def full(self) -> Tree:
        tree = Tree(DEPTHS[-1], None, criterion=self.criterion)
        return tree.fit(self.data.X, self.data.y, self.columns)

    @cached_property
    def splits(self) -> Sequence[Split]:
        if self.name == "xor":  # with uneven corners, a first split would gain by luck
            return core.stratified_kfold(self.data.X @ (1, 2), FOLDS, seed=self.seed)
        return self.data.folds(FOLDS, self.seed)

    @cached_property
    def kept(self) -> tuple[list[KeptTree], KeptTree | None]:
        """A tree for each fold, and one on all rows to score on the population, if it is known."""
        X, (classes, y) = self.full.encoding_.apply(self.data.X), as_classes(self.data.y)
        certain = np.eye(len(classes))[y]
        folds = [KeptTree(self.full, X[a], y[a], X[b], certain[b]) for a, b in self.splits]
        if self.population is None:
            return folds, None
        points, chance = self.population.reference
        return folds, KeptTree(self.full, X, y, points, np.column_stack([1 - chance, chance]))

    def errors(self, tree: Tree) -> tuple[Floats, Floats, Floats | None]:
        """Training, cross-validation and true errors at `DEPTHS`, under this tree's other rules."""
        if self.data.given_loss is not None:
            models = [with_params(tree, {"max_depth": depth}) for depth in DEPTHS]
            train, validation = self.data.errors(models, self.splits).mean(axis=1)
            return train, validation, None
        (rules, cost), (folds, whole) = tree.checked_setting(), self.kept
        settings = [Setting(replace(rules, max_depth=depth), cost) for depth in DEPTHS]
        train, validation = np.mean([fold.errors(settings) for fold in folds], axis=0)
        return train, validation, None if whole is None else whole.errors(settings)[1]

    @cached_property
    def plane(self) -> tuple[Frame, Floats, Floats | None] | None:
        """The frame, the points and any true boundary, if there are just two numeric columns."""
        if self.full.encoding_.categorical != (False, False):
            return None
        points = self.full.encoding_.apply(self.data.X)
        if self.name == "xor":
            points = points + np.random.default_rng(0).uniform(-_JITTER, _JITTER, points.shape)
        across, up = map(column_axis, self.full.columns, points.T, self.full.encoding_.units)
        title = "Its regions" + " (rows spread out to be seen)" * (self.name == "xor")
        frame = Frame(title, across, up, height=_HEIGHT)
        return frame, points, true_boundary(self.population, frame) if self.population else None

    @cached_property
    def practice(self) -> Practice:
        return Practice.of(self.full, self.data.X, self.data.y)


def tree(
    X: Rows = None,
    y: Any = None,
    *,
    data: str = "moons",
    splits: Any = None,
    loss: Loss | None = None,
    node_mistakes: Function | None = None,
    error_reduction: Function | None = None,
    best_split: Function | None = None,
    should_stop: Function | None = None,
    grow_tree: Function | None = None,
) -> Explorer:
    """When should a tree stop growing? `data` is "moons", "xor", "loans" or "credit".

    `.result` is a `Growth`.

    >>> tree(data="xor").result.tree.leaves
    1
    """
    if not isinstance(data, str) or data not in EXAMPLES:
        raise ValueError(
            f"data={data!r:.40} is not an example; choose from {list(EXAMPLES)}, or pass X and y."
        )
    own = own_classes(X, y, splits, loss)
    own = own and own.complete()
    yours = TreeFunctions(
        node_mistakes=node_mistakes,
        error_reduction=error_reduction,
        should_stop=should_stop,
        best_split=best_split,
        grow_tree=grow_tree,
    )

    @lru_cache(maxsize=len(EXAMPLES))
    def study(name: str, sample: int) -> _Forest:
        return _Forest("", own, sample, criterion="gini") if own else _example(name, sample)

    @lru_cache(maxsize=1)
    def curves(name: str, sample: int, **rules: Any) -> tuple[Floats, Floats, Floats | None]:
        return study(name, sample).errors(Tree(**rules))

    def scene(
        max_depth: int,
        min_node_size: int,
        min_error_reduction: float,
        leaf_cost: float,
        error_rule: bool,
        branch: int,
        sample: int = 0,
        data: str = "",
    ) -> Scene:
        now = study(data, sample)
        rules = {
            "min_node_size": min_node_size,
            "min_error_reduction": min_error_reduction if error_rule else None,
            "leaf_cost": leaf_cost or None,
        }
        cut = now.full.cut(max_depth=max_depth, **rules)
        theirs, growing = yours.grow(cut, lambda: now.practice)
        drawn, deeper = (theirs.tree, theirs.deeper) if theirs else (cut, now.full)
        table = now.data.X, now.data.y, now.splits
        growth = Growth(
            cut,
            DEPTHS,
            *curves(data, sample, criterion=now.criterion, **rules),
            *table,
            drawn if theirs else None,
        )
        shown = page(drawn, branch)
        agreed, answers = yours.at_nodes(drawn, deeper, shown)
        answers |= {
            name: growing[name]
            for name in growing
            if name not in answers or growing[name].is_problem
        }
        upper = diagram(
            replace(DIAGRAM, title="Your tree") if theirs else DIAGRAM, drawn, shown, agreed
        )
        upper.text(DIAGRAM.x.high, -12, _rules(cut, sample), MUTED, size=10, align="right")
        if now.plane is None:
            left = _stops_chart(drawn)
        else:
            frame, points, boundary = now.plane
            left = regions(frame, drawn, points, now.data.y, boundary, theirs is not None)
        rows = [[upper], [left, _errors_chart(growth, now.data, theirs)]]
        sentence = (
            now.data.remark + _sentence(growth, now.data, theirs) + _whereabouts(drawn, shown)
        )
        controls["branch"].disabled = len(shown) == len(drawn.nodes)
        return Scene(growth, rows, sentence, [*answers.values()])

    controls = _controls(None if own else data)
    if splits is not None:
        del controls["sample"]
    return Explorer("When should a tree stop growing?", scene, controls)


def _example(name: str, seed: int) -> _Forest:
    if name in ("moons", "xor"):
        population = datasets.xor() if name == "xor" else datasets.two_classes("moons", 0.4)
        table = population.sample(SIMULATED_ROWS, seed=seed)
        return _Forest(name, Data(table.X, table.y, has_classes=True), seed, None, population)
    table = datasets.loans() if name == "loans" else datasets.credit().complete()
    data = Data(table.X, table.y, has_classes=True)
    return _Forest(name, data, seed, table.columns, None, "gini" if name == "credit" else "error")


def _controls(example: str | None) -> dict[str, Control]:
    reduction = slider("Min reduction", 0.01, 0, 0.3, 0.01)
    error_rule = toggle("Error rule on", example in ("loans", "xor"))
    reduction.observe(lambda _: setattr(error_rule, "value", True), "value")
    controls = {
        "max_depth": slider("Max depth", 3, DEPTHS[0], DEPTHS[-1]),
        "min_node_size": slider("Min node size", 3 if example == "moons" else 10, 0, 100),
        "min_error_reduction": reduction,
        "leaf_cost": slider("Leaf cost (prune)", 0.0, 0, 0.05, 0.001),
    }
    if example is not None:
        controls["data"] = choice("Data", {words: key for key, words in EXAMPLES.items()}, example)
    controls["error_rule"], branch, sample = error_rule, Press("Next branch"), Press("New sample")
    for control in (*controls.values(), sample):  # another tree is shown from its top
        control.observe(lambda _: setattr(branch, "value", 0), "value")
    return controls | {"sample": sample, "branch": branch}


def page(tree: Tree, number: int) -> Places:
    """The nodes on one page: the top of the tree, then each folded branch in turn, and round."""
    pages: list[Places] = []
    waiting = [0]
    while waiting and len(pages) <= number:
        pages.append(shown := layout(tree, DIAGRAM, waiting.pop()))
        for position in sorted(shown, key=shown.__getitem__, reverse=True):
            children = tree.nodes[position].children
            hidden = [child for child in children if child not in shown]
            waiting += [position] if children and len(hidden) == len(children) else hidden
    return pages[number % len(pages)]


def _path_to(tree: Tree, position: int) -> list[str]:
    """The answers that lead from the root to a node."""
    path = []
    for above in reversed(range(position)):
        node = tree.nodes[above]
        if node.question is not None and position in node.children:
            answer = tree.branches(node, digits=4)[node.children.index(position)]
            path.append(f"{tree.columns[node.question.column]} {answer}")
            position = above
    return path[::-1]


def _rules(tree: Tree, sample: int) -> str:
    reduction, cost = tree.min_error_reduction, tree.leaf_cost
    rules = [f"depth ≥ {tree.max_depth}", f"rows ≤ {tree.min_node_size}"]
    rules += [] if reduction is None else [f"error falls ≤ {100 * reduction:.3g}%"]
    pruning = "" if cost is None else f"; a leaf costs {cost:.2g}"
    return f"sample {sample + 1}: stop if {' or '.join(rules)}{pruning}"


def _stops_chart(tree: Tree) -> Panel:
    """A bar for each reason, which counts the leaves of folded branches too."""
    axes = Axis("", -0.45, 1.15, ticks=()), Axis("", len(Stop) - 0.5, -0.5, ticks=())
    panel, found = Panel(Frame("What stopped the leaves", *axes, height=_HEIGHT)), stops(tree)
    for row, reason in enumerate(Stop):
        share, look = found[reason] / found.total(), INK if found[reason] else MUTED
        panel.text(0, row, REASONS[reason], look, align="right", shift=(-4, 0))
        panel.boxes((0, share), (row - 0.35, row + 0.35), INK, alpha=0.35)
        panel.text(share, row, f"{found[reason]:,}", look, align="left", shift=(3, 0))
    return panel


def _errors_chart(growth: Growth, data: Data, theirs: LearnersTree | None) -> Panel:
    depths = Axis.counting("max depth", DEPTHS[0], DEPTHS[-1])
    errors = data.linear_axis(round(min(1, max(0.2, 1.5 * data.guessing_error)), 2), growth.errors)
    title = f"{'cv.Tree’s' if theirs else 'Its'} error, at every depth"
    panel = Panel(Frame(title, depths, errors, height=_HEIGHT))
    depth = growth.tree.max_depth or 0
    panel.cursor(depth)
    if theirs is not None and data.given_loss is None:
        draw_diamonds(panel, depth, theirs.train_error)
    draw_errors(panel, DEPTHS, growth.train_errors, growth.errors, "cross-validation")
    if growth.true_errors is not None:
        panel.line(DEPTHS, growth.true_errors, TRUTH, label=TRUTH.label, width=1.6)
    return panel


def _sentence(growth: Growth, data: Data, theirs: LearnersTree | None) -> str:
    tree = theirs.tree if theirs else growth.tree
    at, best = tree.max_depth or 0, int(growth.errors.argmin())
    found = stops(tree)
    reasons = ", ".join(f"{REASONS[reason]} {count:,}" for reason, count in found.most_common())
    size = "**1** leaf" if tree.leaves == 1 else f"**{tree.leaves:,}** leaves"
    true = "" if growth.true_errors is None else f", true error **{growth.true_errors[at]:.1%}**"
    lesson = f"Cross-validation error is lowest, {data.says(growth.errors[best])}, at depth {best}."
    if tree.root.reason is Stop.REDUCTION:
        lesson = (
            f"The best first question lowers the error by {tree.root.reduction:.1%}, so the error "
            "rule stops at the root, **blind to what a second question could do**."
        )
    classes = clipped("/".join(map(str, tree.classes_)), 40)
    opening = f"The tree has {size} ({reasons}). Over"
    if theirs:
        pruned = ", once pruned," * bool(tree.leaf_cost)
        opening = (
            f"**Your** tree{pruned} has {size} ({reasons}), and gets {theirs.train_error:.1%} of "
            f"its {tree.root.rows} rows wrong. The curves are cv.Tree's: over"
        )
    return (
        f"{opening} {counted(len(growth.splits), 'fold')}, training error is "
        f"**{data.says(growth.train_errors[at])}** and cross-validation error "
        f"**{data.says(growth.errors[at])}**{true}. {lesson} A leaf shows its label, then its "
        f"rows of class {classes}."
    )


def _whereabouts(tree: Tree, shown: Places) -> str:
    if min(shown):
        return f" **Shown is the branch where** {', '.join(_path_to(tree, min(shown)))}."
    return " Next branch unfolds the rest, one at a time." * (len(shown) < len(tree.nodes))
