"""`python -m compat check`: what in a package would not run adopted, told from its source alone."""
