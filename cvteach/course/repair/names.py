"""Which names a cell defines and uses."""

from cvteach.sandbox.names import names_in

__all__ = ["names_in"]
