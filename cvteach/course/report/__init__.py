"""Write each student's feedback page, the pack of them for upload, and the class report."""

import zipfile
from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path

from cvteach.course.common.files import replacing, write_atomically
from cvteach.course.common.results import Result
from cvteach.course.report.pages import render
from cvteach.course.report.similar import Likeness, Similar
from cvteach.course.report.tally import Tally, spread
from cvteach.course.roster import Attendance


def feedback_page(lesson: str, result: Result) -> bytes:
    """One student's self-contained page.

    >>> b"could not be graded" in feedback_page("04-kfold", Result("alee", "", "unreadable", 10))
    True
    """
    return b"".join(render("feedback.html", lesson=lesson, result=result))


def write_pages(
    folder: Path,
    lesson: str,
    results: Iterable[Result],
    passed_over: Iterable[str] = (),
    attendance: Attendance | None = None,
    handout: Iterable[str] = (),
) -> list[Likeness]:
    """Write `feedback/`, `feedback.zip` and `report.html` in one pass over `results`.

    Each member of a group gets a page, but the report counts their submission once. Returns the
    groups of answers that are alike.

    >>> import tempfile
    >>> with tempfile.TemporaryDirectory() as name:
    ...     _ = write_pages(Path(name), "04-kfold", [Result("alee", "", "graded", 10)])
    ...     sorted(page.name for page in Path(name).rglob("*.*"))
    ['alee.html', 'report.html']
    """
    folder.mkdir(parents=True, exist_ok=True)
    attendance = attendance or Attendance()
    for student in attendance.shared:
        (folder / "feedback" / f"{student}.html").unlink(missing_ok=True)
    tally, pack, report = Tally(), folder / "feedback.zip", folder / "report.html"
    similar = Similar(handout)
    with (
        replacing(pack) as pack_draft,
        zipfile.ZipFile(pack_draft, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive,
    ):
        for result in results:
            shares, group = attendance.shares(result), attendance.group_of(result.student)
            for share in shares:
                name = f"{share.name or share.student}, {group}" if group else share.name
                page = feedback_page(lesson, replace(share, name=name))
                write_atomically(folder / "feedback" / f"{share.student}.html", page)
                if share.return_as:
                    archive.writestr(share.return_as, page)
            if shares:
                counted = replace(result, student=shares[0].student, name=group or result.name)
                tally.add(counted)
                similar.add(counted)
    if not archive.infolist():
        pack.unlink()
    alike, scores = similar.groups(), tally.scores()
    pieces = render(
        "report.html",
        lesson=lesson,
        tally=tally,
        graded=len(scores),
        spread=spread(scores, tally.max_score) if scores else None,
        similar=alike,
        passed_over=list(passed_over),
        notices={heading: listed for heading, listed in attendance.notices().items() if listed},
    )
    with replacing(report) as draft, draft.open("wb") as file:
        file.writelines(pieces)
    return alike
