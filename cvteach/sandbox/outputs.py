"""Collect the outputs that a kernel sends, trusting nothing about them."""

import json
import re
from collections.abc import Sequence
from itertools import groupby
from typing import Any

from cvteach.sandbox.jobs import Output

_DEEPEST = 64
_JSON_TYPE = re.compile(r"application/(.*\+)?json")


def read_message(line: bytes) -> tuple[object, object]:
    """A kernel's line as a kind and a value. Raises ValueError for anything else."""
    try:
        message = json.loads(line, parse_constant=lambda _: None)
    except RecursionError as error:
        raise ValueError("a message is nested too deeply") from error
    match message:
        case [kind, value]:
            return kind, _storable(value, _DEEPEST)
    raise ValueError("a message is not a pair")


def _storable(value: Any, depth: int) -> Any:
    """The value cut off at a depth, and without the lone surrogates that UTF-8 cannot hold."""
    if isinstance(value, str):
        return value.encode(errors="replace").decode()
    if not isinstance(value, list | dict):
        return value
    if depth == 0:
        return None
    if isinstance(value, list):
        return [_storable(item, depth - 1) for item in value]
    return {_storable(key, 0): _storable(item, depth - 1) for key, item in value.items()}


def valid_output(value: object, execution_count: int) -> Output:
    """The value as an output that nbformat accepts. Raises ValueError if it is none."""
    match value:
        case {"output_type": "stream", "name": "stdout" | "stderr" as name, "text": str(text)}:
            return {"output_type": "stream", "name": name, "text": text}
        case {"output_type": "error", "ename": str(name), "evalue": str(text), "traceback": [*tb]}:
            return error_output(name, text, [str(line) for line in tb])
        case {
            "output_type": "display_data" | "execute_result" as kind,
            "data": dict(data),
            "metadata": dict(metadata),
        }:
            shown = {k: v for k, v in data.items() if isinstance(v, str) or _JSON_TYPE.fullmatch(k)}
            count = {"execution_count": execution_count} if kind == "execute_result" else {}
            return {"output_type": kind, "data": shown, "metadata": metadata, **count}
    raise ValueError("a message is not an output")


def error_output(name: str, text: str, traceback: list[str]) -> Output:
    """An output that shows an exception."""
    return {"output_type": "error", "ename": name, "evalue": text, "traceback": traceback}


def first_error(outputs: Sequence[Output]) -> int | None:
    """The position of the first output that shows an exception, if any does."""
    return next((n for n, output in enumerate(outputs) if output["output_type"] == "error"), None)


def traced_line(error: Output, source: str) -> str:
    """The first line of a cell's `source` that an error's traceback passes through, or ""."""
    traced = {line.strip() for entry in error["traceback"] for line in entry.split("\n")} - {""}
    return next((line for line in map(str.strip, source.split("\n")) if line in traced), "")


def joined(outputs: list[Output]) -> list[Output]:
    """The outputs with each run of text on one stream made into one."""
    result: list[Output] = []
    for stream, run in groupby(outputs, lambda output: output.get("name")):
        if stream is None:
            result += run
        else:
            text = "".join(output["text"] for output in run)
            result.append({"output_type": "stream", "name": stream, "text": text})
    return result
