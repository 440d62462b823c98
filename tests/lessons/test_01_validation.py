import numpy as np

import cvteach as cv
from tests.lessons.running import run


def names():
    return run("01-validation").names


def test_training_error_flatters():
    flattery = names()["flattery"]
    training, true = np.array(list(flattery.values())).T
    assert (np.diff(training.round(3)) < 0).all()  # as printed
    assert 0 < true.argmin() < len(true) - 1
    assert flattery[14][1] > 2 * flattery[1][1]


def test_the_highest_degree_loses_to_a_line_on_other_samples_too():
    world = names()["world"]
    samples = [world.sample(20, seed=seed) for seed in range(1, 31)]
    line, highest = (
        np.array([world.true_error(cv.Polynomial(degree).fit(s.X, s.y)) for s in samples])
        for degree in (1, 14)
    )
    assert np.mean(highest > 2 * line) > 0.85


def test_the_complexity_explorer_shows_a_trade_off_that_more_rows_soften():
    explorer = cv.widgets.complexity()
    few = explorer.result.errors
    explorer.controls["rows"].value = explorer.controls["rows"].max
    assert min(few[0], few[-1]) > 2 * few.min()
    assert explorer.result.errors[-1] < few[-1] / 2


def test_the_lottery_opens_on_twelve_splits_of_sixty_rows_that_disagree():
    explorer = cv.widgets.split_lottery()
    assert (explorer.settings["draws"], explorer.settings["rows"]) == (12, 60)
    assert len(set(explorer.result.chosen)) > 2


def test_large_differences_survive_the_split_and_small_ones_do_not():
    line, curve, chosen = np.array(names()["lottery"]).T
    assert (curve < line).all()
    assert len(set(chosen)) > 2


def test_the_winner_s_validation_error_is_too_low():
    assert names()["claimed"] < 0.85 * names()["true"]
