"""`cv.ask`, `cv.review` and what `cv.progress` shows of them."""

import time
from collections import Counter
from contextlib import suppress

import numpy as np
import pytest

import cvteach as cv
from cvteach.checks import NotYet
from cvteach.checks.engine.history import PastAnswer, history, remember
from cvteach.questions.asking import choose


@pytest.fixture(autouse=True)
def work_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def a_wrong_letter(card):
    return next(letter for letter in card.version.options if letter != card.version.key)


def on_screen(widget):
    inside = "".join(map(on_screen, getattr(widget, "children", ())))
    return getattr(widget, "value", "") + inside


def press(card, letter):
    card.widget.children["ABCDE".index(letter) + 1].children[0].click()


def pick_the_minimum():
    with suppress(NotYet):
        cv.check("one_standard_error_choice", lambda errors, spreads: int(np.argmin(errors)))


def reviewed(*lessons, size=1, times=20):
    decks = [choose(lessons, size, seed) for seed in range(times)]
    return Counter(version.question.name for deck in decks for version in deck)


def test_the_answer_appears_only_after_a_choice_and_the_first_choice_stands():
    card = cv.ask("fold_sizes")
    version, wrong = card.version, a_wrong_letter(card)
    assert version.problem.right.why not in on_screen(card.widget) + repr(card)
    assert history() == []
    press(card, wrong)
    press(card, version.key)
    assert version.options[wrong].why in on_screen(card.widget)
    assert f"The answer is {version.key}" in on_screen(card.widget)
    assert [(o.right, o.mistake) for o in history()] == [(False, version.options[wrong].mistake)]


def test_asking_again_brings_new_numbers_once_answered():
    first = cv.ask("kfold_cost")
    assert repr(cv.ask("kfold_cost")) == repr(first)
    assert "is right" in first.answer(first.version.key.lower())
    assert repr(cv.ask("kfold_cost")) != repr(first)


def test_without_a_kernel_a_question_shows_whole_with_its_answer_folded():
    card = cv.ask("read_validation_curve")
    shown, folded = card._repr_mimebundle_()["text/html"].split("<details>")
    assert 'src="data:image/png' in shown
    assert all(option.text in shown for option in card.version.options.values())
    assert card.version.problem.right.why in folded
    assert card.version.problem.right.why not in shown


def test_bad_arguments_are_named():
    with pytest.raises(ValueError, match="Did you mean 'fold_sizes'"):
        cv.ask("foldsizes")
    with pytest.raises(ValueError, match="Did you mean '04-kfold'"):
        cv.review("kfold")
    with pytest.raises(ValueError, match="size=0"):
        cv.review(size=0)
    with pytest.raises(ValueError, match="choose from A, B, C, D"):
        cv.ask("fold_sizes").answer("E")


def test_a_review_is_fresh_and_repeats_no_question():
    assert len(cv.review()) == 5
    assert repr(cv.review("04-kfold")) != repr(cv.review("04-kfold"))
    assert set(reviewed("04-kfold", size=99, times=1).values()) == {1}


def test_a_review_stays_within_the_lessons_reached_also_by_passes_stored_alone(tmp_path):
    (tmp_path / ".cvteach/passed").mkdir(parents=True)
    (tmp_path / ".cvteach/passed/diagnose.json").write_text('{"format": 1}')
    names = reviewed(size=99, times=1)
    assert {"mse_by_hand", "choose_the_remedy"} <= set(names)
    assert "loocv_by_hand" not in names


def test_a_mistake_in_a_check_is_reviewed_until_its_question_is_answered_rightly():
    assert reviewed("04-kfold")["one_standard_error_rule"] < 9
    pick_the_minimum()
    assert reviewed("04-kfold")["one_standard_error_rule"] > 13
    assert f"one_standard_error_choice ({history()[0].title})" in cv.progress()._repr_html_()
    card = cv.ask("one_standard_error_rule")
    card.answer(card.version.key)
    assert reviewed("04-kfold")["one_standard_error_rule"] < 3
    assert "Questions: 1 of 1 right" in repr(cv.progress())
    assert "For cv.review()" not in repr(cv.progress())


def test_a_missed_question_comes_back_and_a_missed_prediction_is_no_slip():
    for name in ("predict_two_folds", "kfold_cost"):
        card = cv.ask(name)
        card.answer(a_wrong_letter(card))
    assert reviewed("04-kfold")["kfold_cost"] > 10
    assert "For cv.review(): kfold_cost\n" in repr(cv.progress())
    assert "Questions: 0 of 1 right" in repr(cv.progress())


def test_what_was_met_long_ago_comes_before_what_was_met_today():
    for name in reviewed("04-kfold", size=99, times=1):
        when = time.time() - 30 * 86400 * (name == "fold_sizes")
        remember(PastAnswer(kind="question", name=name, lesson="04-kfold", right=True, when=when))
    assert reviewed("04-kfold")["fold_sizes"] > 13


def test_a_damaged_line_loses_no_other(tmp_path):
    pick_the_minimum()
    with (tmp_path / ".cvteach/history.jsonl").open("ab") as file:
        file.write(b'\xff\n[]\n{"format": 2}\n{"format": 1, "outc\n')
    pick_the_minimum()
    assert [outcome.mistake for outcome in history()] == ["picked-the-minimum"] * 2


def test_a_folder_that_cannot_hold_the_history_still_gives_the_answer(tmp_path):
    (tmp_path / ".cvteach").write_text("in the way")
    card = cv.review()[0]
    assert "is right" in card.answer(card.version.key)
