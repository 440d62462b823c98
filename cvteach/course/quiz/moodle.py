"""A quiz as Moodle XML, with a category for each question that holds its versions."""

from base64 import b64encode
from xml.etree.ElementTree import Element, SubElement, indent, tostring

from cvteach.course.quiz.draw import Quiz
from cvteach.questions import markup
from cvteach.questions.question import Posed

_SETTINGS = {
    "defaultgrade": "1",
    "single": "true",
    "shuffleanswers": "true",
    "answernumbering": "ABCD",
}


def document(quiz: Quiz) -> bytes:
    """The file to import into a question bank."""
    root = Element("quiz")
    for name, pool in quiz.pools.items():
        category = SubElement(root, "question", type="category")
        _text(category, "category", f"$course$/top/{quiz.title}/{name}")
        root.extend(_item(f"{name}-{number}", v) for number, v in enumerate(pool, start=1))
    indent(root)
    return bytes(tostring(root, encoding="UTF-8", xml_declaration=True))


def _item(name: str, version: Posed) -> Element:
    problem, item = version.problem, Element("question", type="multichoice")
    _text(item, "name", name)
    stem = _html(item, "questiontext", markup.stem(problem, "@@PLUGINFILE@@/picture.png"))
    if problem.picture:
        file = SubElement(stem, "file", name="picture.png", path="/", encoding="base64")
        file.text = b64encode(markup.png(problem.picture)).decode()
    for setting, value in _SETTINGS.items():
        SubElement(item, setting).text = value
    for letter, option in version.options.items():
        answer = _html(item, "answer", markup.inline(option.text))
        answer.set("fraction", "100" if letter == version.key else "0")
        _html(answer, "feedback", markup.inline(option.why))
    return item


def _text(parent: Element, tag: str, text: str) -> Element:
    element = SubElement(parent, tag)
    SubElement(element, "text").text = text
    return element


def _html(parent: Element, tag: str, page: str) -> Element:
    element = _text(parent, tag, page)
    element.set("format", "html")
    return element
