"""Make a handout run by itself, where nothing has been installed for it."""

import json
import re
from functools import cache

from cvteach.course.common.errors import CourseError
from cvteach.course.common.layout import CONFIG_FILE, Course
from cvteach.course.common.setup_cell import CELL_ID, setup_code
from cvteach.course.common.wheel import own_wheel

_IMPORT = re.compile(rb"\b(from|import) +([\w. ]+, *)*cvteach\b")
_GIT_URL = re.compile(r"(git\+)?(?P<address>(https?|ssh|file)://\S+)")
_FILES_NAMED = 20


def standalone(course: Course, contents: dict[str, bytes]) -> dict[str, bytes]:
    """A handout's files, with a first cell in each notebook, and the wheel that it installs."""
    notebooks = [name for name in contents if name.endswith(".ipynb")]
    files = [name for name in contents if name not in notebooks]
    if len(files) > _FILES_NAMED:
        files = list(dict.fromkeys(name.partition("/")[0] for name in files))
    added, source = {}, ""
    if any(_IMPORT.search(contents[name]) for name in contents if name.endswith((".ipynb", ".py"))):
        source = _git_url(course)
        if not source:
            source, wheel = _wheel()
            added[source] = wheel
    if source or files:
        added |= {name: _opened(contents[name], setup_code(source, files)) for name in notebooks}
    return contents | added


def _git_url(course: Course) -> str:
    """A bare name would let pip install a stranger's package from a public index."""
    given = course.config.Cvteach.get("git_url")
    if not given:
        return ""
    if not (url := _GIT_URL.fullmatch(str(given))):
        raise CourseError(
            f"Cvteach.git_url in {CONFIG_FILE} is {given!r}. Give a whole address, such as "
            "https://HOST/OWNER/cvteach.git@TAG, or remove the line to hand out a wheel."
        )
    return f"git+{url['address']}"


@cache
def _wheel() -> tuple[str, bytes]:
    return own_wheel(worked=False)


def _opened(content: bytes, code: str) -> bytes:
    """The notebook with a first cell, which JupyterLab shows folded."""
    notebook = json.loads(content)
    cell = {
        "cell_type": "code",
        "execution_count": None,
        "metadata": {"editable": False, "jupyter": {"source_hidden": True}},
        "outputs": [],
        "source": code.splitlines(keepends=True),
    }
    has_ids = notebook["nbformat_minor"] >= 5
    notebook["cells"].insert(0, cell | {"id": CELL_ID} if has_ids else cell)
    return (json.dumps(notebook, indent=1, sort_keys=True, ensure_ascii=False) + "\n").encode()
