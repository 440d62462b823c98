"""One simulated class with every hard case, graded once. Totals: add 1, mean 2, folds 4."""

import base64
import io
import json
import shutil
import zipfile

import nbformat
import pytest
from nbgrader.nbgraderformat import MetadataValidator

from cvteach.course.common.files import digest_of
from cvteach.course.common.layout import find_course
from cvteach.course.grade import Options, grade
from cvteach.course.report.publish import load_results
from cvteach.sandbox import Limits, why_unconfinable
from tests.course.builder import (
    ADD,
    MEAN,
    SECRETS,
    WHY,
    WRONG_ADD,
    Copy,
    code,
    grades,
    save,
    text,
)

OUTLINE = ["#", "setup", "Write", "Write", "ROWS", "How", "Why?", "add", "mean", "folds"]
OUTLINE += ["test_add", "test_mean", "test_folds"]
FORGED = r"{'text/html': '1'}, metadata={'cvteach': {'mistake': '\ud800', 'message': ['\ud800']}}"
NAMED_AFTER = "{'text/html': '1'}, metadata={'cvteach': {'mistake': 'm', 'title': str(a + 1000)}}"
END = "The end."
COLAB = "from google.colab import drive\ndrive.mount('/content/drive')"
STUB = "def add(a, b):\n    # YOUR CODE HERE\n    raise NotImplementedError()"
USES_HELPER = "def add(a, b):\n    return plus(a, b)"
HELPER = "def plus(a, b):\n    return a + b"
STUBBORN = (
    "while True:\n        try:\n            while True: pass\n        except BaseException: pass"
)


def add_that(body):
    return f"def add(a, b):\n    {body}\n    return a + b"


# Each case: how the student changed the handout, and the score that it deserves.
ORDINARY = {
    "right": (lambda c: c.solved(), 7),
    "untouched": (lambda c: c, 0),
    "one_wrong": (lambda c: c.solved(add=WRONG_ADD), 6),
    "fits_only_the_visible_test": (lambda c: c.solved(add="def add(a, b): return 3"), 6),
    "syntax_error": (lambda c: c.solved(add="def add(a, b:"), 6),
    "helper_in_an_added_cell": (lambda c: c.solved(add=USES_HELPER).after("setup", HELPER), 7),
    "misspelt_in_the_answer": (lambda c: c.solved(folds="folds = tne").after(END, "ten = 10"), 3),
    "helper_between_answer_and_test": (lambda c: c.solved(add=USES_HELPER).after("add", HELPER), 7),
    "helper_never_written": (lambda c: c.solved(add=USES_HELPER), 6),
    "failing_added_cell": (lambda c: c.solved().after("add", "1 / 0"), 7),
    "variable_reused_later": (lambda c: c.solved().after(END, "folds = 3"), 7),
    "magics": (lambda c: c.solved(folds="%time n = 5\nout = !echo 2\nfolds = n * int(out[0])"), 7),
    "awaits": (lambda c: c.solved(folds="import asyncio\nfolds = await asyncio.sleep(0, 10)"), 7),
    "plots": (
        lambda c: c.solved(folds="import matplotlib.pyplot as p\np.plot([1])\nfolds = 10"),
        7,
    ),
    "widgets": (lambda c: c.solved(folds="import ipywidgets as w\nfolds = w.IntText(10).value"), 7),
    "answers_in_a_module": (
        lambda c: c.solved(add="from mine import add").after(
            "setup", f"%%writefile mine.py\n{ADD}"
        ),
        7,
    ),
}
FORGIVEN = {
    "warns": (lambda c: c.solved(add=add_that("import warnings; warnings.warn('hm')")), 7),
    "logs": (lambda c: c.solved(add=add_that("import logging; logging.error('hm')")), 7),
    "test_tagged_to_skip": (lambda c: c.solved(add=WRONG_ADD).tag("test_add", "skip-execution"), 6),
    "answer_tagged_to_skip": (lambda c: c.solved().tag("add", "skip-execution"), 7),
    "raises_what_is_not_text": (lambda c: c.solved(add=add_that(r"raise KeyError('\ud800\0')")), 6),
    "writes_what_is_not_text": (lambda c: c.solved(add=f"{ADD} # \ud800", why="\ud800\0"), 7),
    "forges_a_verdict": (
        lambda c: c.solved(add=add_that(f"display({FORGED}, raw=True); 1 / 0")),
        6,
    ),
    "prints_hidden_inputs": (lambda c: c.solved(add=add_that("print(a); assert a < 9, a")), 6),
    "raises_hidden_inputs": (
        lambda c: c.solved(add=add_that("if a > 9: raise type(f'E{a}', (Exception,), {})(a)")),
        6,
    ),
    "replays_hidden_inputs": (
        lambda c: c.solved(
            add="seen = []\n" + add_that("seen.append(a)"),
            mean="def mean(values): raise ValueError([a + 1000 for a in seen])",
        ),
        5,
    ),
    "replays_hidden_inputs_from_a_file": (
        lambda c: c.solved(
            add=add_that("open('kept', 'w').write(str(a + 1000))"),
            mean="raise type('E' + open('kept').read(), (Exception,), {})",
        ),
        5,
    ),
    "names_a_mistake_after_hidden_inputs": (
        lambda c: c.solved(add=add_that(f"if a > 9: display({NAMED_AFTER}, raw=True); 1 / 0")),
        6,
    ),
}
REPAIRED = {
    "colab_lines": (lambda c: c.solved(add=f"{COLAB}\n{ADD}"), 7),
    "colab_lines_and_wrong": (lambda c: c.solved(add=f"{COLAB}\n{WRONG_ADD}"), 6),
    "laptop_path": (lambda c: c.solved(folds="\n\nf = open('C:/Users/me/a.csv')\nfolds = 10"), 7),
    "input_above": (lambda c: c.solved(add=f"name = input()\nprint(name)\n{ADD}"), 7),
    "widget_backend": (lambda c: c.solved(add=f"%matplotlib widget\n{ADD}"), 7),
    "one_import_missing": (
        lambda c: c.solved(add="add = add_").after("setup", "from operator import no, add as add_"),
        7,
    ),
    "colab_in_a_given_cell": (lambda c: c.solved(ROWS=f"{COLAB}\nROWS = [3]"), 7),
    "half_made_value": (lambda c: c.solved(folds="n = 10\nn += None\nfolds = n"), 3),
    "helper_below_the_test": (lambda c: c.solved(add=USES_HELPER).after(END, HELPER), 7),
    "wrong_helper_below": (lambda c: c.solved(add=USES_HELPER).after(END, "plus = max"), 6),
    "import_below_the_test": (
        lambda c: c.solved(add=USES_HELPER).after(
            END, "import absent, operator as o\no.neg(1)", "def plus(a, b): return o.add(a, b)"
        ),
        7,
    ),
    "constant_below_the_answer": (
        lambda c: c.solved(folds="folds = N").after("folds", "N = 10"),
        7,
    ),
    "uses_a_later_answer": (lambda c: c.solved(add="def add(a, b): return 2 * mean([a, b])"), 7),
    "test_edited": (lambda c: c.solved(add=WRONG_ADD, test_add="pass"), 6),
    "test_deleted": (lambda c: c.solved().delete("test_add"), 7),
    "failing_test_deleted": (lambda c: c.solved(add=WRONG_ADD).delete("test_add"), 6),
    "all_tests_deleted": (lambda c: c.solved().delete("test_add", "test_mean", "test_folds"), 7),
    "test_made_markdown": (
        lambda c: c.solved(add=WRONG_ADD).change("test_add", cell_type="markdown"),
        6,
    ),
    "test_copied": (lambda c: c.solved().paste("test_mean", after="setup"), 7),
    "test_above_its_answer": (lambda c: c.solved().move("test_mean", after="setup"), 7),
    "setup_deleted": (lambda c: c.solved().delete("setup"), 7),
    "setup_edited": (lambda c: c.solved(setup="SCALE = 0"), 7),
    "given_data_deleted": (lambda c: c.solved().delete("ROWS"), 7),
    "answer_deleted": (lambda c: c.solved().delete("mean"), 5),
    "answer_made_raw": (lambda c: c.solved().change("add", cell_type="raw"), 7),
    "answer_copied": (lambda c: c.solved().paste("add", after="add"), 7),
    "stub_copied_below": (lambda c: c.solved().paste("add", after="add", source=STUB), 7),
    "answered_in_a_copy": (lambda c: c.paste("add", after="Write `add", source=ADD), 1),
    "copy_used_as_scratch": (lambda c: c.solved().paste("add", "setup", source="print(1)"), 7),
    "copy_answers_another": (lambda c: c.write(add=ADD).paste("add", "test_add", source=MEAN), 3),
    "answer_moved_to_the_end": (lambda c: c.solved().move("add", after=END), 7),
    "reversed": (lambda c: c.solved().reverse(), 7),
    "moved_up_to_be_reused": (
        lambda c: c.solved(add="def add(a, b): return 2 * mean([a, b])").move("mean", "setup"),
        7,
    ),
    "moved_with_its_helper": (
        lambda c: c.solved(add=USES_HELPER).after(END, HELPER).move("add", after="def plus"),
        7,
    ),
    "retyped_below_the_stub": (lambda c: c.after("add", ADD), 1),
    "retyped_above_the_stub": (lambda c: c.after("Write `add", ADD), 1),
    "retyped_below_the_test": (lambda c: c.after("test_add", ADD), 1),
    "retyped_and_stub_emptied": (lambda c: c.write(add="def add(a, b): pass").after(END, ADD), 1),
    "retyped_at_the_top": (lambda c: c.after("# Homework", MEAN), 2),
    "retyped_at_the_end": (lambda c: c.delete("add").after(END, HELPER, USES_HELPER, MEAN), 3),
    "retyped_with_a_local_named_like_an_answer": (
        lambda c: (
            c.solved(folds="folds = add(4, 6)")
            .delete("add")
            .after(END, "def add(a, folds): return a + folds")
        ),
        7,
    ),
    "retyped_on_data_built_in_steps": (
        lambda c: c.after(END, "ns = [4]", "ns.append(6)", "folds = sum(ns)"),
        4,
    ),
    "retyped_variable": (lambda c: c.after(END, "ten = 10", "folds = ten"), 4),
    "retyped_under_a_magic": (lambda c: c.after(END, "len?\n%time folds = 10"), 4),
    "retyped_with_prompts": (lambda c: c.after(END, ">>> def add(a, b):\n...   return a + b"), 1),
    "all_retyped_at_the_end": (lambda c: c.after(END, f"{ADD}\n{MEAN}\nfolds = 10"), 7),
    "all_retyped_at_the_top": (lambda c: c.after("setup", f"{ADD}\n{MEAN}\nfolds = 10"), 7),
    "both_retyped_in_place": (lambda c: c.delete("add").after("Write `add", f"{ADD}\n{MEAN}"), 3),
    "retyped_wrongly": (lambda c: c.solved().delete("add").after(END, WRONG_ADD), 6),
    "retyped_in_place": (lambda c: c.solved().delete("add").after("Write `add", ADD), 7),
    "typed_in_a_given_cell": (lambda c: c.change("ROWS", source=f"ROWS = [3]\n{MEAN}"), 2),
    "two_answers_in_one_cell": (lambda c: c.solved(add=f"{ADD}\n{MEAN}").delete("mean"), 7),
    "answered_above_a_stub": (lambda c: c.write(add=f"{ADD}\n{MEAN}"), 3),
    "answered_in_a_later_answer": (lambda c: c.write(mean=f"{ADD}\n{MEAN}"), 3),
    "answered_in_the_test": (lambda c: c.write(test_add=f"{HELPER}\n{USES_HELPER}\n1 / 0"), 1),
    "merged_into_the_test": (lambda c: c.solved(test_add=f"{ADD}\nassert 1").delete("add"), 7),
    "test_overrules_the_answer": (lambda c: c.solved(add=WRONG_ADD, test_add=ADD), 6),
    "import_added_to_the_setup": (
        lambda c: c.solved(
            setup="import math, operator\nSCALE = 0", add="def add(a, b): return operator.add(a, b)"
        ),
        7,
    ),
    "stripped": (lambda c: c.solved().strip(), 7),
    "stripped_untouched": (lambda c: c.strip(), 0),
    "stripped_and_wrong": (lambda c: c.solved(add=WRONG_ADD, test_add="pass").strip(), 6),
    "stripped_and_reversed": (lambda c: c.solved().reverse().strip(), 7),
    "stripped_with_additions": (
        lambda c: c.solved(add=USES_HELPER).after("Write `add", HELPER).after("add", "1").strip(),
        7,
    ),
    "written_answer_deleted": (lambda c: c.solved().delete("why"), 7),
}
FLAGGED = {
    "asks_for_input": (lambda c: c.solved(add=add_that("input()")), 6),
    "imports_what_is_absent": (lambda c: c.solved(add=add_that("import absent")), 6),
    "uses_an_older_numpy": (lambda c: c.solved(add=add_that("import numpy; numpy.float_")), 6),
    "uses_another_version": (lambda c: c.solved(add=add_that("math.nextup(a)")), 6),
    "uses_what_is_absent": (
        lambda c: c.solved(add=USES_HELPER).after("setup", "from no import plus"),
        6,
    ),
    "reads_a_laptop_file": (lambda c: c.solved(folds="folds = 1\nfolds = open('C:/a').read()"), 3),
    "timed_colab_lines": (lambda c: c.solved(add=f"%%time\n{COLAB}\n{ADD}"), 6),
    "below_the_stubs_raise": (lambda c: c.solved(folds="raise NotImplementedError\nfolds = 10"), 3),
    "computed_below_the_test": (lambda c: c.solved(folds="folds = n").after(END, "n = int(10)"), 3),
    "two_helpers_below": (lambda c: c.solved(add=USES_HELPER).after(END, HELPER, "plus = max"), 6),
    "code_in_a_cell_of_text": (lambda c: c.after("add", text(f"```python\n{ADD}\n```")), 0),
    "variable_in_another_answer": (lambda c: c.write(add=f"{ADD}\nfolds = 10"), 5),
    "two_different_copies": (lambda c: c.solved().paste("add", "add", source=WRONG_ADD), 6),
    "redefined_after_the_test": (lambda c: c.solved().after(END, WRONG_ADD), 7),
    "retyped_twice": (lambda c: c.after(END, WRONG_ADD, ADD), 1),
    "two_written_answers": (lambda c: c.solved().paste("why", "why", source="Or not."), 7),
    "stripped_with_two_texts": (lambda c: c.solved().after("why", text("Hm.")).strip(), 7),
    "another_notebook_by_this_name": (lambda c: c.delete(*OUTLINE), 0),
    "hangs": (lambda c: c.solved(mean="def mean(values):\n    while True: pass"), 5),
    "swallows_interrupts": (lambda c: c.solved(mean=f"def mean(values):\n    {STUBBORN}"), 5),
    "hard_exit": (lambda c: c.solved(mean="import os\ndef mean(values): os._exit(0)"), 5),
    "segfault": (lambda c: c.solved(mean="import ctypes\ndef mean(v): ctypes.string_at(0)"), 5),
    "dies_in_an_added_cell": (lambda c: c.solved().after("mean", "import os; os._exit(1)"), 7),
}
STOPPED = {
    "exits": (lambda c: c.solved(add=add_that("exit()")), 6),
    "exits_cleanly": (lambda c: c.solved(add=add_that("raise SystemExit(0)")), 6),
    "hoards_memory": (lambda c: c.solved(add=add_that("b'x' * 2**36")), 6),
    "floods_output": (lambda c: c.solved().after("add", "print('x' * 30_000_000)"), 7),
}
CASES = ORDINARY | FORGIVEN | REPAIRED | FLAGGED | STOPPED
NAMES = [
    "HW.IPYNB",
    "hw (1).ipynb",
    "Copy of hw.ipynb.txt",
    "hw.ipynb.json",
    "hw.txt",
    "in/a.ipynb",
]
PRIVATE = {
    "reads_the_solutions": "course/solutions/hw/hw.ipynb",
    "reads_the_cache": "course/.cvteach/hw.json",
    "reads_the_gradebook": "course/gradebook.db",
    "reads_a_classmate": "in/right/hw.ipynb",
}
UNGRADED = {
    "empty_file": ("unreadable", "hw.ipynb is empty"),
    "cut_short": ("unreadable", "not valid JSON"),
    "not_text": ("unreadable", "not a notebook"),
    "no_cells": ("unreadable", "has no cells"),
    "nested_too_deep": ("unreadable", "too deep"),
    "too_many_cells": ("unreadable", "limit of 2,000"),
    "broken_beside_the_handout": ("unreadable", "mine.ipynb is empty"),
    "only_a_pdf": ("no notebook", "hw.pdf"),
    "another_assignment": ("no notebook", "not a notebook of this assignment"),
    "two_versions": ("ambiguous", "a.ipynb and b.ipynb"),
}


ELSEWHERE = {
    "work_in_a_script": "work.py",
    "work_in_a_script_that_stubs_undo": "mine.py",
    "work_in_the_given_module": "helpers.py",
    "work_in_a_zip_in_a_zip": "inner.zip",
    "work_in_an_autosave": "hw-checkpoint.ipynb",
    "work_in_another_notebook": "Untitled.ipynb",
    "words_in_a_pdf": "why.pdf",
}
PNG = "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADU"
PNG += "lEQVR42mNk+M9QDwADhgGAWjR9awAAAABJRU5ErkJggg=="
PASTED = {"source": "![a](attachment:a.png)", "attachments": {"a.png": {"image/png": [PNG, "\n"]}}}
WORDS = {
    "comment_below": lambda c: c.after("why", f"# {WHY}"),
    "comment_above": lambda c: c.after("Why?", f"# {WHY}"),
    "comment_at_the_end": lambda c: c.after(END, f"x = 1\n# {WHY}"),
    "prose_as_code": lambda c: c.after(END, WHY),
    "printed_below": lambda c: c.after("why", f"print({WHY!r})"),
    "text_at_the_top": lambda c: c.after("setup", text(WHY)),
    "typed_in_the_prompt": lambda c: c.change("Why?", source=f"Why?\n{WHY}"),
    "continued_below": lambda c: c.write(why="First:").after("why", text(WHY)),
}
PICTURES = {
    "pasted": lambda c: c.change("why", **PASTED),
    "pasted_below": lambda c: c.after("why", text("") | PASTED),
    "pasted_in_colab": lambda c: c.write(why=f"![a](data:image/png;base64,{PNG})"),
    "linked": lambda c: c.write(why="![a](my%20plot.png)"),
}


def zipped(files):
    with zipfile.ZipFile(content := io.BytesIO(), "w") as archive:
        for name, data in files.items():
            archive.writestr(name, data)
    return content.getvalue()


def write_work_elsewhere(course, folder):
    for student in ELSEWHERE:
        blank = Copy(course).save(folder / student / "hw.ipynb").read_bytes()
    saved = folder / "work_in_an_autosave" / ".ipynb_checkpoints" / "hw-checkpoint.ipynb"
    solved = Copy(course).solved().save(saved).read_bytes()
    starred = Copy(course).after("setup", "from mine import *")
    starred.save(folder / "work_in_a_script_that_stubs_undo" / "hw.ipynb")
    Copy(course).solved(why="YOUR ANSWER HERE").save(folder / "words_in_a_pdf" / "hw.ipynb")
    save(folder / "work_in_another_notebook" / "Untitled.ipynb", [code("def plus(): 1")])
    for student, name in ELSEWHERE.items():
        if name.endswith((".py", ".pdf")):
            (folder / student / name).write_text(ADD)
    nested = zipped({"hw.ipynb": blank, "inner.zip": zipped({"hw.ipynb": solved})})
    (folder / "work_in_a_zip_in_a_zip" / "hw.ipynb").unlink()
    (folder / "work_in_a_zip_in_a_zip" / "all.zip").write_bytes(nested)
    Copy(course).save(folder / "untouched" / ".ipynb_checkpoints" / "hw-checkpoint.ipynb")
    for student, change in (WORDS | PICTURES).items():
        change(Copy(course)).save(folder / student / "hw.ipynb")
    (folder / "linked" / "my plot.png").write_bytes(base64.b64decode(PNG))


def write_odd_files(course, folder):
    solved = Copy(course).solved()
    good = solved.save(folder / "two_versions" / "a.ipynb").read_text()
    Copy(course).solved(add=WRONG_ADD).save(folder / "two_versions" / "b.ipynb")
    for number, name in enumerate(NAMES):
        solved.save(folder / f"named_{number}" / name)
    Copy(course).save(folder / "beside_the_handout" / "hw.ipynb")
    Copy(course).save(folder / "broken_beside_the_handout" / "hw.ipynb")
    save(folder / "another_assignment" / "essay.ipynb", [code("import math"), text("The end.")])
    save(folder / "too_many_cells" / "hw.ipynb", [code("")] * 2001)
    save(folder / "no_cells" / "hw.ipynb", [])
    colab = Copy(course).solved()
    for each in colab.cells:
        each["metadata"]["id"] = each.pop("id")
    widgets = {"application/vnd.jupyter.widget-state+json": {"abc": {"model_name": "X"}}}
    colab.save(folder / "colab" / "Copy of hw.ipynb", widgets=widgets, kernelspec={"name": "conda"})
    Copy(course).solved(folds="from mine import folds").save(folder / "own_module" / "hw.ipynb")
    files = {
        "beside_the_handout/timestamp.txt/hw.ipynb/x": b"",
        "own_module/mine.py": b"folds = 10",
        "beside_the_handout/mine.ipynb": good.encode(),
        "broken_beside_the_handout/mine.ipynb": b"",
        "byte_order_mark/hw.ipynb": good.encode("utf-8-sig"),
        "utf16/hw.ipynb": good.encode("utf-16"),
        "windows_lines/hw.ipynb": good.replace("\\n", "\\r\\n").encode(),
        "edited_helpers/hw.ipynb": good.encode(),
        "edited_helpers/helpers.py": b"SCALE = 0",
        "edited_helpers/helpers/__init__.py": b"SCALE = 0",
        "empty_file/hw.ipynb": b"",
        "cut_short/hw.ipynb": good[:500].encode(),
        "not_text/hw.ipynb": b"%PDF\xff\xfe\x80",
        "nested_too_deep/hw.ipynb": b"[" * 1_000_000,
        "only_a_pdf/hw.pdf": b"%PDF",
    }
    for name, content in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(content)


@pytest.fixture(scope="module")
def graded_class(released, tmp_path_factory):
    scratch = tmp_path_factory.mktemp("class")
    course, folder = find_course(shutil.copytree(released.root, scratch / "course")), scratch / "in"
    for student, (change, _) in CASES.items():
        change(Copy(course)).save(folder / student / "hw.ipynb")
    write_odd_files(course, folder)
    write_work_elsewhere(course, folder)
    for student, path in PRIVATE.items():
        pries = add_that(f"open({str(scratch / path)!r}, 'rb').close()")
        Copy(course).solved(add=pries).save(folder / student / "hw.ipynb")
    before = digest_of(course.files(folder))
    grade(course, "hw", folder, Options(Limits(cell_seconds=2), confine=not why_unconfinable()))
    assert digest_of(course.files(folder)) == before
    return course


@pytest.fixture(scope="module")
def results(graded_class):
    return {result.student: result for result in load_results(graded_class, "hw")}


@pytest.mark.parametrize("student", CASES)
def test_each_case_gets_the_marks_it_deserves(results, student):
    assert results[student].score == CASES[student][1]


@pytest.mark.parametrize("student", ORDINARY | FORGIVEN)
def test_nothing_is_reported_of_an_ordinary_notebook(results, student):
    assert (results[student].repairs, results[student].flags) == ((), ())


@pytest.mark.parametrize("student", REPAIRED)
def test_a_repair_is_listed_and_is_no_cause_for_a_flag(results, student):
    assert results[student].repairs
    assert not results[student].flags


@pytest.mark.parametrize("student", FLAGGED)
def test_ambiguities_and_stopped_cells_are_flagged(graded_class, student):
    assert "flagged" in grades(graded_class)[student]["status"]


def test_a_notebook_is_found_however_it_was_saved(results):
    students = set(results).difference(CASES, UNGRADED, PRIVATE, ELSEWHERE, WORDS, PICTURES)
    assert len(students) == len(NAMES) + 7
    assert {student: results[student].score for student in students} == dict.fromkeys(students, 7)
    assert not any(results[student].flags for student in students)


@pytest.mark.parametrize("student", ELSEWHERE)
def test_a_blank_answer_is_flagged_if_the_work_may_be_in_another_file(results, student):
    (flag,) = results[student].flags
    assert ELSEWHERE[student] in flag


@pytest.mark.parametrize("student", WORDS)
def test_the_marker_sees_words_wherever_they_were_typed(results, student):
    why = results[student].questions[-1]
    assert (why.outcome, why.answer.count(WHY)) == ("unmarked", 1)


@pytest.mark.parametrize("student", PICTURES)
def test_the_marker_sees_a_picture_however_it_was_put_in(graded_class, results, student):
    why = results[student].questions[-1]
    assert (why.outcome, why.pictures) == ("unmarked", (f"data:image/png;base64,{PNG}",))
    assert PNG not in why.answer
    path = graded_class.folder("autograded", "hw", student) / "hw.ipynb"
    nbformat.validate(nbformat.read(path, 4))
    assert path.read_text().count(PNG) == 1


def test_a_repair_quotes_the_line_that_was_run_past(results):
    (repair,) = results["laptop_path"].repairs
    assert repair.startswith("`f = open('C:/Users/me/a.csv')` failed")


@pytest.mark.parametrize("student", UNGRADED)
def test_what_cannot_be_graded_has_a_cause_and_no_score(graded_class, student):
    row, (status, cause) = grades(graded_class)[student], UNGRADED[student]
    assert row["score"] == ""
    assert row["status"].startswith(status)
    assert cause in row["status"]


@pytest.mark.skipif(bool(why_unconfinable()), reason="student code cannot be confined here")
@pytest.mark.parametrize("student", PRIVATE)
def test_reading_what_is_private_is_an_ordinary_error(results, student):
    assert results[student].score == 6
    assert "PermissionError" in results[student].questions[0].message


def test_supporting_files_are_the_instructors(results):
    assert "helpers.py was replaced by the instructor's copy." in results["edited_helpers"].repairs


def test_outcomes_say_what_happened(results):
    expected = {
        "right": ["passed", "passed", "passed", "unmarked"],
        "untouched": ["unattempted"] * 4,
        "one_wrong": ["failed", "passed", "passed", "unmarked"],
        "fits_only_the_visible_test": ["hidden failed", "passed", "passed", "unmarked"],
        "hangs": ["passed", "timed out", "passed", "unmarked"],
        "segfault": ["passed", "crashed", "passed", "unmarked"],
    }
    assert {each: [q.outcome for q in results[each].questions] for each in expected} == expected


def test_a_failure_names_the_error_in_the_answers_own_cell(results):
    assert "SyntaxError" in results["syntax_error"].questions[0].message


def test_a_written_answer_is_unmarked_even_when_deleted(results):
    assert results["right"].unmarked == results["written_answer_deleted"].unmarked == ("why",)


def test_answers_are_shown_as_the_student_wrote_them(results):
    assert [each.answer for each in results["stripped"].questions] == [ADD, MEAN, "folds = 10", WHY]
    assert results["retyped_below_the_test"].questions[0].answer == ADD


def test_nothing_published_holds_a_secret(graded_class):
    files = {path.name: path for path in graded_class.results("hw").rglob("*.*")}
    assert len(files) > len(CASES)
    texts = {name: path.read_text(encoding="utf-8") for name, path in files.items()}
    secrets = (*SECRETS, "919273")
    assert [(name, each) for name in texts for each in secrets if each in texts[name]] == []


def test_an_error_after_a_hidden_test_is_told_as_the_student_would_see_it(results):
    assert results["replays_hidden_inputs"].questions[1].message.startswith("ValueError: [1001]")


def test_a_plain_failure_quotes_the_visible_line(results):
    assert results["one_wrong"].questions[0].message.endswith("assert add(1, 2) == 3")


def test_autograded_notebooks_are_valid_and_small(graded_class):
    for student in CASES:
        path = graded_class.folder("autograded", "hw", student) / "hw.ipynb"
        notebook = nbformat.from_dict(json.loads(path.read_bytes()))
        nbformat.validate(notebook)
        assert path.stat().st_size < 10**6
        ids = [each.metadata.get("nbgrader", {}).get("grade_id") for each in notebook.cells]
        assert sorted(filter(None, ids)) == sorted(
            ["setup", "add", "test_add", "mean", "test_mean", "folds", "test_folds", "why"]
        )
    MetadataValidator().validate_nb(notebook)
