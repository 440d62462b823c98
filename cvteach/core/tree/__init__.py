"""The early-stopping classification tree.

`rules` says when growth stops, `splitting` and `growth` grow a level at a time, `pruning` cuts
back, and `model` puts them together.
"""

from cvteach.core.tree.model import Tree
from cvteach.core.tree.nodes import Node
from cvteach.core.tree.rules import Stop, error_reduction, node_mistakes, should_stop

__all__ = ["Node", "Stop", "Tree", "error_reduction", "node_mistakes", "should_stop"]
