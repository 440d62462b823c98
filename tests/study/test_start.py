import shutil
from pathlib import Path

import pytest

from cvteach.checks.engine.notebooks import shipped
from cvteach.course.common.errors import CourseError
from cvteach.course.study import start

LESSON, FIRST_PAGE = Path("04-kfold/04-kfold.ipynb"), Path("index.ipynb")


@pytest.fixture
def ours(tmp_path, monkeypatch):
    folder = shutil.copytree(shipped("exercises"), tmp_path / "package")
    monkeypatch.setattr(start, "shipped", lambda kind: folder)
    return folder


def test_an_upgrade_adds_and_updates_but_keeps_edits_and_progress(tmp_path, ours):
    work = tmp_path / "mes leçons"
    assert {LESSON, FIRST_PAGE} <= set(start.copy_lessons(work).added)
    (work / LESSON).write_text("my work")
    (work / ".cvteach/passed").mkdir()
    (work / ".cvteach/passed/cv_error.json").write_text("{}")
    for name in (LESSON, FIRST_PAGE, "new.ipynb"):
        (ours / name).write_text("next version")

    assert start.copy_lessons(work) == start.Copied([Path("new.ipynb")], [FIRST_PAGE], [LESSON])
    assert start.copy_lessons(work) == start.Copied(kept=[LESSON])
    assert (work / LESSON).read_text() == "my work"
    assert (work / FIRST_PAGE).read_text() == "next version"
    assert (work / ".cvteach/passed/cv_error.json").exists()


def test_a_damaged_record_overwrites_nothing(tmp_path):
    start.copy_lessons(tmp_path)
    (tmp_path / LESSON).write_text("my work")
    (tmp_path / ".cvteach/copied.json").write_text("{")
    assert start.copy_lessons(tmp_path) == start.Copied(kept=[LESSON])


def test_a_newer_format_is_refused(tmp_path):
    start.copy_lessons(tmp_path)
    (tmp_path / ".cvteach/copied.json").write_text('{"format": 2}')
    with pytest.raises(CourseError, match="newer cvteach"):
        start.copy_lessons(tmp_path)
