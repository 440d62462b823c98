"""The manual's examples run, what it names exists, and it names all that is public."""

import re
from functools import reduce
from pathlib import Path

import matplotlib.pyplot as plt
import pytest

import cvteach as cv
from cvteach.cli import main
from tests.manual import blocks, commands, is_known, options, spans

ROOT = Path(__file__).parents[1]
PAGES = [*sorted(ROOT.glob("*.md")), *sorted(ROOT.glob("docs/*.md"))]
MANUAL = "\n".join(page.read_text("utf-8") for page in PAGES)
SOURCE = ("cvteach", "tests", "benchmarks", "scripts", "binder", "docs")


def anchors(path):
    headings = re.findall(r"(?m)^#+ (.*)", path.read_text("utf-8"))
    return {re.sub(r"[^\w\- ]", "", heading.lower()).replace(" ", "-") for heading in headings}


def links(page):
    for link in re.findall(r"\]\((?!https?:)([^)]+)\)", page.read_text("utf-8")):
        name, _, anchor = link.partition("#")
        target = page.parent / name if name else page
        yield link, target.exists() and (not anchor or anchor in anchors(target))


def names(page):
    for name in re.findall(r"\bcv\.([\w.]*\w)", " ".join(spans(page))):
        found = reduce(lambda held, part: getattr(held, part, None), name.split("."), cv)
        yield name, found is not None


def files(page):
    """Paths into the repository, and the modules that the architecture page names by their end."""
    for span in spans(page):
        if re.fullmatch(rf"({'|'.join(SOURCE)})/[\w/.]*", span):
            yield span, (ROOT / span).exists()
        elif page.name == "architecture.md" and re.fullmatch(r"[\w/]+\.py", span):
            yield span, (ROOT / span).exists() or any((ROOT / "cvteach").rglob(span))


@pytest.mark.parametrize("page", PAGES, ids=lambda path: path.name)
def test_all_that_a_page_names_exists(page):
    lines = ((line, is_known(line)) for line in commands(page))
    named = [*links(page), *names(page), *files(page), *lines]
    assert named, "Nothing ties this page to the product."
    assert [what for what, exists in named if not exists] == []


@pytest.mark.parametrize(
    "page",
    # That page's examples are files and cells of a course, which a test of its own builds.
    [p for p in PAGES if blocks(p, "python") and p.name != "writing-an-exercise.md"],
    ids=lambda path: path.name,
)
def test_python_examples_run(page, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    held = {}
    for block in blocks(page, "python"):
        exec(block, held)
    plt.close("all")


def test_the_manual_covers_every_command_option_and_function():
    public = [f"cvteach {name}" for name in main.commands]
    public += [name for each in main.commands.values() for name in options(each) if "--" in name]
    public += [name for name in (*cv.__all__, *cv.widgets.__all__) if name.islower()]
    assert [name for name in public if not re.search(rf"{name}\b", MANUAL)] == []


def test_the_readme_lists_every_page():
    for page in ROOT.glob("docs/*.md"):
        assert f"(docs/{page.name})" in (ROOT / "README.md").read_text("utf-8")
