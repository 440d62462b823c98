"""Hear of each call of a few functions, whatever name or thread they are called by.

`sys.settrace` would do this too, but it makes all other code twice as slow. Here a function's body
is swapped, for a while, for one that reports and then runs the real one.
"""

import inspect
import sys
from collections.abc import Callable
from functools import cache
from types import CodeType, FrameType, FunctionType


def wire(function: FunctionType, report: Callable[[FrameType], None]) -> Callable[[], None]:
    """Make each call report its caller's frame. Returns what undoes that.

    >>> def double(n): return 2 * n
    >>> undo = wire(double, lambda caller: print("called"))
    >>> double(4), undo(), double(5)
    called
    (8, None, 10)
    """
    before = code, keywords, attributes = function.__code__, function.__kwdefaults__, vars(function)
    real = FunctionType(
        code, function.__globals__, None, function.__defaults__, function.__closure__
    )
    real.__kwdefaults__ = keywords

    def tripped() -> FunctionType:
        report(sys._getframe(2))
        return real

    def undo() -> None:
        function.__code__, function.__kwdefaults__, function.__dict__ = before

    function.__dict__ = {"__wrapped__": real, **attributes}  # `inspect.signature` follows this
    function.__kwdefaults__ = {**(keywords or {}), "_tripped": tripped}
    function.__code__ = _body(len(code.co_freevars), bool(code.co_flags & inspect.CO_GENERATOR))
    return undo


@cache
def _body(cells: int, is_generator: bool) -> CodeType:
    """Python takes only a body of the function's own kind, with as many outer variables."""
    outer = "".join(f"cell{n}, " for n in range(cells))
    call = f"{'yield from ' * is_generator}_tripped()(*args, **named)"
    source = f"lambda {outer}: lambda *args, _tripped, **named: [{outer}({call})][-1]"
    code: CodeType = eval(compile(source, __file__, "eval"))(*range(cells)).__code__
    return code
