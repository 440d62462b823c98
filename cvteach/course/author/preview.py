"""Give staff one student's notebook, solved."""

import json
from pathlib import Path

import nbformat

from cvteach.checks.engine.catalogue import find
from cvteach.checks.engine.help import without_markers
from cvteach.checks.engine.variants import plain_id, variant_of
from cvteach.course.author.solved import answer_cell
from cvteach.course.common.errors import CourseError
from cvteach.course.common.files import write_atomically
from cvteach.course.common.layout import Course
from cvteach.course.common.varied import asks_for_id, varied_check
from cvteach.course.release.generate import generate


def preview(course: Course, lesson: str, student: str, output: Path) -> None:
    """Write the handout with the id typed in, that id's tasks shown, and every answer given."""
    source = course.source(lesson)
    if not plain_id(student):
        raise CourseError("--student is empty. Give the id that the student types.")
    for step in ("source", "release"):
        if output.resolve().is_relative_to(course.folder(step, "").resolve()):
            raise CourseError(f"The answers in {output} could be handed out. Write it elsewhere.")
    notebooks = {master.name: (master, text) for master, text in generate(course, source)}
    if len(notebooks) > 1 and lesson not in notebooks:
        raise CourseError(f"{source} holds several notebooks, and none is called {lesson}.ipynb.")
    master, handout = notebooks.get(lesson) or next(iter(notebooks.values()))
    checks = dict(filter(None, map(varied_check, master.parts)))
    variants = {name: variant_of(find(name), salt, student) for name, salt in checks.items()}
    tasks = {f"task_{name}": variant.contract for name, variant in variants.items()}
    parts = {part.grade_id: part for part in master.parts}
    notebook = nbformat.reads(handout, as_version=4)
    for cell in notebook.cells:
        name = cell.metadata.get("nbgrader", {}).get("grade_id")
        if name in variants:
            cell.source = without_markers(answer_cell(variants[name]))
        elif name in tasks:
            shown = dict.fromkeys(("text/markdown", "text/plain"), tasks[name])
            cell.outputs = [nbformat.v4.new_output("display_data", shown)]
        elif asks_for_id(name, cell.source):
            cell.source = f"STUDENT = {json.dumps(student, ensure_ascii=False)}"
        elif name in parts and parts[name].is_answer:
            cell.source = without_markers(parts[name].solution)
    write_atomically(output, nbformat.writes(notebook) + "\n")
