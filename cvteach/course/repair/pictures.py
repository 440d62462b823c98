"""Find the pictures in a student's Markdown, as `data:` addresses that are safe to show."""

import base64
import mimetypes
import re
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any
from urllib.parse import unquote

PICTURE = re.compile(r"data:(image/(?:png|jpeg|gif));base64,([A-Za-z0-9+/=]+)")
_LARGEST_FILE = 10 * 10**6


def pasted(source: str, attachments: Mapping[str, Any]) -> tuple[str, ...]:
    """The pictures that Colab writes into a cell's text, and those that Jupyter attaches to it.

    >>> pasted("![](data:image/png;base64,QUJD)", {})
    ('data:image/png;base64,QUJD',)
    """
    found = [each[0] for each in PICTURE.finditer(source)]
    for bundle in attachments.values() if "attachment:" in source else ():
        for kind, content in bundle.items() if isinstance(bundle, dict) else ():
            lines = map(str, content) if isinstance(content, list) else [str(content)]
            found.append(f"data:{kind};base64,{''.join(''.join(lines).split())}")
    return tuple(filter(PICTURE.fullmatch, found))


def without_pictures(source: str) -> str:
    """The text, less the bytes of the pictures that are written into it."""
    return PICTURE.sub("attachment:picture", source)


def linked(source: str, files: Mapping[str, Path]) -> Iterator[str]:
    """The pictures among a student's files that a text names."""
    text = unquote(source)
    for name, path in files.items():
        start = f"data:{mimetypes.guess_type(Path(name))[0]};base64,"
        is_shown = PICTURE.fullmatch(f"{start}=") and Path(name).name in text
        if is_shown and 0 < path.stat().st_size <= _LARGEST_FILE:
            yield start + base64.b64encode(path.read_bytes()).decode()
