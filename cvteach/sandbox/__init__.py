"""Run the cells of many notebooks, fast and confined.

The grader (`pool`, `redact`, `notebook`, `session`) hands cells, in turn, to a `kernel` that runs
one notebook. On Linux each kernel is forked from a warm parent and confined (`linux`); elsewhere it
is a new interpreter. A `judge` beside it tries the notebook's functions, through `remote`.
"""

from cvteach.sandbox.jobs import Cell, CellResult, Job, JobResult, Limits, Output
from cvteach.sandbox.launch import why_unconfinable
from cvteach.sandbox.outputs import first_error, traced_line
from cvteach.sandbox.pool import Runner
from cvteach.sandbox.readable import withheld_paths
from cvteach.sandbox.source import imported_modules

__all__ = [
    "Cell",
    "CellResult",
    "Job",
    "JobResult",
    "Limits",
    "Output",
    "Runner",
    "first_error",
    "imported_modules",
    "traced_line",
    "why_unconfinable",
    "withheld_paths",
]
