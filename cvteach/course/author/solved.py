"""Write out the answer to one variant, as a student with that task might."""

import ast
import inspect
import textwrap
from collections.abc import Mapping

from cvteach.checks.engine.variants import Version


def answer_cell(variant: Version) -> str:
    """The source of an nbgrader answer cell that solves this variant and no other."""
    function = ast.parse(inspect.getsource(variant.family.answer)).body[0]
    assert isinstance(function, ast.FunctionDef)
    _Choosing(variant.options).visit(function)
    body = "\n".join(map(ast.unparse, function.body))
    lines = f'"""Do the task shown above."""\n### BEGIN SOLUTION\n{body}\n### END SOLUTION'
    arguments = ", ".join(argument.arg for argument in function.args.args)
    return f"def {variant.name}({arguments}):\n{textwrap.indent(lines, '    ')}"


class _Choosing(ast.NodeTransformer):
    """Replaces each `if twist == "option"` by the branch that these options take."""

    def __init__(self, options: Mapping[str, str]) -> None:
        self.options = options

    def visit(self, node: ast.AST) -> object:
        self.generic_visit(node)
        if isinstance(node, ast.If | ast.IfExp):
            match node.test:
                case ast.Compare(ast.Name(twist), [ast.Eq()], [ast.Constant(option)]) if (
                    twist in self.options
                ):
                    return node.body if self.options[twist] == option else node.orelse
        return node
