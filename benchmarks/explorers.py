"""How closely the explorers follow a slider, beside the usual `interact` recipe.

The recipe: on every move, scikit-learn cross-validates a polynomial on 100 rows in 5 folds, and a
new two-panel pyplot figure is saved as a PNG with as many pixels as the explorer's. Its figure is
the median over degrees 1 to 10, after one frame to warm up.

Times are CPU time. A move is one assignment to a slider, which returns when the new PNG is in the
widget. Each slider is swept once across its whole range, on a newly opened explorer, so every
position is a first visit. Each row runs in a new process, where the opening is timed after the
imports. The slowest click covers the buttons, menus and tick boxes. Memory is the resident size of
one more process.
"""

import gc
import io
import os
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from multiprocessing import get_context
from statistics import median
from time import process_time

import ipywidgets
import numpy as np
import psutil
from PIL import Image

import cvteach as cv
from benchmarks.timing import print_table
from tests.widgets.driving import SLIDERS, along, opened, parts

POSITIONS = 25
MOVES = 1000
ON_AUTO = ("complexity", "split_lottery", "learning_curves", "fold_stepper")


def milliseconds(work, *args):
    start = process_time()
    work(*args)
    return 1000 * (process_time() - start)


def recipe(size):
    """The median time of a frame of `size` pixels."""
    import matplotlib.pyplot as plt
    from sklearn.linear_model import LinearRegression
    from sklearn.model_selection import KFold, cross_validate
    from sklearn.pipeline import make_pipeline
    from sklearn.preprocessing import PolynomialFeatures

    plt.switch_backend("Agg")
    table, grid = cv.datasets.curve().sample(100), cv.datasets.curve().grid()

    def frame(degree):
        model = make_pipeline(PolynomialFeatures(degree), LinearRegression())
        folds = KFold(5, shuffle=True, random_state=0)
        scores = cross_validate(model, table.X, table.y, cv=folds, scoring="neg_mean_squared_error")
        figure, (left, right) = plt.subplots(1, 2, figsize=np.divide(size, 200), dpi=200)
        left.scatter(table.X, table.y)
        left.plot(grid, model.fit(table.X, table.y).predict(grid))
        right.bar(range(1, 6), -scores["test_score"])
        figure.savefig(io.BytesIO(), format="png")
        plt.close(figure)

    frame(1)
    return median(milliseconds(frame, degree) for degree in range(1, 11))


def sweep(explorer, number):
    """The time of each first visit along one slider."""
    slider = parts(explorer, SLIDERS)[number]
    values = [along(slider, share) for share in np.linspace(0, 1, POSITIONS)]
    if isinstance(slider, ipywidgets.IntSlider):
        values = sorted({round(value) for value in values})
    values = [value for value in values if value != slider.value]
    return [milliseconds(setattr, slider, "value", value) for value in values]


def clicks(explorer):
    """The time of a click on each button, tick box and menu entry."""
    gc.collect()  # the recipe's figures, which no user of an explorer has
    for box in parts(explorer, ipywidgets.Checkbox):
        yield milliseconds(setattr, box, "value", not box.value)
    for menu in parts(explorer, ipywidgets.Dropdown):
        for index in range(len(menu.options)):
            yield milliseconds(setattr, menu, "index", index)
    for button in parts(explorer, ipywidgets.Button):
        yield milliseconds(button.click)


def measure(name, on_auto):
    """One row of the table."""
    auto = cv.datasets.auto()
    open_one = partial(opened, name, *((auto["horsepower"], auto.y) if on_auto else ()))
    opening, explorer = milliseconds(open_one), open_one()
    sweeps = [sweep(open_one(), number) for number in range(len(parts(explorer, SLIDERS)))]
    moves = np.concatenate(sweeps)
    theirs = recipe(Image.open(io.BytesIO(explorer.picture.value)).size)
    return (
        f"`{name}`" + ", on Auto MPG" * on_auto,
        f"{theirs:.0f}",
        f"{median(moves):.1f}",
        f"{theirs / median(moves):.1f}×",
        f"{theirs / max(map(median, sweeps)):.1f}×",
        f"{moves.max():.0f}",
        f"{max(clicks(explorer)):.0f}",
        f"{opening:.0f} ({opening / theirs:.1f} frames)",
    )


def memory():
    """Megabytes with every explorer open, and after each of two rounds of random moves."""
    sliders = [slider for name in cv.widgets.__all__ for slider in parts(opened(name), SLIDERS)]
    rng, sizes = np.random.default_rng(0), []
    for moves in (0, MOVES, MOVES):
        for number in range(moves):
            slider = sliders[number % len(sliders)]
            slider.value = along(slider, rng.random())
        sizes.append(f"{psutil.Process().memory_info().rss / 1e6:.0f}")
    return sizes


def main():
    os.environ["OPENBLAS_NUM_THREADS"] = "1"  # idle threads spin, which would count as CPU time
    cases = [(name, False) for name in cv.widgets.__all__] + [(name, True) for name in ON_AUTO]
    with ProcessPoolExecutor(1, get_context("spawn"), max_tasks_per_child=1) as pool:
        rows = [pool.submit(measure, *case).result() for case in cases]
        sizes = pool.submit(memory).result()
    header = ["Explorer", "Recipe, ms", "Median move, ms", "Faster by", "On its slowest slider"]
    print_table([*header, "Slowest move, ms", "Slowest click, ms", "First picture, ms"], rows)
    moved = [f"After {count:,} moves, MB" for count in (MOVES, 2 * MOVES)]
    print_table([f"All {len(cv.widgets.__all__)} open, MB", *moved], [sizes])


if __name__ == "__main__":
    main()
