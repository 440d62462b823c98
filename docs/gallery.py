"""Save each explorer's picture for explorers.md: `python docs/gallery.py`."""

import io
from pathlib import Path

from PIL import Image

from cvteach import widgets

FOLDER = Path(__file__).parent / "gallery"
COLOURS = 256  # enough for these pictures, at a fraction of the size
SETTINGS: dict[str, dict[str, object]] = {  # for those that open before anything has happened
    "fold_stepper": {"fold": 3},
    "search_race": {
        "tried": ((0.01, 100.0), (0.03, 10.0), (0.3, 10.0), (0.05, 1.0)),
        "reveal": True,
    },
}


def main() -> None:
    FOLDER.mkdir(exist_ok=True)
    for name in widgets.__all__:
        explorer = getattr(widgets, name)()
        for control, value in SETTINGS.get(name, {}).items():
            explorer.controls[control].value = value
        picture = Image.open(io.BytesIO(explorer.picture.value)).convert("RGB")
        small = picture.quantize(COLOURS, Image.Quantize.MAXCOVERAGE, dither=Image.Dither.NONE)
        small.save(FOLDER / f"{name}.png", optimize=True)


if __name__ == "__main__":
    main()
