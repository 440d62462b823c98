"""What collecting gives: one submission for each student."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from datetime import datetime
from pathlib import Path

NOTEBOOK_ENDING = re.compile(r"(\.ipynb)+(\.txt|\.json)*$", re.IGNORECASE)


@dataclass(frozen=True)
class Submission:
    """The work of one student that counts.

    `files` maps the names that the student gave to places where they can be read, newest first
    where the platform tells. `late` is the platform's own word. `notes` are for the instructor.
    `return_as` is the name under which the platform takes a feedback page back, if it does.
    `unreadable` says why a notebook or zip that was sent is not among the files. `username` is
    the institution's id for the student, where the download gives one beside the platform's.
    `upload` is Canvas's number for the newest file. `autosaves` are Jupyter's checkpoints.
    """

    student: str
    name: str
    files: Mapping[str, Path]
    submitted_at: datetime | None = None
    late: bool = False
    notes: tuple[str, ...] = ()
    return_as: str = ""
    unreadable: tuple[str, ...] = ()
    username: str = ""
    upload: int = 0
    autosaves: Mapping[str, Path] = field(default_factory=dict)


@dataclass(frozen=True)
class Collection:
    """A whole download. `passed_over` has a sentence for each file that is no student's."""

    platform: str
    submissions: tuple[Submission, ...]
    passed_over: tuple[str, ...] = ()


def looks_like_notebook(name: str) -> bool:
    """Whether a file's name is a notebook's, as browsers and mail programs may leave it.

    >>> looks_like_notebook("Copy of 04-kfold.IPYNB.txt")
    True
    """
    return NOTEBOOK_ENDING.search(name) is not None
