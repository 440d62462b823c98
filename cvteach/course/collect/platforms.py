"""Read whose file it is from the name that each learning platform gives it."""

import re
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from datetime import datetime
from itertools import takewhile

from dateutil import parser

from cvteach.course.collect.sources import Entry
from cvteach.course.common.errors import CourseError

FEEDBACK_NAME = "feedback.html"


@dataclass(frozen=True)
class Claim:
    """One file of one student, with its name as the student gave it.

    Files of the same `attempt` were sent together, and a later attempt sorts higher. Among them a
    higher `upload` is newer. A `receipt` is the platform's own record, not the student's work.
    A file that is `elsewhere` lies outside the lesson's folder.
    """

    student: str
    entry: Entry
    name: str = ""
    username: str = ""
    attempt: tuple[datetime, int] = (datetime.min, 0)
    upload: int = 0
    submitted_at: datetime | None = None
    late: bool = False
    return_as: str = ""
    receipt: bool = False
    elsewhere: bool = False


Reader = Callable[[Entry], Claim | None]

# As Canvas does when files come back, take the first two numbers for user and attachment.
_CANVAS = re.compile(
    r"(?:(?:LATE_)?anon_(?P<anonymous>[A-Za-z0-9]+)|(?P<name>.*?)(?:_LATE)?_(?P<user>\d+))"
    r"_(?:(?P<upload>\d+)_(?P<file>.+)|(?P<typed>(?:text|link)\.html))",
    re.IGNORECASE | re.DOTALL,
)
_MOODLE = re.compile(
    r"(?P<name>.*?)_(?P<user>\d+)_assignsubmission_(?P<kind>[a-z]+)(?:_(?P<file>.*))?", re.DOTALL
)
# The word before the time is "attempt" in the language of whoever downloads.
_BLACKBOARD = re.compile(
    r"(?P<head>.+?_.+?)_[^_\d]+_(?P<time>\d{4}(?:-\d\d){5})(?:_(?P<file>.+)|\.txt)", re.DOTALL
)
_BRIGHTSPACE = re.compile(
    r"(?P<both>(?P<first>\d+)-\d+) - (?:(?P<username>\S+) - (?!\w+\.? \d\d?,? \d{4}|\d))?"
    r"(?P<name>.+?) ?- "
    r"(?P<day>\w+\.? \d\d?,? \d{4}|\d\d?\.? \w+\.?,? \d{4}),?"
    r"\s(?P<hour>\d\d?)[:_.]?(?P<minute>\d\d)(?:\s?(?P<half>[AP])\.?M\.?)?"
    r"(?: ?\((?P<again>\d+)\))?(?: - (?P<file>.+))?",
    re.IGNORECASE | re.DOTALL,
)


def canvas(entry: Entry) -> Claim | None:
    """`<lastfirst>_[LATE_]<user>_<attachment>_<file>`, all in one folder."""
    found = _CANVAS.fullmatch(entry.parts[0])
    if not found or len(entry.parts) > 1 or entry.is_folder:
        return None
    head = found.string[: found.start("file" if found["file"] else "typed")]
    return Claim(
        found["user"] or found["anonymous"],
        entry.renamed(found["file"] or found["typed"]),
        name=found["name"] or "",
        upload=int(found["upload"] or 0),
        late=bool(re.search(r"^LATE_|_(LATE|late)_\d", head)),
        return_as=head + FEEDBACK_NAME if found["upload"] else "",
    )


def moodle(entry: Entry) -> Claim | None:
    """`<Full Name>_<participant>_assignsubmission_file[_]`, then the file or a folder's files."""
    found = _MOODLE.fullmatch(entry.parts[0])
    if not found:
        return None
    name, user = found["name"], found["user"]
    return Claim(
        user,
        _after(found, entry),
        name=name,
        return_as=moodle_feedback_name(name, user),
    )


def moodle_feedback_name(name: str, participant: str) -> str:
    """Moodle's importer takes the second of the fields between underscores as the participant."""
    words = re.sub(r"[_/\\]", " ", name).lstrip(".~")
    return f"{words}_{participant}_assignsubmission_file_{FEEDBACK_NAME}"


def brightspace(entries: Iterable[Entry]) -> Reader:
    """A reader of `<n>-<n> - <Name> - Sep 20, 2024 1035 PM`, then ` - <file>` or a folder's files.

    An id or username may stand before the name. The first number is taken for the student's,
    unless two names share it. Then both are.
    """
    people = {(m["first"], m["name"]) for e in entries if (m := _BRIGHTSPACE.fullmatch(e.parts[0]))}
    user = "first" if len(dict(people)) == len(people) else "both"

    def read(entry: Entry) -> Claim | None:
        found = _BRIGHTSPACE.fullmatch(entry.parts[0])
        if not found:
            return None
        time = _brightspace_time(found)
        head = found.string[: found.start("file")] if found["file"] else found.string + "/"
        return Claim(
            found[user],
            _after(found, entry),
            name=found["name"],
            username=found["username"] or "",
            attempt=(time, int(found["again"] or 0)),
            submitted_at=time,
            return_as=head + FEEDBACK_NAME,
        )

    return read


def _brightspace_time(found: re.Match[str]) -> datetime:
    half = f" {found['half']}M" if found["half"] else ""
    try:
        return parser.parse(f"{found['day']} {found['hour']}:{found['minute']}{half}")
    except ValueError as error:
        raise CourseError(
            f"The date in {found.string!r} cannot be read, so attempts cannot be put in order. "
            "Set Brightspace's language to English, and download again."
        ) from error


def blackboard(entries: Iterable[Entry], lesson: str) -> Reader:
    """A reader of `<assignment>_<username>_attempt_<time>_<file>` and its `.txt` receipts.

    Title and username may both hold underscores. A receipt says where one ends; failing that, the
    title is what all the names share.
    """
    matched = [(m, e) for e in entries if (m := _BLACKBOARD.fullmatch(e.parts[0]))]
    people = {m["head"]: who for m, e in matched if not m["file"] and (who := _receipt(m, e))}
    titles = {head.removesuffix(user) for head, (user, _) in people.items()}
    heads = {found["head"] for found, _ in matched}
    title = titles.pop() if len(titles) == 1 else _shared_title(heads, lesson)

    def read(entry: Entry) -> Claim | None:
        found = _BLACKBOARD.fullmatch(entry.parts[0])
        if not found or not found["head"].startswith(title):
            return None
        try:
            time = datetime.strptime(found["time"], "%Y-%m-%d-%H-%M-%S")
        except ValueError:
            return None
        user, name = people.get(found["head"], (found["head"].removeprefix(title), ""))
        return Claim(
            user,
            _after(found, entry),
            name=name,
            attempt=(time, 0),
            submitted_at=time,
            receipt=not found["file"],
        )

    return read


def _receipt(found: re.Match[str], entry: Entry) -> tuple[str, str] | None:
    """The username and name on a receipt's first line, `Name: Ann Lee (alee)` in any language."""
    if entry.path is None:
        return None
    with entry.path.open(encoding="utf-8-sig", errors="replace") as receipt:
        line = re.fullmatch(r"[^:]+:\s*(.*) \((.+)\)\s*", receipt.readline(500))
    return (line[2], line[1]) if line and found["head"].endswith(f"_{line[2]}") else None


def _shared_title(heads: set[str], lesson: str) -> str:
    """The words that all names start with. A lone student's may be the start of their username."""
    columns = zip(*(head.split("_")[:-1] for head in heads), strict=False)
    title = "".join(f"{c[0]}_" for c in takewhile(lambda c: len(set(c)) == 1, columns))
    before, named, _ = title.partition(f"{lesson}_")
    return before + named if len(heads) == 1 else title


def _after(found: re.Match[str], entry: Entry) -> Entry:
    """The entry without the part of its name that the platform added."""
    return entry.renamed(*filter(None, [found["file"]]), *entry.parts[1:])
