"""Draw each figure once. A notebook draws it three times, which can take longer than its cells."""

import io

import matplotlib.pyplot as plt
from IPython.core.pylabtools import print_figure
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure

from cvteach.sandbox.kernel.shell import Shell


def draw_figures_once(shell: Shell) -> None:
    """Call after the inline backend has started. A cell that sets it up anew has its own way."""
    plt.uninstall_repl_displayhook()  # It redraws figures after each cell, for windows.
    shell.display_formatter.formatters["image/png"].for_type(Figure, _png)


def _png(figure: Figure) -> bytes | None:
    """Cropping takes a trial drawing, and a figure that lays itself out has nothing to crop."""
    if not (figure.axes and figure.get_constrained_layout()):
        cropped: bytes | None = print_figure(figure, "png")
        return cropped
    canvas, png = figure.canvas, io.BytesIO()
    try:
        FigureCanvasAgg(figure).print_png(png, pil_kwargs={"compress_level": 3})  # type: ignore[no-untyped-call]
    finally:
        figure.set_canvas(canvas)
    return png.getvalue()
