"""A simulated class: its notebooks, and the ways in which real ones go astray."""

import json
import random
import tomllib
from collections.abc import Callable, Iterator
from importlib.resources import files
from string import Template
from typing import Any

Notebook = dict[str, Any]
Files = dict[str, str]

LESSON = "04-kfold"
STUDENTS = 30
_FILE = f"{LESSON}.ipynb"
# In the first exercise, where no hidden test has run, its error needs no second run to be quoted.
_ENDLESS = """\
def kfold_split(n, k, rng):
    folds = np.array_split(rng.permutation(n), k)
    splits = [None] * k
    i = 0
    while i < k:
        splits[i] = (np.concatenate(folds[:i] + folds[i + 1 :]), folds[i])
        i + 1
    return splits"""


def simulated_class(handout: bytes, rng: random.Random) -> Iterator[Files]:
    """What each student sent, as text by file name."""
    bank = tomllib.loads((files(__package__) / "answers.toml").read_text("utf-8"))
    abilities = [rng.random() for _ in range(STUDENTS)]
    dealt = {name: _deal(answers, abilities, rng) for name, answers in bank["answers"].items()}
    habits = [*_MISHAPS, *[_as_it_is] * (STUDENTS - len(_MISHAPS))]
    rng.shuffle(habits)
    for student, send in enumerate(habits):
        notebook = json.loads(handout)
        names = {word: rng.choice(choices) for word, choices in bank["names"].items()}
        for name, sources in dealt.items():
            _cell(notebook, name)["source"] = Template(sources[student]).substitute(names)
        yield send(notebook)


def _deal(
    answers: list[dict[str, Any]], abilities: list[float], rng: random.Random
) -> dict[int, str]:
    """An answer for each student. The abler tend to get the better ones."""
    sources = [answer["source"] for answer in answers for _ in range(answer["students"])]
    ranked = sorted(range(STUDENTS), key=lambda student: rng.random() - abilities[student])
    return dict(zip(ranked, sources, strict=True))


def _cell(notebook: Notebook, grade_id: str) -> dict[str, Any]:
    cells: list[dict[str, Any]] = notebook["cells"]
    return next(c for c in cells if c["metadata"].get("nbgrader", {}).get("grade_id") == grade_id)


def _as_it_is(notebook: Notebook) -> Files:
    return {_FILE: json.dumps(notebook)}


def _renamed(notebook: Notebook) -> Files:
    return {f"Copy of {_FILE}.txt": json.dumps(notebook)}


def _cut_short(notebook: Notebook) -> Files:
    return {_FILE: json.dumps(notebook)[:2000]}


def _no_notebook(_: Notebook) -> Files:
    return {"link to my notebook.txt": "A simulated student sent this in place of a notebook."}


def _test_deleted(notebook: Notebook) -> Files:
    notebook["cells"].remove(_cell(notebook, "test_cv_error"))
    return _as_it_is(notebook)


def _test_edited(notebook: Notebook) -> Files:
    _cell(notebook, "test_kfold_split")["source"] = "print('passed')"
    return _as_it_is(notebook)


def _retyped_at_the_end(notebook: Notebook) -> Files:
    answer = _cell(notebook, "cv_error")
    notebook["cells"].remove(answer)
    notebook["cells"].append(answer | {"id": "retyped", "metadata": {}})
    return _as_it_is(notebook)


def _two_versions(notebook: Notebook) -> Files:
    sent = _as_it_is(notebook)
    _cell(notebook, "kfold_written")["source"] = "I have not decided yet."
    return sent | {f"{LESSON} (1).ipynb": json.dumps(notebook)}


def _endless_loop(notebook: Notebook) -> Files:
    _cell(notebook, "kfold_split")["source"] = _ENDLESS
    return _as_it_is(notebook)


_MISHAPS: tuple[Callable[[Notebook], Files], ...] = (
    _renamed,
    _cut_short,
    _no_notebook,
    _test_deleted,
    _test_edited,
    _retyped_at_the_end,
    _two_versions,
    _endless_loop,
)
