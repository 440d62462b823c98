"""Write and fingerprint files."""

import hashlib
import os
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """A draft to write, which takes the place of `path` if the block ends well.

    >>> import tempfile
    >>> with tempfile.TemporaryDirectory() as folder:
    ...     with replacing(Path(folder, "marks.txt")) as draft:
    ...         _ = draft.write_text("7")
    ...     [file.name for file in Path(folder).iterdir()]
    ['marks.txt']
    """
    draft = path.parent / f".{path.name}.{os.getpid()}.draft"
    try:
        yield draft
        draft.replace(path)
    except BaseException:
        draft.unlink(missing_ok=True)
        raise


def write_atomically(path: Path, content: str | bytes) -> None:
    """Write a whole file or leave it as it was, making its folder if need be. Text is UTF-8."""
    path.parent.mkdir(parents=True, exist_ok=True)
    with replacing(path) as draft:
        draft.write_bytes(content.encode(errors="replace") if isinstance(content, str) else content)


def digest_of(files: Mapping[str, Path], *facts: object) -> str:
    """A digest of some files' names and contents, and of any other facts.

    >>> digest_of({}, 1) == digest_of({}, 2)
    False
    """
    digest = hashlib.sha256(ascii(facts).encode())
    for name, path in files.items():
        digest.update(ascii(name).encode() + file_digest(path))
    return digest.hexdigest()


def file_digest(path: Path) -> bytes:
    """The SHA-256 of a file's content."""
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").digest()


def remove_drafts(folder: Path) -> None:
    """Remove the drafts that a killed command left under a folder. Lock the course first."""
    for draft in folder.rglob(".*.draft"):
        draft.unlink()
