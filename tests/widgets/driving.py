"""Work an explorer from Python as a hand would."""

import inspect
import io

import ipywidgets
import numpy as np
from PIL import Image

from cvteach import widgets
from cvteach.widgets.shell import Function

SLIDERS = (ipywidgets.IntSlider, ipywidgets.FloatSlider, ipywidgets.FloatLogSlider)


def opened(name, *args, **kwargs):
    return getattr(widgets, name)(*args, **kwargs)


def parts(widget, kind=ipywidgets.Widget):
    """The widget and everything inside it that is of this kind."""
    inside = [part for child in getattr(widget, "children", ()) for part in parts(child, kind)]
    return [widget, *inside] if isinstance(widget, kind) else inside


def button(explorer, label):
    [found] = [b for b in parts(explorer, ipywidgets.Button) if b.description == label]
    return found


def along(slider, share):
    """The value that lies this share of the way along a slider."""
    position = slider.min + share * (slider.max - slider.min)
    return slider.base**position if isinstance(slider, ipywidgets.FloatLogSlider) else position


def far_end(slider):
    return along(slider, 0 if slider.value > along(slider, 0.5) else 1)


def moved(explorer, **settings):
    for name, value in settings.items():
        explorer.controls[name].value = value
    return explorer


def pixels(explorer):
    return np.asarray(Image.open(io.BytesIO(explorer.picture.value)))


def panels(explorer):
    """The panels of the present picture, in reading order, whether or not they were drawn."""
    return [panel for row in explorer._current().rows for panel in row]


def looks(explorer):
    return explorer.picture.value, explorer.sentence


def html(explorer):
    return "".join(part.value for part in parts(explorer, ipywidgets.HTML))


def parameters(name):
    return inspect.signature(getattr(widgets, name), eval_str=True).parameters


def learner_arguments(name):
    return [key for key, p in parameters(name).items() if p.annotation == Function | None]
