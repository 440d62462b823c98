"""Decide whether what was just handed in, or what is on record, is a student's latest work."""

import sqlite3
from collections.abc import Callable, Container, Iterator, Mapping
from dataclasses import fields, replace
from pathlib import Path

from cvteach.course.collect import Collection, Submission
from cvteach.course.common.files import digest_of
from cvteach.course.common.results import Result
from cvteach.course.common.words import listed
from cvteach.course.record import stored_results
from cvteach.course.record.work import Work, as_kept, copy_in, kept_work


def take_in(
    found: Collection,
    before: Mapping[str, Work],
    folder: Path,
    say: Callable[[str], None],
    outranked: Container[str],
) -> dict[str, Work]:
    """The latest work of each student in a download, copied to `folder`.

    For the `outranked` students, it is that in the download, whatever came before.
    """
    latest, standing = {}, []
    for sent in found.submissions:
        submission, originals = as_kept(sent, folder)
        place = digest_of({}, [path.resolve() for path in sent.files.values()])
        new = Work(submission, found.platform, (_content(submission),), place)
        if old := before.get(sent.student):
            is_later = True if sent.student in outranked else _is_later(new, old)
            standing += [sent.student] * (is_later is False)
            chosen = old if is_later is False else _in_place_of(old, new, is_later is None)
            new = replace(chosen, seen=tuple(dict.fromkeys(old.seen + new.seen)))
        copy_in(new, originals)
        latest[sent.student] = new
    if standing:
        say(
            f"Later work stands for {listed(standing)}. "
            "To grade these files in its place, add --replace."
        )
    return latest


def on_record(db: sqlite3.Connection, lesson: str, folder: Path) -> dict[str, Work]:
    """The work of each student with a result. The first release kept only its details."""
    works = kept_work(db, lesson, folder)
    return {
        each.student: works.get(each.student) or _without_files(each)
        for each in stored_results(db, lesson)
    }


def doubts_of_order(result: Result, before: Result | None) -> Iterator[str]:
    """A flag if work that may not be the later has cost a student points."""
    if before and result.status == "graded" and result.earned < before.earned:
        answers = {each.id: each.answer for each in before.questions if not each.written}
        if any(answers.get(each.id, each.answer) != each.answer for each in result.questions):
            yield (
                f"This replaces work that earned {before.earned:g}, and nothing shows which is the "
                "later. To go back, grade the other files with --replace."
            )


def _without_files(result: Result) -> Work:
    shared = {each.name for each in fields(Result)} & {each.name for each in fields(Submission)}
    details = {name: getattr(result, name) for name in shared}
    return Work(Submission(files={}, **details), result.platform)


def _content(submission: Submission) -> str:
    files = sorted((name, path.name) for name, path in submission.files.items())
    return digest_of({}, files, submission.unreadable)


def _is_later(new: Work, old: Work) -> bool | None:
    """Whether new work is to take the place of old, or None if nothing says which came first."""
    ours, theirs = new.submission, old.submission
    is_same = _content(ours) == _content(theirs)
    is_edit = new.place == old.place  # The instructor has changed the very files that were graded.
    if not (is_same and is_edit):
        times = [each.submitted_at and each.submitted_at.timestamp() for each in (ours, theirs)]
        for first, second in (times, (ours.upload, theirs.upload)):
            if first and second and first != second:
                return first > second
    if is_same or is_edit:
        return True
    was_replaced = not old.place and old.platform == "plain" != new.platform
    is_empty = bool(theirs.files) and not (ours.files or ours.unreadable)
    return False if _content(ours) in old.seen or was_replaced or is_empty else None


def _in_place_of(old: Work, new: Work, unordered: bool) -> Work:
    """Files in a plain folder say nothing of the student, so all else that is known still holds."""
    sent = new.submission
    if _content(sent) == _content(old.submission):
        unordered = old.unordered
    if new.platform != "plain":
        return replace(new, unordered=unordered)
    submission = replace(
        old.submission,
        files=sent.files,
        autosaves=sent.autosaves,
        notes=sent.notes,
        unreadable=sent.unreadable,
    )
    return replace(new, submission=submission, platform=old.platform, unordered=unordered)
