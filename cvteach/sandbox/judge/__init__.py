"""The judge: a trusted process beside each kernel, with the exercises and their references."""
