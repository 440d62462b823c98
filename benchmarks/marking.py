"""How long a marker waits for the next answer, in a class of 3,000.

`cvteach mark` runs as a user runs it, rewriting the class's feedback as marks come in. Chromium
times each Enter until the next answer is drawn. The class is one graded student's result, copied
with a different written answer for each, and a picture of 20 kB.
"""

import argparse
import signal
import subprocess
import tempfile
import time
from dataclasses import replace
from pathlib import Path
from statistics import median, quantiles

import psutil

from benchmarks.timing import print_table
from cvteach.course.common.layout import Course
from cvteach.course.record import MarkWriter, NewResult, open_gradebook
from cvteach.course.record.stored import bases, graded_result
from cvteach.course.release.load import load_assignment
from tests.browser import chromium
from tests.course.builder import program
from tests.course.marking import graded_class

ANSWERS = 60
# Resolves once the page has been replaced and the browser is about to paint it.
NEXT_ANSWER = """keys => new Promise(done => {
    const drawn = () => requestAnimationFrame(() => done(performance.now() - start));
    new MutationObserver(drawn).observe(document.body, {childList: true});
    const start = performance.now();
    for (const key of keys)
        document.body.dispatchEvent(new KeyboardEvent("keydown", {key, bubbles: true}));
})"""


def large_class(root: Path, students: int) -> Course:
    course = graded_class(root)
    with open_gradebook(course) as db:
        result, basis = graded_result(db, "hw", "bob"), bases(db, "hw")["bob"]
        first, *rest, written = result.questions
        recorder = MarkWriter(db, load_assignment(course, "hw"))
        for number in range(students - len(bases(db, "hw"))):
            own = replace(written, answer=f"Answer {number}. " + "Each row is held out once. " * 15)
            questions = (replace(first, picture="A" * 20_000), *rest, own)
            recorder.add(
                NewResult(replace(result, student=f"s{number}", questions=questions), basis)
            )
        recorder.commit()
    return course


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--students", type=int, default=3000)
    students = parser.parse_args().students
    command = [program("cvteach"), "mark", "--no-open", "--port", "0"]
    with tempfile.TemporaryDirectory() as scratch, chromium() as browser:
        course = large_class(Path(scratch, "course"), students)
        with subprocess.Popen(command, cwd=course.root, stdout=subprocess.PIPE, text=True) as run:
            try:
                page, start = browser.new_page(), time.perf_counter()
                page.goto(next(line for line in run.stdout if "http" in line).split()[-1])
                print(f"The first page, {students:,} students: {time.perf_counter() - start:.1f} s")
                page.evaluate(NEXT_ANSWER, ["Enter"])
                header = ["Keys", "Median", "9 in 10", "Server's processor time, with the save"]
                print_table(header, (timed(page, run.pid, at_once) for at_once in (False, True)))
            finally:
                run.send_signal(signal.SIGINT)
                run.stdout.read()


def timed(page, server: int, at_once: bool) -> list[str]:
    waits, before = [], sum(psutil.Process(server).cpu_times()[:2])
    for _ in range(ANSWERS):
        if not at_once:
            page.keyboard.press("1")
            page.wait_for_selector("body:not(.unsaved)")
        waits.append(page.evaluate(NEXT_ANSWER, ["1", "Enter"] if at_once else ["Enter"]))
    used = 1000 * (sum(psutil.Process(server).cpu_times()[:2]) - before) / ANSWERS
    times = (median(waits), quantiles(waits, n=10)[-1], used)
    return ["1 and Enter at once" if at_once else "Enter", *(f"{each:.0f} ms" for each in times)]


if __name__ == "__main__":
    main()
