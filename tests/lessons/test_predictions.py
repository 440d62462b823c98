"""Each Predict prompt is a question, and its right option is what the next cell shows."""

import re
from itertools import pairwise

import numpy as np
import pytest

import cvteach as cv
from cvteach.checks.engine.notebooks import lessons
from cvteach.questions.catalogue import by_lesson, find, lesson_of
from tests.lessons.running import cells, run


def asked(cell):
    return re.findall(r'^cv\.ask\("(\w+)"\)$', cell.source)


@pytest.mark.parametrize("lesson", lessons())
def test_a_lesson_asks_each_prediction_at_its_prompt_and_closes_with_checks(lesson):
    found, questions = cells(lesson), by_lesson()[lesson]
    prompted = [asked(b) for a, b in pairwise(found) if "**Predict.**" in a.source]
    assert sorted(prompted) == sorted([q.name] for q in questions if q.is_prediction)
    checks = {name for cell in found for name in asked(cell)} - {name for [name] in prompted}
    assert len(checks) >= 3
    assert checks <= {question.name for question in questions}
    assert not any(cell.grading.get("grade") for cell in found if asked(cell))


def falls(values):
    return (np.diff(values) <= 1e-12).all()


def dips(values):
    return 0 < np.argmin(values) < len(values) - 1


def moved(explorer, **settings):
    for name, value in settings.items():
        explorer.controls[name].value = value
    return explorer.result


def rising_degree(n):
    training, true = np.transpose(list(n["flattery"].values()))
    return falls(training) and dips(true)


def cloud_of_fits(n):
    line, wiggle = (moved(cv.widgets.bias_variance(), level=level) for level in (1, 8))
    return line.bias_squared > line.variance and wiggle.variance > wiggle.bias_squared


def more_rows(n):
    result = cv.widgets.learning_curves().result
    simple, flexible = result.simple, result.flexible
    rises = all(curve.train_errors[-1] > curve.train_errors[0] for curve in (simple, flexible))
    return rises and np.ptp(flexible.errors) > np.ptp(simple.errors)


def leave_one_out(n):
    explorer = cv.widgets.fold_stepper(k="n")
    before = explorer.result
    explorer.controls["shuffle"].click()
    jumps = before.fold_errors.std() > before.error
    return jumps and explorer.result.error == pytest.approx(before.error)


def harder_pull(n):
    ordinary, strongest = n["pulls"]
    change = abs(n["left_out"] - n["residuals"])
    return n["pulls"][strongest] > n["pulls"][ordinary] and change[strongest] > change[ordinary]


def mean_of_sums(n):
    ten, five = map(float, re.findall(r"mean of sums (\d+)", run("04-kfold").printed))
    return five == pytest.approx(2 * ten, rel=0.05)


def two_folds(n):
    explorer = cv.widgets.estimate_quality()
    moved(explorer, k=2)
    return "too high" in explorer.sentence


def grid_or_chance(n):
    searches = cv.widgets.search_race().result.searches
    return searches["random"].best_error < searches["grid"].best_error


def clear_pattern(n):
    errors = np.log([error for _, error in n["finished"]])

    def strength(name):
        return abs(np.corrcoef(np.log([p[name] for p, _ in n["finished"]]), errors)[0, 1])

    return max(n["samplers"], key=strength) == "rate"


def deeper_tree(n):
    result = cv.widgets.tree(data="moons").result
    return falls(result.train_errors) and dips(result.errors)


def selected_noise(n):
    leak = cv.widgets.leakage().result
    return leak.truth == 0.5 and leak.wrong < 0.1


def more_candidates(n):
    curse = cv.widgets.winners_curse().result
    return curse.best_error < curse.errors[:3].min() and curse.true_error == 0.5


def patients(n):
    shuffled, whole, truth = n["patient_errors"].values()
    return abs(whole - truth) < truth - shuffled


def forecast(n):
    shuffled, _, next_year = np.divide(*n["weather_errors"].values())
    return shuffled < 1 < next_year


def leaves(tree):
    return [node for node in tree.nodes if node.is_leaf]


# Words that pick out one option, and what the lesson's variables must show for them to be true.
CLAIMS = {
    "rising_degree": ("true error falls and then climbs", rising_degree),
    "validation_error": ("down and then up", lambda n: dips(cv.widgets.complexity().result.errors)),
    "split_lottery": ("several", lambda n: len(set(cv.widgets.split_lottery().result.chosen)) > 2),
    "car_splits": (
        "but not on which",
        lambda n: all(b < a for a, b, _ in n["lottery"]) and len({c for *_, c in n["lottery"]}) > 1,
    ),
    "winners_error": ("below", lambda n: n["claimed"] < n["true"]),
    "cloud_of_fits": ("lines agree but miss", cloud_of_fits),
    "largest_part": (
        "bias², noise, variance",
        lambda n: [np.argmax(p[:3]) for p in n["parts"].values()] == [0, 2, 1],
    ),
    "rising_penalty": (
        "high variance, ok, high bias",
        lambda n: n["regimes"] == ["high variance", "ok", "high bias"],
    ),
    "more_rows": ("rises, and degree 5", more_rows),
    "few_and_many_cars": (
        "1 with 40 cars, and degree 2",
        lambda n: n["simple"][1][0] < n["flexible"][1][0] and n["turning_point"],
    ),
    "leave_one_out": ("jumps, and no shuffle", leave_one_out),
    "half_or_all_but_one": ("15 gives too much", lambda n: n["halves"].bias > abs(n["loo"].bias)),
    "harder_pull": ("powerful, and", harder_pull),
    "largest_drop": (
        "2, and be lowest at degree 7",
        lambda n: min(n["errors"], key=n["errors"].get) == 7,
    ),
    "five_folds": (
        "once; the errors differ",
        lambda n: np.ptp(np.log(cv.widgets.fold_stepper().result.fold_errors)) > 0.3,
    ),
    "mean_of_sums": ("doubles", mean_of_sums),
    "two_folds": ("too much", two_folds),
    "lowest_and_chosen": ("chooses 2", lambda n: n["errors"].argmin() > 1 and n["chosen"] == 2),
    "shuffles_won": ("nearly all", lambda n: n["wins"] > 0.9),
    "larger_penalty": (
        "high bias",
        lambda n: re.search(r"rate 0.01: .*high bias", run("05-search").printed),
    ),
    "grid_or_chance": ("random", grid_or_chance),
    "own_shuffles": ("far from always", lambda n: 0.5 < n["own_folds"] < 0.85),
    "one_rate_for_all": ("diverges", lambda n: (3, n["best_rates"][1]) in n["diverged"]),
    "coordinate_search": ("No", lambda n: n["stuck"][1] > np.min(n["made_up"])),
    "uniform_share": (" 1%", lambda n: round(np.mean(n["uniform"] < 0.1), 2) == 0.01),
    "clear_pattern": ("rate", clear_pattern),
    "sixty_tries": (
        "100% if one matters, and 0.4%",
        lambda n: [round(n["chances"][m], 3) for m in (1, 6)] == [1, 0.004],
    ),
    "full_tree": ("wrong", lambda n: any(leaf.mistakes for leaf in leaves(n["full"]))),
    "deeper_tree": ("Only the cross", deeper_tree),
    "income_question": ("as it is", lambda n: n["gains"]["poor credit", "income"] == 0),
    "three_branches": (
        "labels, the size rule, the error",
        lambda n: (
            [str(leaf.reason) for leaf in leaves(n["early"])]
            == ["labels agree", "min_node_size", "min_error_reduction"]
        ),
    ),
    "leaf_depths": (
        "error rule",
        lambda n: (
            len(set(n["leaf_depths"]["min_error_reduction"]))
            > len(set(n["leaf_depths"]["max_depth"]))
        ),
    ),
    "depth_twenty": ("as well", lambda n: abs(n["curve"].errors[-1] - n["curve"].errors[0]) < 0.02),
    "xor": ("stops at the root", lambda n: n["stopped"].leaves == 1),
    "random_xor": ("half", lambda n: 0.35 < n["trapped"]["low or high"] < 0.65),
    "selected_noise": ("50%, and nearly 0%", selected_noise),
    "more_candidates": ("falls, and its true error stays", more_candidates),
    "rare_class": ("uneven", lambda n: len(set(n["shuffled"])) > 1),
    "patients": ("whole patients;", patients),
    "forecast": ("but the wave", forecast),
    "test_set": (
        "regression wins; its test error is within",
        lambda n: "Logistic" in repr(n["promise"]["model"]) and abs(n["gap"]) < 0.03,
    ),
}


@pytest.mark.slow
@pytest.mark.parametrize("name", CLAIMS)
def test_the_right_prediction_is_what_the_lesson_then_shows(name):
    question, (words, holds) = find(f"predict_{name}"), CLAIMS[name]
    version = question.version(0)
    assert [key for key, option in version.options.items() if words in option.text] == [version.key]
    assert holds(run(lesson_of(question)).names)
