"""What an assignment's notebook shows besides its checks: a student's task, and a summary."""

from cvteach.checks.engine.catalogue import find
from cvteach.checks.engine.help import Text, shown
from cvteach.checks.engine.variants import NO_ID, plain_id, variant_of
from cvteach.checks.engine.verdict import Verdict

latest: dict[str, Verdict] = {}
"""What `check` last found for each exercise, since the kernel started."""


def task(name: str, *, variant: tuple[str, object]) -> Text:
    """A student's own version of an exercise. `variant` is (the assignment's name, their id).

    >>> task("cv_error", variant=("hw1", "AB 123")) == task("cv_error", variant=("hw1", "ab123"))
    True
    """
    if not plain_id(variant[1]):
        return Text(f"**{NO_ID}**")
    shown[name] = variant_of(find(name), *variant)
    return Text(shown[name].contract)


def summary(*names: str) -> Text:
    """How each of these exercises did when it was last checked.

    >>> print(summary("my_exercise"))
    | Exercise | Last check |
    |:--|:--|
    | `my_exercise` | ○ not run |
    <BLANKLINE>
    0 of 1 passed.
    """
    words = {"passed": "✓ passed", "unattempted": "○ not attempted", None: "○ not run"}
    found = {name: latest[name].status if name in latest else None for name in names}
    rows = [f"| `{name}` | {words.get(status, '✗ not yet')} |" for name, status in found.items()]
    total = f"{list(found.values()).count('passed')} of {len(found)} passed."
    return Text("\n".join(["| Exercise | Last check |", "|:--|:--|", *rows, "", total]))
