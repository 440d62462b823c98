"""A sampler that draws in the process that holds the generator, which may not be the judge's."""

from dataclasses import dataclass
from typing import Any, NoReturn, Protocol


class Witness(Protocol):
    """The part of a sampler that stays with the judge."""

    def note_unanswered(self, value: float) -> None:
        """Hear of a draw. A call by this name travels with the next message, and gets no reply."""

    def refuse(self) -> NoReturn:
        """Raise the error for a call that is not `sampler(rng)`."""


@dataclass(frozen=True, eq=False)
class UniformSampler:
    """Draws real numbers, so that no two draws agree."""

    low: float
    high: float
    witness: Witness

    def __call__(self, rng: Any = None, *extra: Any, **named: Any) -> float:
        if extra or named or not hasattr(rng, "uniform"):
            self.witness.refuse()
        value = float(rng.uniform(self.low, self.high))
        self.witness.note_unanswered(value)
        return value

    def __repr__(self) -> str:
        return "sampler"
