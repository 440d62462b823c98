import json
import shutil
from contextlib import chdir
from pathlib import Path
from zipfile import ZipFile

import pytest

import cvteach as cv
from cvteach.checks.engine.history import PastAnswer, history, remember
from cvteach.course.common.errors import CourseError
from cvteach.course.study import backup
from cvteach.course.study.start import copy_lessons

LESSON, BESIDE = "04-kfold/04-kfold.ipynb", "04-kfold/04-kfold-restored-1.ipynb"


def type_in(path, text):
    notebook = json.loads(path.read_bytes())
    notebook["cells"][0]["source"] = text
    path.write_text(json.dumps(notebook))


def files(folder):
    return {p.relative_to(folder): p.read_bytes() for p in folder.rglob("*") if p.is_file()}


def answered(when):
    remember(PastAnswer(kind="question", name="q", lesson="04-kfold", right=True, when=when))


@pytest.fixture
def pack(tmp_path, monkeypatch):
    """Made in the folder `here`. The test runs in another, which is fresh."""
    here, there = tmp_path / "here", tmp_path / "là bas"
    copy_lessons(here), copy_lessons(there)
    type_in(here / LESSON, "my work")
    (here / "my <data>.csv").write_text("1,2")
    (here / ".env").write_text("a secret")
    with chdir(here / "04-kfold"):
        cv.check("mean_squared_error", lambda a, b: ((a - b) ** 2).mean())
        answered(when=1.0)
        assert 'href="../saved-work/work-' in cv.save_work()._repr_html_()
        assert "Nothing to restore" in repr(cv.restore_work())
    monkeypatch.chdir(there)
    return next(here.glob("saved-work/*"))


def test_work_and_progress_arrive_once_however_often_they_are_restored(pack):
    answered(when=2.0)
    for _ in range(2):
        shutil.copy(pack, ".")
        assert "my &lt;data&gt;.csv" in cv.restore_work()._repr_html_()
        assert "my work" in Path(LESSON).read_text()
        assert Path("my <data>.csv").read_text() == "1,2"
        assert cv.progress() == {"mean_squared_error"}
        assert [outcome.when for outcome in history()] == [1.0, 2.0]
    assert not [*Path().rglob("*-restored-*"), *Path().glob("work-*")]
    with ZipFile(pack) as archive:
        assert [name for name in archive.namelist() if not name.startswith(".cvteach/")] == [
            "my <data>.csv",
            LESSON,
        ]


def test_an_assignment_s_progress_travels_in_its_own_folder(tmp_path, monkeypatch):
    for folder, when in [("there", 2.0), ("here", 1.0)]:
        (tmp_path / folder / "hw1").mkdir(parents=True)
        monkeypatch.chdir(tmp_path / folder / "hw1")
        answered(when)
    cv.check("mean_squared_error", lambda a, b: ((a - b) ** 2).mean())
    with chdir(".."):
        cv.save_work()
    with chdir(tmp_path / "there"):
        shutil.copy(next(tmp_path.glob("here/saved-work/*")), ".")
        cv.restore_work()
    monkeypatch.chdir(tmp_path / "there/hw1")
    assert cv.progress() == {"mean_squared_error"}
    assert [outcome.when for outcome in history()] == [1.0, 2.0]


@pytest.mark.parametrize("state", ["edited", "opened"])
def test_a_lesson_in_use_is_left_as_it_is(pack, state):
    if state == "edited":
        type_in(Path(LESSON), "other work")
    else:
        Path("04-kfold/.ipynb_checkpoints").mkdir()
        shutil.copy(LESSON, "04-kfold/.ipynb_checkpoints/04-kfold-checkpoint.ipynb")
    before = Path(LESSON).read_bytes()
    shutil.copy(pack, "04-kfold")
    assert f"Restored as {BESIDE}" in repr(cv.restore_work())
    assert Path(LESSON).read_bytes() == before
    assert "my work" in Path(BESIDE).read_text()


def test_a_bad_pack_changes_nothing(pack, monkeypatch):
    Path("cut.cvteach").write_bytes(pack.read_bytes()[:-200])
    with ZipFile("other.cvteach", "w") as archive:
        archive.writestr("a.txt", "a")
    shutil.copy(pack, "large.cvteach")
    monkeypatch.setattr(backup, "MAX_MEGABYTES", 0.001)
    before, told = files(Path()), repr(cv.restore_work())
    for words in ("cut.cvteach is damaged", "other.cvteach was not", "large.cvteach holds more"):
        assert words in told
    with pytest.raises(CourseError, match="large files"):
        cv.save_work()
    assert files(Path()) == before


def test_nothing_is_written_outside_the_folder_or_among_its_hidden_files(pack, tmp_path):
    with ZipFile("odd.cvteach", "w") as archive:
        archive.comment = backup.FORMAT
        for name in ("../x", tmp_path / "x", "a/../../x", "..\\x", "C:x", ".git/x", ".cvteach/x"):
            archive.writestr(str(name), "x")
            archive.writestr(f"{name}/.cvteach/history.jsonl", "x")
    cv.restore_work()
    assert not list(tmp_path.rglob("*x"))
