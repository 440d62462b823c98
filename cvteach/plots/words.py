"""Numbers and names as pictures and their captions say them."""

from cvteach.core import misclassification, mse
from cvteach.core.display import short
from cvteach.core.losses import Loss


def figure(value: float) -> str:
    """Three significant figures, or every whole digit.

    >>> figure(0.09), figure(19.2482), figure(-1234.5), figure(3.2e9)
    ('0.0900', '19.2', '−1,234', '3.20e+09')
    """
    words = f"{value:,.0f}" if 99.95 <= abs(value) < 1e7 else f"{value:#.3g}"
    return words.replace("-", "−")


def counted(number: int, thing: str) -> str:
    """A number of things.

    >>> counted(1, "row"), counted(1200, "row")
    ('1 row', '1,200 rows')
    """
    return f"{number:,} {thing}" + "s" * (number != 1)


def clipped(value: object, width: int) -> str:
    """A value on one line of at most `width` characters."""
    text = " ".join(short(value).split())
    return text if len(text) <= width else text[: width - 1] + "…"


def loss_name(loss: Loss) -> str:
    """What to call a loss on an axis."""
    if loss is mse:
        return "mean squared error"
    if loss is misclassification:
        return "misclassification rate"
    name = getattr(loss, "__name__", "")
    return name.replace("_", " ") if name.isidentifier() else "error"
