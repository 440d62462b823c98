"""The site's front page, with a picture for each notebook, and its copy of the manual."""

import json
import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path, PurePosixPath
from urllib.parse import quote

from jinja2 import Environment, PackageLoader, StrictUndefined
from markdown_it import MarkdownIt
from mdit_py_plugins.anchors import anchors_plugin

from cvteach.checks.engine.notebooks import shipped
from cvteach.course.common.files import write_atomically
from cvteach.course.common.layout import Course
from cvteach.course.study.start import FIRST_PAGE

_FOR_LEARNERS = ("learning", "explorers", "questions", "glossary", "library", "trees", "data")
_TEMPLATES = Environment(
    loader=PackageLoader("cvteach.course.site"), autoescape=True, undefined=StrictUndefined
)


@dataclass(frozen=True)
class Tile:
    """A notebook on the front page. `explorer` names its picture, if it has one."""

    link: str
    title: str
    question: str
    explorer: str


def write_pages(site: Path, files: Mapping[str, bytes], course: Course | None) -> None:
    """Write index.html, pictures/ and manual/. A course's manual has only the learners' pages."""
    cards = list(_cards(files, borrow=not course))
    for name in {card.explorer for card in cards} - {""}:
        write_atomically(site / f"pictures/{name}.png", _picture(name).read_bytes())
    pages = {path.stem: path.read_text("utf-8") for path in sorted(shipped("docs").glob("*.md"))}
    for_learners = {name: pages.pop(name) for name in _FOR_LEARNERS if name in pages}
    manual = {"For learners": for_learners} | ({} if course else {"For teachers": pages})
    _write_manual(site, for_learners | manual.get("For teachers", {}))
    name = course.config.CourseDirectory.get("course_id") or course.root.name if course else ""
    front = _TEMPLATES.get_template("front.html").render(
        course=name,
        cards=cards,
        contents=_link(FIRST_PAGE),
        manual={k: {page: _title(text) for page, text in v.items()} for k, v in manual.items()},
    )
    write_atomically(site / "index.html", front)


def _cards(files: Mapping[str, bytes], *, borrow: bool) -> Iterator[Tile]:
    """Each shows the first of its explorers not yet shown; else, with `borrow`, an earlier one."""
    shown: list[str] = []
    met: list[str] = []
    for path in map(PurePosixPath, files):
        if path.suffix != ".ipynb" or len(path.parts) != 2:
            continue
        cells = json.loads(files[str(path)])["cells"]
        words, code = (
            "\n".join("".join(cell["source"]) for cell in cells if cell["cell_type"] == kind)
            for kind in ("markdown", "code")
        )
        own = [name for name in re.findall(r"\bwidgets\.(\w+)\(", code) if _picture(name).exists()]
        fresh = [name for name in own + met * borrow if name not in shown]
        shown.append([*fresh, *own, ""][0])
        met = own + met
        question = re.search(r"\A\s*# .+\s+\*\*(.+)\*\*$", words, re.MULTILINE)
        title = _title(words) or path.stem
        yield Tile(_link(str(path)), title, question[1] if question else "", shown[-1])


def _picture(explorer: str) -> Path:
    return shipped("docs") / "gallery" / f"{explorer}.png"


def _link(notebook: str) -> str:
    """In a workspace that it shared, the tabs of the last visit would open in front of it."""
    workspace = re.sub(r"[^A-Za-z0-9]+", "-", notebook.removesuffix(".ipynb"))
    return f"lite/lab/index.html?path={quote(notebook)}&workspace={workspace}"


def _title(markdown: str) -> str:
    found = re.search(r"^# (.+)", markdown, re.MULTILINE)
    return found[1].replace("`", "") if found else ""


def _write_manual(site: Path, pages: Mapping[str, str]) -> None:
    """Links to files that the site lacks, such as source code, become plain words."""

    def relink(link: re.Match[str]) -> str:
        page = link["file"].removesuffix(".md")
        if page in pages:
            return f'<a href="{page}.html{link["anchor"]}">{link["words"]}</a>'
        return link[0] if not page or "://" in page else link["words"]

    markdown = MarkdownIt("js-default").use(anchors_plugin, max_level=4)
    pattern = r'(?s)<a href="(?P<file>[^"#]*)(?P<anchor>[^"]*)">(?P<words>.*?)</a>'
    for name, text in pages.items():
        body = re.sub(pattern, relink, markdown.render(text))
        for picture in re.findall(r'<img src="(gallery/[^"]+)"', body):
            write_atomically(site / "manual" / picture, (shipped("docs") / picture).read_bytes())
        page = _TEMPLATES.get_template("manual.html").render(title=_title(text), body=body)
        write_atomically(site / "manual" / f"{name}.html", page)
