"""The cvteach that is running, as files or as a wheel, to be installed somewhere else."""

import base64
import hashlib
import io
import zipfile
from collections.abc import Mapping
from importlib import metadata
from pathlib import Path

from cvteach.checks.engine.notebooks import shipped

_PACKAGE = Path(__file__).parents[2]
_WORKED = ("cvteach/notebooks/solutions/", "cvteach/course/demo/")
_TAG = "py3-none-any"


def own_wheel(*, worked: bool) -> tuple[str, bytes]:
    """The file name and content of cvteach's own wheel. The same code gives the same bytes.

    Without `worked` it is fit for students: it lacks the solved notebooks, with their model
    answers, mark schemes and hidden tests.

    >>> own_wheel(worked=False)[0]  # doctest: +ELLIPSIS
    'cvteach-...-py3-none-any.whl'
    """
    return wheel_of("cvteach", package_files(worked=worked))


def package_files(*, worked: bool) -> dict[str, bytes]:
    """The package's files by their names in a wheel, whether it runs from one or a checkout."""
    folders = {f"cvteach/notebooks/{kind}": shipped(kind) for kind in ("solutions", "exercises")}
    found = {
        f"{prefix}/{path.relative_to(folder).as_posix()}": path
        for prefix, folder in {"cvteach": _PACKAGE, **folders}.items()
        for path in folder.rglob("*")
        if path.is_file()
    }
    return {
        name: path.read_bytes()
        for name, path in sorted(found.items())
        if not any(part in name for part in ("/.", "/__pycache__/", "/notebooks/docs/"))
        if worked or not name.startswith(_WORKED)
    }


def wheel_of(name: str, files: Mapping[str, bytes]) -> tuple[str, bytes]:
    """A wheel of these files, described as the installed pure-Python distribution `name` is."""
    installed = metadata.distribution(name)
    stem = f"{name.replace('-', '_')}-{installed.version}"
    described = {each: installed.read_text(each) for each in ("METADATA", "entry_points.txt")}
    described["WHEEL"] = f"Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: {_TAG}\n"
    contents = dict(files)
    contents |= {f"{stem}.dist-info/{k}": text.encode() for k, text in described.items() if text}
    record = f"{stem}.dist-info/RECORD"
    lines = [f'"{path}",sha256={_digest(data)},{len(data)}\n' for path, data in contents.items()]
    contents[record] = "".join([*lines, f"{record},,\n"]).encode()
    wheel = io.BytesIO()
    with zipfile.ZipFile(wheel, "w") as archive:
        for path, data in contents.items():
            entry = zipfile.ZipInfo(path)
            entry.external_attr = 0o100644 << 16
            archive.writestr(entry, data, zipfile.ZIP_DEFLATED)
    return f"{stem}-{_TAG}.whl", wheel.getvalue()


def _digest(data: bytes) -> str:
    return base64.urlsafe_b64encode(hashlib.sha256(data).digest()).decode().rstrip("=")
