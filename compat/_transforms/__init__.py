"""Functions that take a function and differentiate it."""
