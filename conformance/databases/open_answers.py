"""Where torch leaves the answer open, reduces a call to the part that every right answer shares."""

from conformance.databases.cases import leaves_of

UNINITIALISED = ("empty", "new_empty")


def settled_arguments(name, args, kwargs):
    if name in ("sort", "argsort") and len(args) <= 3:  # or the order of ties is open
        named = dict(zip(("dim", "descending"), args[1:], strict=False))
        return args[:1], named | kwargs | {"stable": True}
    return args, kwargs


def _shapes(side, output):
    return [tuple(side.members(x).shape) for x in leaves_of(output)]


def _eigenvectors(side, output):
    return output[0], side.torch.abs(output[1])


def _singular_vectors(side, output, transposed=False):
    u, s, v = output
    v, count = side.members(v).mT if transposed else v, s.shape[-1]
    vectors = [side.torch.narrow(x, -1, 0, min(count, x.shape[-1])) for x in (u, v)]
    return _shapes(side, output), s, [side.torch.abs(x) for x in vectors]


def _low_rank(side, output):
    u, s, v = output
    scaled = side.torch.mul(u, side.torch.unsqueeze(s, -2))
    return _shapes(side, output), side.torch.matmul(scaled, side.members(v).mH)


_SHARED_PART = {
    "linalg.eig": _eigenvectors,
    "linalg.eigh": _eigenvectors,
    "linalg.svd": lambda side, output: _singular_vectors(side, output, True),
    "svd": _singular_vectors,
    "svd_lowrank": _low_rank,
    "pca_lowrank": _low_rank,
}


def settled_output(name, side, output):
    if name.startswith(UNINITIALISED):
        return side.torch.zeros_like(output)
    if name.startswith("resize_"):  # what it grows by is uninitialised
        side.leaves.clear()
        return _shapes(side, output[0]), output[1]
    return _SHARED_PART[name](side, output) if name in _SHARED_PART else output
