"""Rewrites a syntax tree so that whatever touches a tensor has torch's meaning.

With `r` for the runtime, and `plain(a)` for a test that `a` is of a type known to be no tensor:

    import torch.nn as nn    import compat.torch.nn as nn
    a + b                    a + b if plain(a) and plain(b) else r.add(a, b)
    x.split(2), x[i]         (x if plain(x) else r.view(x)).split(2), and likewise [i]
    if x:                    if (x if plain(x) else r.truth(x)):
    x += y                   x = r.iadd(x, y)

Each part is evaluated once and in Python's order, but for bare names, and every node keeps its
place in the source, so tracebacks, coverage and debuggers show the original lines.
"""
