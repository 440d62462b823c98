"""Show a widget so that a saved notebook still has something to show.

JupyterLab prefers an output's widget to its picture even when the widget's kernel is long gone,
and then shows an error. So the still copy is an output of its own, with a style sheet that shows
whichever of the two is of use. This needs no setting, and no widget state in the notebook.
"""

from typing import Any

VIEW = "application/vnd.jupyter.widget-view+json"
_HOW_TO_REVIVE = "This is a saved copy. To bring it to life, choose <b>Run → Run All Cells</b>."


def view_of(widget: Any) -> dict[str, Any]:
    """The widget's entry in a MIME bundle, which ipywidgets 7 and 8 give by different methods."""
    return {VIEW: {"version_major": 2, "version_minor": 0, "model_id": widget.model_id}}


def show_with_still(widget: Any, bundle: dict[str, Any]) -> None:
    """Display a bundle as two outputs: all but its widget, and then the widget."""
    from IPython.display import publish_display_data

    still = dict(bundle)
    if view := still.pop(VIEW, None):
        name = f"cvteach-{widget.model_id}"
        widget.add_class(name)
        note = f'<p style="font-style:italic">{_HOW_TO_REVIVE}</p>'
        page = f'<div class="{name}-still">{note}{still["text/html"]}</div>'
        publish_display_data(still | {"text/html": page + _style(name)})
        publish_display_data({VIEW: view, "text/plain": ""})
    else:
        publish_display_data(still)


def _style(name: str) -> str:
    live, still = f".{name}:not(.jupyter-widgets-disconnected)", f".{name}-still"
    output = f".jp-OutputArea-child:has({still})"
    hidden = (
        f"body:has({live}) {still}",
        f"body:has({live}) {output}",
        f"{output} + .jp-OutputArea-child:not(:has({live}))",
    )
    return f"<style>{', '.join(hidden)} {{display: none}}</style>"
