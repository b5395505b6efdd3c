"""What has been released keeps working: no public name or parameter may go, or change.

`python -m tests.test_public_api` adds what is new to public_api.json. It never removes.
"""

import inspect
import json
from importlib import import_module
from pathlib import Path
from pkgutil import resolve_name

import pytest

RECORD = Path(__file__).with_name("public_api.json")
MODULES = ["", ".autograd", ".cuda", ".xpu", ".fft", ".linalg", ".distributed", ".testing", ".data"]
MODULES += [".nn", ".nn.functional", ".nn.init", ".nn.utils"]
MODULES += [".optim", ".optim.differentiable", ".optim.lr_scheduler"]
_MARKS = {"POSITIONAL_ONLY": "/", "KEYWORD_ONLY": ":", "VAR_POSITIONAL": "*", "VAR_KEYWORD": "**"}


def shown(default):
    return f"<function {default.__name__}>" if inspect.isfunction(default) else repr(default)


def parameters(function):
    """Return each parameter as text: a mark for its kind, its name, and its default."""
    if isinstance(function, type):  # Python 3.10 would read an inherited `__new__`
        return parameters(function.__init__)[1:]
    try:
        found = inspect.signature(function).parameters.values()
    except (TypeError, ValueError):
        return []
    return [
        _MARKS.get(p.kind.name, "")
        + p.name
        + ("" if p.default is p.empty else f"={shown(p.default)}")
        for p in found
    ]


def members(cls):
    """Yield what `cls` adds to its public bases, which have entries of their own."""
    ours = [base for base in cls.__mro__ if base.__module__.startswith("compat")]
    public = [base for base in ours[1:] if base.__name__[0] != "_"]
    yield from ((f"<{base.__name__}>", None) for base in public)
    own = [base for base in ours if not any(base in other.__mro__ for other in public)]
    for name in sorted({name for base in own for name in vars(base)}):
        wrapped = getattr(getattr(cls, name, None), "__wrapped__", cls)
        if any(wrapped is getattr(base, name, None) for base in public):
            continue  # an optimizer's class wraps the step that it inherits, at its first use
        if not name.startswith("_") or name in ("__init__", "__new__"):
            yield name, getattr(cls, name)


def present():
    found = {}
    for suffix in MODULES:
        module = import_module(f"compat{suffix}")
        for name in getattr(module, "__all__", None) or [n for n in vars(module) if n[0] != "_"]:
            value, path = getattr(module, name), f"compat{suffix}.{name}"
            is_class = isinstance(value, type)
            found[path] = [] if is_class else parameters(value)
            if is_class:
                found.update({f"{path}.{key}": parameters(item) for key, item in members(value)})
    return found


def inherited(path):
    """Return the parameters of a recorded method that a class has through a base."""
    owner, _, name = path.rpartition(".")
    cls = resolve_name(owner)
    if name.startswith("<"):
        return [] if name[1:-1] in [base.__name__ for base in cls.__mro__] else None
    return parameters(getattr(cls, name)) if hasattr(cls, name) else None


def still_fits(old, new):
    """Whether every call that `old` took means the same to `new`: only optional ones are added."""

    def by_position(texts):
        return [text for text in texts if not text.startswith((":", "*"))]

    # A parameter that was required may gain a default.
    new = [bare if (bare := text.partition("=")[0]) in old else text for text in new]
    added = [text for text in new if text not in old]
    return (
        set(old) <= set(new)
        and by_position(new)[: len(by_position(old))] == by_position(old)
        and all("=" in text or text.startswith("*") for text in added)
    )


def test_the_public_api_is_kept():
    released, now = json.loads(RECORD.read_text()), present()
    now.update({name: inherited(name) for name in released if name not in now})
    assert [name for name in released if now[name] is None] == []
    assert {k: (old, now[k]) for k, old in released.items() if not still_fits(old, now[k])} == {}
    assert now == released, "record the additions with: python -m tests.test_public_api"


@pytest.mark.parametrize(
    ("changed", "fits"),
    [
        (lambda x, /, y=1, w=0, *, v=0, z=2: 0, True),
        (lambda x=0, /, y=1, *, z=2: 0, True),
        (lambda x, /, y=1: 0, False),
        (lambda x, /, y=2, *, z=2: 0, False),
        (lambda x, /, w=0, y=1, *, z=2: 0, False),
        (lambda x, /, *, y=1, z=2: 0, False),
        (lambda x, /, y=1, *, z=2, w: 0, False),
    ],
)
def test_what_counts_as_a_change_to_the_public_api(changed, fits):
    assert still_fits(parameters(lambda x, /, y=1, *, z=2: 0), parameters(changed)) == fits


if __name__ == "__main__":
    record = json.loads(RECORD.read_text())
    record.update({k: new for k, new in present().items() if still_fits(record.get(k, new), new)})
    lines = [f"{json.dumps(name)}: {json.dumps(record[name])}" for name in sorted(record)]
    RECORD.write_text("{\n" + ",\n".join(lines) + "\n}\n")
