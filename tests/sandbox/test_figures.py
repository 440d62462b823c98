import base64
import io

from matplotlib.image import imread

from tests.sandbox.helpers import run

COUNTED = """
import matplotlib.pyplot as plt
figure, ax = plt.subplots(figsize=(3, 2), dpi=100, layout={layout!r})
ax.plot([1, 2], color="red")
drawings = []
figure.canvas.mpl_connect("draw_event", drawings.append);
"""


def picture(cell):
    (output,) = cell.outputs
    return imread(io.BytesIO(base64.b64decode(output["data"]["image/png"])))


def test_a_figure_that_lays_itself_out_is_drawn_once_and_whole(runner):
    drawn, count = run(runner, COUNTED.format(layout="constrained"), "print(len(drawings))")
    assert picture(drawn).shape[:2] == (200, 300)
    assert (picture(drawn) == [1, 0, 0, 1]).all(axis=2).any()
    assert count.outputs[0]["text"] == "1\n"


def test_any_other_is_cropped_to_what_it_holds(runner):
    (drawn,) = run(runner, COUNTED.format(layout=None) + "ax.text(3, 1, 'far outside');")
    assert picture(drawn).shape[1] > 600
