"""The shell's drawing, held against Pillow's decoder and against where marks should land."""

import io

import numpy as np
import pytest
from matplotlib.colors import to_rgba_array
from PIL import Image

from cvteach.checks import reading
from cvteach.plots.axis import Axis
from cvteach.plots.panel import Frame, Panel
from cvteach.widgets.shell import Explorer, LearnerFunction, Press, Scene, player, slider
from cvteach.widgets.shell.canvas import Canvas
from cvteach.widgets.shell.sheet import render
from tests.widgets.driving import button, html

FRAME = Frame("", Axis("x", 0, 1), Axis("y", 0, 1))


def where(panel, colour):
    """The rows and columns of the pixels that have exactly this colour."""
    image = np.asarray(Image.open(io.BytesIO(render([[panel]]))))
    return np.nonzero((image == 255 * to_rgba_array(colour)).all(axis=2))


def test_the_png_is_valid_and_lossless():
    canvas = Canvas(7, 5)
    canvas.pixels[:] = np.random.default_rng(0).integers(256, size=canvas.pixels.shape)
    Image.open(io.BytesIO(canvas.png())).verify()
    np.testing.assert_array_equal(Image.open(io.BytesIO(canvas.png())), canvas.pixels)


def test_dots_and_cells_agree_on_where_a_point_is():
    panel, cells = Panel(FRAME), np.full((2, 2, 4), 255, np.uint8)
    cells[1, 0] = (0, 0, 255, 255)
    panel.cells(cells)
    panel.dots(0.25, 0.75, "red")
    centres = [np.mean(where(panel, colour), axis=1) for colour in ("red", "blue")]
    np.testing.assert_allclose(*centres, atol=1.5)


@pytest.mark.parametrize("height", [5, -5, 1e300, np.inf])
def test_an_exploding_line_is_clipped_and_marked(height):
    area, panel = Panel(FRAME), Panel(FRAME)
    area.boxes((0, 1), (0, 1), "red")
    panel.line([0, 0.5, 1], [0.5, height, 0.5], "red")
    arrow = panel.marks.pop()
    assert (arrow.label, arrow.pen.marker) == ("off the chart", "^" if height > 0 else "v")
    assert set(where(panel, "red")[0]) <= set(where(area, "red")[0])
    assert len(where(panel, "red")[0]) > 100


@pytest.mark.parametrize(
    ("axis", "words"),
    [
        (Axis("", 0.02, 3, log=True), "0.02 0.05 0.1 0.2 0.5 1 2"),
        (Axis("", -30_000, 30_000), "−30k −20k −10k 0 10k 20k 30k"),
        (Axis.counting("", 0, 2), "0 1 2"),
        (Axis.around("", [0, 0]), "−1 −0.5 0 0.5 1"),
    ],
)
def test_ticks_are_round_numbers(axis, words):
    assert " ".join(tick for _, tick in axis.marks()) == words


def test_controls_that_move_together_draw_once():
    drawn, size, place = [], slider("Size", 5, 1, 9), slider("Place", 4, 1, 5)

    def scene(**settings):
        drawn.append(tuple(settings.values()))
        return Scene(None, [[Panel(FRAME)]], "")

    play, controls = player(place), {"size": size, "place": place, "again": Press("Again")}
    explorer = Explorer("?", scene, controls, adjust=lambda: setattr(place, "max", size.value))
    size.value = 2
    play.value = 1
    button(explorer, "Again").click()
    button(explorer, "Reset").click()
    assert drawn == [(5, 4, 0), (2, 2, 0), (2, 1, 0), (2, 1, 1), (5, 4, 0)]
    assert (play.value, play.max) == (4, 5)


def test_a_step_that_the_browser_sent_before_it_heard_of_reset_is_dropped():
    place = slider("Place", 1, 1, 9)
    play, scene = player(place), Scene(None, [[Panel(FRAME)]], "")
    explorer = Explorer("?", lambda place: scene, {"place": place}, players=[play])
    play.set_state({"playing" if play.has_trait("playing") else "_playing": True})
    play.set_state({"value": 2})
    assert place.value == 2
    explorer.reset()
    play.set_state({"value": 3})
    assert place.value == 1


def test_words_stay_text():
    answer = LearnerFunction("f", lambda: "<img src=x>", reading.number)()
    scene = Scene(None, [[Panel(FRAME)]], "<i> **1 < 2**", [answer])
    page = html(Explorer("<u>?", lambda: scene, {}))
    assert "&lt;i&gt; <b>1 &lt; 2</b>" in page
    assert "<img" not in page
    assert "<u>" not in page


def test_a_function_cannot_change_what_it_is_given():
    values = np.array([3.0, 1.0])
    answer = LearnerFunction("f", lambda given: given.sort() or given[0], reading.number)(values)
    assert (answer.value, values.tolist()) == (1, [3, 1])


def test_a_near_miss_is_shown_with_enough_digits():
    answer = LearnerFunction("f", lambda: 19.2482, reading.number)().beside(19.2311)
    assert "19.2482 where the reference gives 19.2311" in answer.note
    assert answer.is_problem
