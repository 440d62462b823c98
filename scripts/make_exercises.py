"""Write the answer cells of solutions/ from `cv.reference`, then remake exercises/ with nbgrader.

Run it after editing a lesson or a reference answer:

python scripts/make_exercises.py
"""

import ast
import inspect
import shutil
from pathlib import Path

import nbformat

from cvteach import reference
from cvteach.checks.engine.notebooks import lessons, shipped
from cvteach.course.release.handout import make_release
from cvteach.course.study.start import FIRST_PAGE


def answer_cell(name: str) -> str:
    """The reference function without its type hints, and with nbgrader's marks round its body."""
    source = inspect.getsource(getattr(reference, name))
    lines, function = source.splitlines(), ast.parse(source).body[0]
    docstring = function.body[0]
    for node in ast.walk(function):
        indent = " " * getattr(node, "col_offset", 0)
        if isinstance(node, ast.FunctionDef):
            arguments = ", ".join(argument.arg for argument in node.args.args)
            lines[node.lineno - 1] = f"{indent}def {node.name}({arguments}):"
        elif isinstance(node, ast.AnnAssign):
            hint = f": {ast.unparse(node.annotation)}"
            lines[node.lineno - 1] = lines[node.lineno - 1].replace(hint, "", 1)
    body = lines[docstring.end_lineno :]
    gap = [] if body[0] else [body.pop(0)]
    head = [lines[0], lines[docstring.lineno - 1], *gap]
    return "\n".join([*head, "    ### BEGIN SOLUTION", *body, "    ### END SOLUTION"])


def write_answers(path: Path) -> None:
    notebook = nbformat.read(path, 4)
    for cell in notebook.cells:
        grading = cell.metadata.get("nbgrader", {})
        if cell.cell_type == "code" and grading.get("solution"):
            cell.source = answer_cell(grading["grade_id"])
    nbformat.write(notebook, path)


def make_exercises(folder: Path) -> None:
    for lesson in lessons():
        make_release(shipped("solutions") / lesson, folder / lesson)
    shutil.copyfile(shipped("solutions") / FIRST_PAGE, folder / FIRST_PAGE)


if __name__ == "__main__":
    for lesson in lessons():
        write_answers(shipped("solutions") / lesson / f"{lesson}.ipynb")
    make_exercises(shipped("exercises"))
