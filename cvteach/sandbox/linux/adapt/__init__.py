"""A folder of its own, because it goes on the search path of every Python that a cell starts."""
