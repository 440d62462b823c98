"""A small graded class, and a marker who fills in the page's forms without a browser."""

from bs4 import BeautifulSoup

from cvteach.course.grade import Options, grade
from cvteach.course.mark.answers import grade_ids, graded_cells
from cvteach.course.mark.app import create_app
from cvteach.course.record import open_gradebook
from cvteach.course.report.publish import publish
from tests.course.builder import Copy, cell, graded, grades, homework, make_course
from tests.lms.samples import PIXEL

SCHEME = """### BEGIN SOLUTION
MODEL-ANSWER

=== BEGIN MARK SCHEME ===
- 2 points: says that each row is held out. A hint of it earns half.
- 1 point: says why that matters.
=== END MARK SCHEME ===
### END SOLUTION"""
# A test that names a mistake, as a check does.
NAMING = """from IPython.display import display
if add(5, 2) == 3:
    verdict = dict(status="failed", exercise="add", mistake="minus", title="Subtracts")
    display({"text/plain": "Subtracts"}, metadata={"cvteach": verdict}, raw=True)
assert add(5, 2) == 7"""
MARKUP = "<script>window.ran=1</script><img src=x onerror=window.ran=1> [see](http://a.invalid)"
MINUS = "def add(a, b):\n    return a - b"
CLASS = {
    "ann": {"why": "Each row is held out once. ![](attachment:a.png)"},
    "bob": {"why": "It is fair.", "add": MINUS},
    "cat": {"why": "It is fair.", "add": MINUS},
    "007": {"why": f"=1+1 é {MARKUP}"},
    "eve": {"why": "YOUR ANSWER HERE"},
    "fay": {"why": ""},
}


def graded_class(root):
    cells = homework()
    cells[4] = graded("test_add", 1, NAMING)
    cells[-2] = cell("markdown", SCHEME, "why", points=3, solution=True)
    course = make_course(root, cells)
    hand_in(course, CLASS)
    return course


def hand_in(course, answers):
    folder = course.root.with_name(f"{course.root.name}-in")
    for student, sources in answers.items():
        copy = Copy(course).solved(**sources)
        copy.change("why", attachments={"a.png": {"image/png": PIXEL}} if student == "ann" else {})
        copy.save(folder / student / "hw.ipynb")
    grade(course, "hw", folder, Options(confine=False))


def published(course, question="why"):
    """Each student's points for a question, as grades.csv has them."""
    publish(course, "hw")
    return {student: row[f"hw/{question}"] for student, row in grades(course).items()}


def feedback(course, student):
    publish(course, "hw")
    return words((course.results("hw") / "feedback" / f"{student}.html").read_bytes())


def words(page):
    return " ".join(BeautifulSoup(page, "html.parser").get_text().split())


def path_to(course, student=None, question="why", lesson="hw"):
    """The address of a question, or of a student's answer to it, after the marker's link."""
    with open_gradebook(course) as db:
        (key,) = (each.id for each in graded_cells(db, lesson) if each.name == question)
        return f"question/{key}" + (f"/{grade_ids(db, lesson, student)[key]}" if student else "")


class Marker:
    def __init__(self, desk, name):
        self.course, self.root = desk.course, f"/{desk.link(name)}/"
        self.client = create_app(desk).test_client()

    def _show(self, reply):
        self.status, self.text = reply.status_code, words(reply.data)
        if reply.mimetype == "text/html":
            self.path, self.page = reply.request.path, BeautifulSoup(reply.data, "html.parser")
        return self

    def get(self, path=""):
        return self._show(self.client.get(self.root + path, follow_redirects=True))

    def open(self, student=None, question="why"):
        return self.get(path_to(self.course, student, question))

    def submit(self, selector, **changes):
        """Send a form of the page in view as a browser would, with some fields changed."""
        form = self.page.select_one(selector)
        fields = {}
        for each in form.select("input, textarea") or self.page.select(f"[form={form.get('id')}]"):
            if each.get("type") != "checkbox" or each.has_attr("checked"):
                fields.setdefault(each["name"], []).append(each.get("value", each.text))
        headers = {"Referer": self.path}
        sent = {"data": fields | changes, "headers": headers, "follow_redirects": True}
        return self._show(self.client.post(form["action"], **sent))

    def save(self, *numbers, **changes):
        """Tick the rubric items with these numbers, and no others."""
        if numbers:
            boxes = self.page.select("[name=item]")
            changes |= {"item": [boxes[number - 1]["value"] for number in numbers]}
        return self.submit("#mark", **changes)
