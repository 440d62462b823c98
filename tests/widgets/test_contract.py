"""What holds for every explorer in `cvteach.widgets.__all__`."""

import base64
import warnings

import ipywidgets
import matplotlib
import matplotlib.pyplot as plt
import numpy as np
import pytest

from cvteach import widgets
from cvteach.widgets.shell import explorer as shell
from tests.widgets.driving import (
    SLIDERS,
    along,
    button,
    far_end,
    html,
    learner_arguments,
    looks,
    opened,
    parameters,
    parts,
    pixels,
)

pytestmark = pytest.mark.filterwarnings("error::RuntimeWarning", "error::UserWarning")
every_explorer = pytest.mark.parametrize("name", widgets.__all__)
every_function = pytest.mark.parametrize(
    ("name", "argument"),
    [(name, key) for name in widgets.__all__ for key in learner_arguments(name)],
)


def stub(*args):
    raise NotImplementedError


def crash(*args):
    print("about to divide")
    warnings.warn("careful", stacklevel=1)
    return 1 // 0


def assert_follows_a_slider(explorer):
    before, slider = explorer.picture.value, parts(explorer, SLIDERS)[0]
    slider.value = far_end(slider)
    assert explorer.picture.value != before


@every_explorer
def test_opens_on_a_question_a_sharp_picture_and_a_sentence(name):
    explorer = opened(name)
    height, width, _ = pixels(explorer).shape
    assert explorer.question.endswith("?")
    assert (width, explorer.layout.max_width) == (1520, "760px")
    assert height <= 2 * 460
    assert (pixels(explorer)[..., 3] == 255).all(), "opaque, so that it reads in a dark theme"
    assert any(character.isdigit() for character in explorer.sentence)
    assert explorer.result is not None
    assert {part._model_module for part in parts(explorer)} == {"@jupyter-widgets/controls"}


@every_explorer
def test_every_slider_changes_the_picture_and_takes_any_value(name):
    explorer = opened(name)
    opening = looks(explorer)
    assert parts(explorer, SLIDERS)
    for slider in parts(explorer, SLIDERS):
        assert slider.description
        slider.value = far_end(slider)
        assert looks(explorer)[0] != opening[0], slider.description
        for share in (0, 0.3719, 1):
            slider.value = along(slider, share)
            assert "nan" not in explorer.sentence.split()
        button(explorer, "Reset").click()
        assert looks(explorer) == opening


@every_explorer
@pytest.mark.parametrize("share", [0, 1])
def test_every_other_control_works_with_all_sliders_at_one_end(name, share):
    explorer = opened(name)
    opening = looks(explorer)
    for slider in parts(explorer, SLIDERS):
        slider.value = along(slider, share)
    for control in explorer.controls.values():
        if isinstance(control, ipywidgets.Button):
            control.click()
        elif isinstance(control, ipywidgets.Checkbox):
            control.value = not control.value
        for index in range(len(getattr(control, "options", ()))):
            control.index = index
        assert "nan" not in explorer.sentence.split()
    explorer.reset()
    assert looks(explorer) == opening


@every_explorer
def test_a_button_for_chance_changes_the_picture(name):
    explorer = opened(name)
    for new in parts(explorer, ipywidgets.Button):
        before = explorer.picture.value
        new.click()
        assert explorer.picture.value != before or not new.description.startswith("New")


@every_explorer
def test_two_copies_are_independent_and_the_route_to_a_setting_does_not_matter(name):
    first, second = opened(name), opened(name)
    opening = looks(second)
    for slider in parts(first, SLIDERS):
        slider.value = along(slider, 0.1)
        slider.value = along(slider, 0.6)
    assert looks(second) == opening != looks(first)
    for key, value in first.settings.items():
        second.controls[key].value = value
    assert looks(second) == looks(first)


@every_explorer
def test_pyplot_and_global_randomness_are_left_alone(name):
    plain = looks(opened(name))
    with plt.style.context("dark_background"):
        figure, axes = plt.subplots()
        style, state = dict(matplotlib.rcParams), np.random.get_state()  # noqa: NPY002
        figures = plt.get_fignums()
        explorer = opened(name)
        assert looks(explorer) == plain
        assert_follows_a_slider(explorer)
        assert (plt.get_fignums(), plt.gca(), axes.has_data()) == (figures, axes, False)
        assert dict(matplotlib.rcParams) == style
        np.testing.assert_equal(np.random.get_state(), state)  # noqa: NPY002
        plt.close(figure)


@every_explorer
def test_display_gives_the_widget_and_its_present_picture(name):
    explorer = opened(name)
    assert_follows_a_slider(explorer)
    bundle = explorer._repr_mimebundle_()
    assert bundle["application/vnd.jupyter.widget-view+json"]["model_id"] == explorer.model_id
    assert base64.b64decode(bundle["image/png"]) == explorer.picture.value
    assert explorer.sentence in bundle["text/plain"]
    for shown in (bundle["image/png"], *(part.value for part in parts(explorer, ipywidgets.HTML))):
        assert shown in bundle["text/html"]


@every_explorer
def test_under_autograde_nothing_is_drawn_but_the_result_is_there(name, monkeypatch):
    sentence, calls = opened(name).sentence, []
    monkeypatch.setenv("NBGRADER_EXECUTION", "autograde")
    spied = opened(name, **{key: lambda *args: calls.append(1) for key in learner_arguments(name)})
    bundle = spied._repr_mimebundle_()
    assert (calls, bundle, spied.picture.value) == ([], {"text/plain": spied.question}, b"")
    assert opened(name).sentence == sentence


@every_explorer
def test_an_error_of_ours_is_raised_and_the_next_move_recovers(name, monkeypatch):
    explorer = opened(name)
    slider = parts(explorer, SLIDERS)[0]
    with monkeypatch.context() as patch:
        patch.setattr(shell, "render", lambda rows: 1 / 0)
        with pytest.raises(ZeroDivisionError):
            slider.value = far_end(slider)
        with pytest.raises(ZeroDivisionError):
            button(explorer, "Reset").click()
        assert "could not be drawn" in html(explorer)
    assert_follows_a_slider(explorer)
    assert "could not be drawn" not in html(explorer)


@every_function
def test_a_stub_is_named_and_the_reference_is_shown(name, argument):
    explorer = opened(name, **{argument: stub})
    assert f"Your {argument} is not written yet" in html(explorer)
    assert_follows_a_slider(explorer)


@every_function
def test_a_crash_shows_the_learners_line_in_place(name, argument, capfd):
    explorer = opened(name, **{argument: crash})
    for words in (f"Your {argument} ", "ZeroDivisionError", "return 1 // 0"):
        assert words in html(explorer)
    assert "cvteach/" not in explorer.sentence
    assert_follows_a_slider(explorer)
    assert capfd.readouterr() == ("", "")


@every_explorer
@pytest.mark.parametrize(
    "garbage",
    [None, "ok", [], -1e300, (np.inf, np.nan), ([-1], [10**9]), [([0], [0])]],
    ids=repr,
)
def test_any_result_leaves_the_controls_working(name, garbage):
    arguments = learner_arguments(name)
    explorer = opened(name, **dict.fromkeys(arguments, lambda *args: garbage))
    slider = parts(explorer, SLIDERS)[0]
    slider.value = far_end(slider)
    assert all(f"Your {argument} " in explorer.sentence for argument in arguments)


@every_function
def test_a_value_in_place_of_a_function_is_refused(name, argument):
    with pytest.raises(TypeError, match=f"{argument}=3 is not a function"):
        opened(name, **{argument: 3})


@pytest.mark.parametrize("name", [name for name in widgets.__all__ if "X" in parameters(name)])
def test_data_that_do_not_match_are_refused(name):
    X = np.arange(60.0).reshape(30, 2)
    with pytest.raises(TypeError, match="y is missing"):
        opened(name, X)
    with pytest.raises(ValueError, match="30 rows but y has 20"):
        opened(name, X, [0, 1] * 10)


@pytest.mark.slow
@every_explorer
def test_an_endless_function_is_stopped_and_not_waited_for_again(name):
    calls = []

    def endless(*args):
        calls.append(1)
        while True:
            pass

    explorer = opened(name, **{learner_arguments(name)[0]: endless})
    assert "so it was stopped" in explorer.sentence
    assert_follows_a_slider(explorer)
    assert len(calls) == 1
