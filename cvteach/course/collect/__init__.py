"""Find each student's work in a download from a learning platform, or in a plain folder."""

import tempfile
from collections import defaultdict
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path

from cvteach.course.collect.attempts import submission_from
from cvteach.course.collect.ids import assign_ids
from cvteach.course.collect.layouts import DownloadLayout, is_zip, recognise
from cvteach.course.collect.sources import Entry, list_folder, unpack_zip
from cvteach.course.collect.submission import Collection, Submission, looks_like_notebook
from cvteach.course.common.errors import CourseError

__all__ = ["Collection", "Submission", "collect", "looks_like_notebook"]


@contextmanager
def collect(path: Path, lesson: str, known: Iterable[str] = ()) -> Iterator[Collection]:
    """The submissions in a zip or folder, readable until the block ends and never changed.

    `known` are the ids that earlier runs gave out for this lesson.

    >>> with tempfile.TemporaryDirectory() as folder:
    ...     _ = Path(folder, "leeann_LATE_17_905_04-kfold.ipynb").write_text("{}")
    ...     with collect(Path(folder), "04-kfold") as found:
    ...         [(found.platform, each.student, each.late) for each in found.submissions]
    [('Canvas', '17', True)]
    """
    with tempfile.TemporaryDirectory(prefix="cvteach-collect-") as name:
        scratch = Path(name)
        layout = _layout(path, lesson, scratch)
        if not layout.claims:
            raise CourseError(
                f"{path} holds no submissions. Give the download from Canvas, Moodle, Blackboard "
                "or Brightspace, or a folder of <student>/<any name>.ipynb or <student>.ipynb."
            )
        claims = defaultdict(list)
        for claim in layout.claims:
            claims[claim.student].append(claim)
        ids = assign_ids(claims, known)
        submissions = (submission_from(ids[given], claims[given], lesson, scratch) for given in ids)
        unowned = f"its name gives no student in the {layout.platform} layout"
        yield Collection(
            layout.platform,
            tuple(sorted(submissions, key=lambda submission: submission.student)),
            tuple(replace(e, problem=e.problem or unowned).excuse for e in layout.strays),
        )


def _layout(path: Path, lesson: str, scratch: Path) -> DownloadLayout:
    """A lone zip in a folder may be the platform's download itself, not a student's work."""
    entries = _entries(path, scratch)
    layout = recognise(entries, lesson, path.stem)
    lone = entries[0] if len(entries) == 1 and layout.platform == "plain" else None
    if lone and lone.path and len(lone.parts) == 1 and is_zip(lone.name):
        inner = recognise(unpack_zip(lone.path, lone.name, scratch), lesson, Path(lone.name).stem)
        if inner.platform != "plain":
            return inner
    return layout


def _entries(path: Path, scratch: Path) -> list[Entry]:
    if path.is_dir():
        return list_folder(path)
    if not path.is_file():
        raise CourseError(f"{path} does not exist. Give the zip or folder of submissions.")
    if looks_like_notebook(path.name):
        return [Entry((path.name,), path)]
    return unpack_zip(path, str(path), scratch)
