"""The `cvteach` command: arguments and printing only.

Each command imports what it needs when it runs, so that `--help` is instant and a learner's
commands work without the instructor's packages.
"""

import signal
from collections.abc import Iterable, Iterator
from importlib.util import find_spec
from itertools import islice
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar

import click

from cvteach.course.common.errors import CourseError

if TYPE_CHECKING:
    from cvteach.course.common.layout import Course
    from cvteach.course.report.publish import Summary

T = TypeVar("T")
_LISTED = 10
_LONGEST_REASON = 200
_FOLDER = click.Path(file_okay=False, path_type=Path)
_FILE = click.Path(exists=True, dir_okay=False, path_type=Path)
_NEW_FILE = click.Path(dir_okay=False, path_type=Path)
_TIMEOUT = click.option(
    "--timeout",
    type=click.FloatRange(0, 3600, min_open=True),
    metavar="SECONDS",
    help="The time limit for one cell.  [default: 30]",
)


class _Commands(click.Group):
    """Lists commands in the order of use, and shows a user's own errors without a traceback."""

    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(self.commands)

    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except BrokenPipeError:
            raise
        except ModuleNotFoundError as error:
            raise click.ClickException(
                f"This command needs {error.name}, one of the instructor's packages. In the folder "
                'that you installed cvteach from, run: python -m pip install ".[instructor]"'
            ) from error
        except (CourseError, OSError) as error:
            raise click.ClickException(_printable(str(error))) from error


@click.group(cls=_Commands, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(package_name="cvteach")
def main() -> None:
    """Learn cross-validation and model selection in notebooks, or teach them to a class."""


@main.command()
@click.argument("folder", metavar="[DIR]", type=_FOLDER, required=False)
@click.option("--no-open", is_flag=True, help="Copy the lessons, but do not open JupyterLab.")
def start(folder: Path | None, no_open: bool) -> None:
    """Copy the lessons to a work folder and open them. Your edits are never overwritten."""
    from cvteach.course.study.start import DEFAULT_FOLDER, copy_lessons, open_lab

    folder = folder or Path(DEFAULT_FOLDER)
    copied = copy_lessons(folder)
    _say(
        f"The lessons are in {folder}: {len(copied.added)} files added, "
        f"{len(copied.updated)} updated, {len(copied.kept)} kept as they were."
    )
    if not no_open:
        raise SystemExit(open_lab(folder))


@main.command()
@click.argument("folder", metavar="DIR", type=_FOLDER)
@click.option(
    "--from",
    "earlier",
    metavar="OLD",
    type=click.Path(exists=True, file_okay=False, path_type=Path),
    help="Take the assignments and rubrics of an earlier course, and none of its students.",
)
def init(folder: Path, earlier: Path | None) -> None:
    """Make a course. It is an nbgrader one, with the lessons and its own secret test seeds."""
    _need_nbgrader()
    from cvteach.course.author.create import carry_over, create_course

    created = carry_over(earlier, folder) if earlier else create_course(folder)
    _say(f"The course is in {created.course.root}.")
    for heading, names in (("Added", created.added), ("Left as they were", created.kept)):
        if names:
            _say(f"{heading}: {', '.join(names)}.")
    if created.changed:
        changed = (name + " (you edited yours)" * mine for name, mine in created.changed.items())
        _say(f"These have changed in cvteach since they were copied: {', '.join(changed)}.")
        _say("For the new version of one, move its folder away and run `cvteach init` again.")
    _say("Keep that folder private. Next, run `cvteach release LESSON` in it.")


@main.command()
@click.argument("file", type=_FILE)
def roster(file: Path) -> None:
    """Take the class list: a platform's gradebook export, or columns student, name and group."""
    course = _course()
    from cvteach.course.report.publish import publish_all
    from cvteach.course.roster import take_roster

    with course.locked(_say):
        people = take_roster(course, file).people
        groups = {person.group for person in people} - {""}
        _say(f"Students on the class list: {len(people)}. Groups: {len(groups)}.")
        for summary in publish_all(course):
            _show(summary)


@main.command()
@click.argument("name", required=False)
@click.argument("chosen", metavar="[EXERCISE[:POINTS]]...", nargs=-1)
@click.option("--variants", is_flag=True, help="Give each student their own version of a task.")
def new(name: str | None, chosen: tuple[str, ...], variants: bool) -> None:
    """Build an assignment from built-in exercises and written questions. Alone, list them."""
    from cvteach.course.author.new import listing, new_assignment

    if name is None:
        _say("\n".join(listing()))
        _say("\nFor example: cvteach new hw1 kfold_split cv_error:4 kfold_written --variants")
    else:
        path = new_assignment(_course(), name, chosen, variants=variants, say=_say)
        _say(f"The assignment is {path}. Edit it if you wish, then run `cvteach release {name}`.")


@main.command()
@click.argument("lesson", metavar="NAME")
@click.option("--student", metavar="ID", required=True, help="The id that the student types.")
@click.option("--output", type=_NEW_FILE, required=True, help="Where to write the notebook.")
def preview(lesson: str, student: str, output: Path) -> None:
    """Write one student's notebook, with their own tasks solved."""
    course = _course()
    from cvteach.course.author.preview import preview

    preview(course, _lesson(lesson), student, output)
    _say(f"Wrote {output}. Keep it private: it holds the answers.")


@main.command()
@click.argument("lessons", metavar="LESSON...", nargs=-1, required=True)
@click.option(
    "--format",
    "form",
    type=click.Choice(["qti", "moodle", "html"]),
    required=True,
    help="For Canvas, for Moodle, or to print, with the key in a second file.",
)
@click.option("--versions", type=click.IntRange(1, 1000), default=10, show_default=True)
@click.option("--output", type=_NEW_FILE, required=True)
@click.option("--seed", type=click.IntRange(0), help="Make an earlier quiz again.")
def quiz(
    lessons: tuple[str, ...], form: str, versions: int, output: Path, seed: int | None
) -> None:
    """Write the lessons' concept questions in many versions, for a supervised test."""
    from cvteach.course.quiz import write_quiz

    _say(write_quiz([_lesson(lesson) for lesson in lessons], form, versions, output, seed))


@main.command()
@click.argument("lesson")
def release(lesson: str) -> None:
    """Make the students' version of a lesson in solutions/."""
    course = _course()
    from cvteach.course.release.handout import release

    _say(f"Hand out the files in {release(course, _lesson(lesson), _say)}.")


@main.command()
@click.argument("lesson")
@click.argument("path", type=click.Path(exists=True, path_type=Path), required=False)
@_TIMEOUT
@click.option("--due", metavar="TIME", help='The due date, as "2027-03-01 23:59", or "none".')
@click.option("--extensions", type=_FILE, help="A CSV file with the columns student and due.")
@click.option("--penalty", metavar="RULE", help='For late work, as "10%/day", "20%" or "2/day".')
@click.option(
    "--date-order", type=click.Choice(["mdy", "dmy"]), help="How to read a date such as 3/2/2027."
)
@click.option("--replace", is_flag=True, help="Take these files even over a student's later work.")
@click.option("--trust-tests", is_flag=True, help="Do not run your solution first.")
@click.option("--run-all", is_flag=True, help="Run a built-in lesson's demonstrations too.")
@click.option("--force", is_flag=True, help="Grade unchanged submissions again too.")
@click.option("--unconfined", is_flag=True, help="Run student code with all your own access.")
def grade(
    lesson: str, path: Path | None, timeout: float | None, unconfined: bool, **rest: Any
) -> None:
    """Grade a zip or folder of submissions. Without PATH, bring the marks up to date."""
    course = _course()
    from cvteach.course.grade import Options, grade
    from cvteach.sandbox import Limits

    signal.signal(signal.SIGTERM, signal.default_int_handler)
    options = Options(Limits(timeout) if timeout else Limits(), confine=not unconfined, **rest)
    _show(grade(course, _lesson(lesson), path, options, say=_say, track=_progress))


@main.command()
@click.option("--marker", "markers", metavar="NAME", multiple=True, help="Repeat for each marker.")
@click.option("--port", type=click.IntRange(0, 65535), help="The port.  [default: 8765, if free]")
@click.option("--no-open", is_flag=True, help="Print the links, but do not open a browser.")
@click.option("--in-container", is_flag=True, help="Listen on every address, for `docker run -p`.")
def mark(markers: tuple[str, ...], port: int | None, no_open: bool, in_container: bool) -> None:
    """Mark written answers and give partial credit in your browser, with a link for each marker."""
    course = _course()
    from cvteach.course.mark.serve import mark

    signal.signal(signal.SIGTERM, signal.default_int_handler)
    for summary in mark(
        course, markers, port, open_browser=not no_open, in_container=in_container, say=_say
    ):
        _show(summary)


@main.command()
@click.argument("lesson")
@click.option("--output", type=_NEW_FILE, help="A sheet to write.")
@click.option("--read", type=_FILE, help="A sheet that has been filled in.")
@click.option("--marker", metavar="NAME", help="Who filled it in.  [default: the file's name]")
def sheet(lesson: str, output: Path | None, read: Path | None, marker: str | None) -> None:
    """Write a spreadsheet of the written answers, or take the marks from one that came back."""
    if bool(output) == bool(read):
        raise click.UsageError("Give either --output FILE or --read FILE.")
    course, lesson = _course(), _lesson(lesson)
    from cvteach.course.mark.sheet import read_marking_sheet, write_marking_sheet
    from cvteach.course.report.publish import publish

    if output:
        count = write_marking_sheet(course, lesson, output)
        _say(f"{output} holds {count} answers. Fill in its columns mark and comment.")
    elif read:
        with course.locked(_say):
            reading = read_marking_sheet(course, lesson, read, marker or read.name)
            _show(publish(course, lesson))
        _say(f"\nRows taken: {reading.taken}. Left out: {len(reading.left_out)}.", bold=True)
        for line in reading.left_out:
            _say(f"  {line}")


@main.command()
@click.argument("lesson")
@click.option("--gradebook", type=_FILE, required=True, help="As exported from your platform.")
@click.option("--output", type=_NEW_FILE, required=True, help="Where to write the filled copy.")
@click.option(
    "--column", metavar="NAME", help="The column to fill, if its name is not the lesson's."
)
@click.option(
    "--unmarked",
    type=click.Choice(["zero", "skip"]),
    help="Count unmarked answers as 0, or leave those students out.",
)
@click.option(
    "--points",
    type=click.Choice(["scale", "keep"]),
    help="Where the column's points possible differ: convert the marks, or write them as they are.",
)
@click.option("--overwrite", is_flag=True, help="Let --output be the gradebook itself.")
@click.option("--as-graded", is_flag=True, help="Export even marks that are out of date.")
def export(lesson: str, gradebook: Path, output: Path, as_graded: bool, **choices: Any) -> None:
    """Fill marks into a gradebook file from your platform."""
    course, lesson = _course(), _lesson(lesson)
    from cvteach.course.export import export
    from cvteach.course.grade.stale import stop_if_stale
    from cvteach.course.report.publish import learn_teams, load_results, publish

    with course.locked(_say):
        if not as_graded:
            stop_if_stale(course, lesson)
        learn_teams(course, lesson, gradebook)
        summary = publish(course, lesson)
        outcome = export(load_results(course, lesson), lesson, gradebook, output, **choices)
    for line in (*outcome.lines(), *summary.flag_lines()):
        _say(line)


@main.command()
def term() -> None:
    """Show every student across assignments, who is falling behind, and which mistakes persist."""
    course = _course()
    from cvteach.course.grade.stale import why_stale
    from cvteach.course.report.term import write_term

    with course.locked(_say):
        written = write_term(course)
        for lesson in written.possible:
            for reason in why_stale(course, lesson):
                _say(f"Marks for {lesson} are out of date. {reason}")
    behind = sum(bool(standing.behind) for standing in written.standings)
    _say(f"Falling behind: {behind} of {len(written.standings)}.")
    _say(f"term.html and term.csv are in {written.folder}.")


@main.command()
@click.argument("lesson")
@_TIMEOUT
@click.option("--memory", type=click.IntRange(512), default=768, help="The container's, in MB.")
@click.option("--minutes", type=click.IntRange(1), default=10, help="The autograder's timeout.")
def gradescope(lesson: str, timeout: float | None, memory: int, minutes: int) -> None:
    """Make a Gradescope autograder that gives the same marks as `grade`."""
    course = _course()
    from cvteach.course.gradescope.build import build_autograder
    from cvteach.sandbox import Limits

    limits = Limits(timeout) if timeout else Limits()
    built = build_autograder(course, _lesson(lesson), limits, memory, minutes)
    _say(f"Upload {built.path} to Gradescope. Keep it private: it holds the hidden tests.")
    _say(f"Set the autograder points to {built.automatic:g}.")
    if built.written:
        _say(f"Enable manual grading for the written answers, which are worth {built.written:g}.")


@main.command()
@click.argument("folder", metavar="DIR", type=_FOLDER)
@click.option(
    "--pyodide",
    type=click.Path(exists=True, path_type=Path),
    help="A Pyodide release to put in the site, which then needs no other host.",
)
def site(folder: Path, pyodide: Path | None) -> None:
    """Build a website that runs the lessons or, in a course, its released assignments."""
    _need_nbgrader()
    from cvteach.course.common.layout import course_root
    from cvteach.course.site.build import build_site

    names = build_site(folder, _course() if course_root(Path.cwd()) else None, pyodide, _say)
    _say("\n  ".join([f"The site is in {folder}. Anyone with its address can read:", *names]))
    _say("Put that folder on any web host. To try it, run `python -m http.server` in it.")


@main.command()
@click.argument("folder", metavar="DIR", type=_FOLDER)
@click.option("--no-open", is_flag=True, help="Write the report, but do not open a browser.")
def demo(folder: Path, no_open: bool) -> None:
    """Grade 30 simulated submissions in a new course, and open the class report."""
    _need_nbgrader()
    import webbrowser

    from cvteach.course.demo import DOWNLOAD, LESSON, WORKSHEET, create_demo
    from cvteach.course.grade import Options, grade
    from cvteach.sandbox import why_unconfinable

    _say(f"Making a course in {folder}. Its students are simulated, with model-written answers.")
    course = create_demo(folder, _say)
    if reason := why_unconfinable():
        _say(f"The code is all cvteach's own, and will run unconfined: {reason}.")
    options = Options(confine=not reason)
    summary = grade(course, LESSON, course.root / DOWNLOAD, options, say=_say, track=_progress)
    _show(summary)
    _say(f"\nThat was `cvteach init`, `release {LESSON}` and `grade {LESSON} {DOWNLOAD}`.")
    _say(f"To go on, in {folder}:\n  cvteach mark")
    _say(f"  cvteach export {LESSON} --gradebook {WORKSHEET} --output filled.csv --unmarked zero")
    report = (summary.folder / "report.html").as_uri()
    if no_open or not webbrowser.open(report):
        _say(f"Open the report in a browser: {report}")


def _need_nbgrader() -> None:
    """It is slow to import and so imported late, by which time a command may have begun."""
    if not find_spec("nbgrader"):
        raise ModuleNotFoundError(name="nbgrader")


def _course() -> "Course":
    _need_nbgrader()
    from cvteach.course.common.layout import find_course

    return find_course(Path.cwd())


def _lesson(given: str) -> str:
    """A lesson's name, also as a shell completes it: solutions/04-kfold/."""
    return Path(given).name


def _printable(text: str) -> str:
    """Students' names reach the terminal, and must not be able to steer it."""
    return "".join(each if each.isprintable() or each == "\n" else "?" for each in text)


def _say(text: str, *, bold: bool = False) -> None:
    click.secho(_printable(text), bold=bold or None)


def _progress(items: Iterator[T], total: int) -> Iterable[T]:
    from rich import progress
    from rich.console import Console

    columns = (*progress.Progress.get_default_columns(), progress.MofNCompleteColumn())
    with progress.Progress(*columns, console=Console(stderr=True), disable=not total) as bar:
        yield from bar.track(items, total, description="Grading")


def _show(summary: "Summary") -> None:
    lesson = summary.folder.name
    _say(f"\n{lesson}: {summary.scored} of {summary.students} have a score.", bold=True)
    for heading, students in summary.attention.items():
        count = len(students)
        if count and heading == "Unmarked":
            _say(f"Unmarked: {count}. Run `cvteach mark` for the written answers.", bold=True)
        elif count:
            _say(f"{heading}: {count}", bold=True)
            for student, reason in islice(students.items(), _LISTED):
                cut = "..." if len(reason) > _LONGEST_REASON else ""
                _say(f"  {student}{': ' * bool(reason)}{reason[:_LONGEST_REASON]}{cut}")
            if count > _LISTED:
                _say(f"  and {count - _LISTED} more, in the report")
    _say(f"grades.csv, feedback/ and report.html are in {summary.folder}.")
