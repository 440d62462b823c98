"""What is handed to the runner, and what it hands back."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Literal

MEGABYTE = 2**20

ASK_JUDGE, ANSWERS = "__judge__", "__answer__"
"""A test calls `__judge__(n, f, g)` to have the judge run `Job.checks[n]`. In that program,
`__answer__(0)` is f and `__answer__(1)` is g."""

Output = dict[str, Any]
"""One output of a cell, as nbformat 4 stores it."""

Ending = Literal["finished", "timeout", "crashed", "memory", "disk", "processes", "skipped"]
"""How a cell ended. One that raised an ordinary exception has "finished"."""


@dataclass(frozen=True)
class Cell:
    """A code cell. `hidden_from` is the index, from 0, of a test's first hidden line.

    Each `notebook` gets a new kernel. A `quoted` cell is one whose error the student is to read.
    `released` is a test as the student has it. A cell that `goes_on`, which a test never does, runs
    the statements below one that fails, unless they build on what it left half done.
    `imports` pairs names with the imports that they stand for, whatever they hold by then.
    """

    source: str
    is_test: bool = False
    hidden_from: int | None = None
    notebook: str = ""
    quoted: bool = False
    released: str = ""
    goes_on: bool = False
    imports: tuple[tuple[str, str], ...] = ()


@dataclass(frozen=True)
class Job:
    """One student's cells. `files` fills their folder: relative name to content or file to copy.

    `checks` are programs for the judge, which call `cv.check` and start with the names `given`.
    A test fails unless every check that its text asks for is run and passes.
    """

    key: str
    cells: Sequence[Cell]
    files: Mapping[str, Path | bytes] = field(default_factory=dict)
    checks: Sequence[str] = ()
    given: Mapping[str, str] = field(default_factory=dict)


@dataclass(frozen=True)
class Limits:
    """What one notebook may use. Time spent waiting for a busy processor is not counted."""

    cell_seconds: float = 30
    notebook_seconds: float = 3600
    memory_bytes: int = 2048 * MEGABYTE
    file_bytes: int = 256 * MEGABYTE
    disk_bytes: int = 1024 * MEGABYTE
    files: int = 20_000
    processes: int = 64
    threads: int = 512
    printed_bytes: int = 200_000
    displayed_bytes: int = 4 * MEGABYTE
    notebook_output_bytes: int = 16 * MEGABYTE


@dataclass(frozen=True)
class CellResult:
    """What a cell showed. Unless it `ended` as "finished", the last output is an error saying why.

    `hidden_from` is None if no hidden line of the cell began to run. Otherwise
    `outputs[hidden_from:]` came after one did. After any cell's has, `redact` sets `redacted`.
    In a cell that was stopped, the first `statements` of the part that was running had finished.
    In a cell that goes on, `failed` has the line, from 1, of each statement that raised an error.
    """

    outputs: tuple[Output, ...]
    ended: Ending = "finished"
    seconds: float = 0.0
    hidden_from: int | None = None
    statements: int | None = None
    redacted: tuple[Output, ...] | None = None
    failed: tuple[int, ...] = ()

    @property
    def visible_outputs(self) -> tuple[Output, ...]:
        """What the student may see: nothing here was made by code that had met a hidden test."""
        return self.outputs[: self.hidden_from] if self.redacted is None else self.redacted


@dataclass(frozen=True)
class JobResult:
    """A result for each cell; or none and a `fault`, which is the grader's, not the student's."""

    key: str
    cells: tuple[CellResult, ...] = ()
    fault: str | None = None
