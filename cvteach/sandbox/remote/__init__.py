"""How the judge and a kernel call each other's functions, though each has its own process."""
