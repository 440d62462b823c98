"""The web application: who is let in, what a page may load, and how errors are shown."""

import sqlite3
from contextlib import ExitStack
from typing import Any

import jinja2
from flask import Flask, Response, abort, g, request

from cvteach.course.common.errors import CourseError
from cvteach.course.export.cells import write_number
from cvteach.course.mark.actions import actions
from cvteach.course.mark.answers import output_text
from cvteach.course.mark.changes import open_for_marking
from cvteach.course.mark.desk import Desk
from cvteach.course.mark.guide import without_comments
from cvteach.course.mark.marks import item_version
from cvteach.course.mark.pages import pages
from cvteach.course.report.pages import environment

_TEMPLATES = ("cvteach.course.mark", "cvteach.course.report")
_POLICY = (
    "default-src 'none'; img-src data:; style-src 'self' 'sha256-{style_digest}'; script-src 'self'"
    "; connect-src 'self'; form-action 'self'; base-uri 'none'; frame-ancestors 'none'"
)


def create_app(desk: Desk) -> Flask:
    """Every address starts with a marker's link. With no cookie, no other site can act as them."""
    app = Flask(__name__, static_url_path="/<link>/static")
    app.config["TRUSTED_HOSTS"] = ["127.0.0.1", "localhost"]
    shared = environment()
    app.jinja_options = {
        "loader": jinja2.ChoiceLoader([jinja2.PackageLoader(each) for each in _TEMPLATES]),
        "undefined": jinja2.StrictUndefined,
        "trim_blocks": True,
        "lstrip_blocks": True,
    }
    app.jinja_env.filters.update(
        shared.filters, exactly=write_number, version=item_version, text=output_text
    )
    app.add_template_filter(without_comments)
    app.jinja_env.globals.update(shared.globals)
    for blueprint in (pages, actions):
        app.register_blueprint(blueprint, url_prefix="/<link>")

    @app.url_value_preprocessor
    def take_link(_: str | None, values: dict[str, Any] | None) -> None:
        g.link = (values or {}).pop("link", "")

    @app.url_defaults
    def add_link(_: str, values: dict[str, Any]) -> None:
        values.setdefault("link", g.link)

    @app.before_request
    def admit() -> None:
        g.desk, g.marker = desk, desk.marker(g.link)
        if (request.url_rule and g.marker is None) or request.path == "/":
            abort(Response("Open the link that `cvteach mark` printed for you.", 403))
        if request.origin not in (None, request.host_url.rstrip("/")):
            abort(403)
        g.db = g.setdefault("stack", ExitStack()).enter_context(open_for_marking(desk.course))

    @app.teardown_request
    def close(_: BaseException | None) -> None:
        g.get("stack", ExitStack()).close()

    @app.after_request
    def protect(response: Response) -> Response:
        response.headers["Content-Security-Policy"] = _POLICY.format_map(shared.globals)
        response.headers["Referrer-Policy"] = "same-origin"
        response.headers["X-Content-Type-Options"] = "nosniff"
        response.cache_control.no_store = True
        return response

    app.register_error_handler(CourseError, _as_text)
    app.register_error_handler(sqlite3.OperationalError, _as_text)
    return app


def _as_text(error: Exception) -> Response:
    """The page shows the text, and tries again if the gradebook was at fault, as when locked."""
    passing = isinstance(error.__cause__ or error, sqlite3.Error)
    return Response(str(error), 503 if passing else 422, mimetype="text/plain")
