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
    words = markup.stem(problem, "@@PLUGINFILE@@/picture.png")
    stem = _text(item, "questiontext", words, format="html")
    if problem.picture:
        file = SubElement(stem, "file", name="picture.png", path="/", encoding="base64")
        file.text = b64encode(markup.png(problem.picture)).decode()
    for setting, value in _SETTINGS.items():
        SubElement(item, setting).text = value
    for letter, option in version.options.items():
        fraction = "100" if letter == version.key else "0"
        answer = _text(item, "answer", markup.inline(option.text), format="html", fraction=fraction)
        _text(answer, "feedback", markup.inline(option.why), format="html")
    return item


def _text(parent: Element, tag: str, text: str, **attributes: str) -> Element:
    element = SubElement(parent, tag, attributes)
    SubElement(element, "text").text = text
    return element
