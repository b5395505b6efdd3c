"""Parses a pickle into inert records. Nothing that it names is imported, called or even hashed."""

from __future__ import annotations

import pickletools
from typing import IO, Any

from compat._errors import CheckpointError

MAX_INSTRUCTIONS = 10_000_000
_LITERALS = {
    *("BININT", "BININT1", "BININT2", "LONG1", "LONG4", "BINFLOAT", "BINSTRING", "SHORT_BINSTRING"),
    *("BINUNICODE", "SHORT_BINUNICODE", "BINUNICODE8"),
    *("BINBYTES", "SHORT_BINBYTES", "BINBYTES8", "BYTEARRAY8"),
}
_CONSTANTS = {"NONE": None, "NEWTRUE": True, "NEWFALSE": False, "EMPTY_TUPLE": ()}
_IGNORED = {"PROTO", "FRAME", "READONLY_BUFFER", "STOP"}
_EMPTY = {"EMPTY_LIST": "list", "EMPTY_DICT": "dict", "EMPTY_SET": "set"}
_RENAMED = {"__builtin__": "builtins", "numpy.core": "numpy._core", "pathlib._local": "pathlib"}


class Name(str):
    """The dotted name of a class or function."""


class Call:
    """An object that unpickling would make by calling `name`, and then fill."""

    __slots__ = ("args", "function", "is_new", "items", "name", "state")

    def __init__(self, name: str, args: tuple[Any, ...] = (), is_new: bool = False) -> None:
        self.name, self.args = name, args
        self.is_new = is_new
        """Whether only the class's `__new__` would be called."""
        self.function: Any = None
        """What would be called: a `Name`, or the `Call` that would compute it."""
        self.items: list[Any] = []
        """What was appended. For a mapping, keys and values take turns."""
        self.state: Any = None


class _Bounded:
    """A file that never allocates more than it holds, whatever length is asked of it."""

    def __init__(self, file: IO[bytes], size: int) -> None:
        self._file, self._size = file, size

    def read(self, count: int) -> bytes:
        return self._file.read(min(count, self._size))

    def readline(self) -> bytes:
        return self._file.readline(1000)


def dotted_name(module: str, name: str) -> Name:
    for old, new in _RENAMED.items():
        module = module.replace(old, new)
    return Name(module + "." + name)


def parse(file: IO[bytes], size: int) -> tuple[Any, list[Any]]:
    """Return the next pickle's root, and its persistent ids: what it leaves to its file."""
    stack: list[Any] = []
    outer: list[list[Any]] = []
    memo: dict[int, Any] = {}
    persistent: list[Any] = []
    source: Any = _Bounded(file, size)
    argument: Any
    for count, (instruction, argument, _) in enumerate(pickletools.genops(source)):
        code = instruction.name
        if count > MAX_INSTRUCTIONS:
            raise CheckpointError(f"its pickle is longer than {MAX_INSTRUCTIONS:,} instructions")
        if code in _LITERALS:
            stack.append(argument)
        elif code in _CONSTANTS:
            stack.append(_CONSTANTS[code])
        elif code in ("BINPUT", "LONG_BINPUT", "MEMOIZE"):
            memo[len(memo) if argument is None else argument] = stack[-1]
        elif code in ("BINGET", "LONG_BINGET"):
            stack.append(memo[argument])
        elif code == "MARK":
            outer.append(stack)
            stack = []
        elif code in ("TUPLE", "FROZENSET", "APPENDS", "SETITEMS", "ADDITEMS", "POP_MARK"):
            marked, stack = stack, outer.pop()
            _use_marked(code, marked, stack)
        elif code == "BINPERSID":
            persistent.append(stack.pop())
            stack.append(Call("persistent", (persistent[-1],)))
        elif code == "GLOBAL":
            stack.append(dotted_name(*argument.split(" ", 1)))
        elif code not in _IGNORED:
            _use_top(code, stack)
    return stack.pop(), persistent


def _use_marked(code: str, marked: list[Any], stack: list[Any]) -> None:
    if code == "TUPLE":
        stack.append(tuple(marked))
    elif code == "FROZENSET":
        stack.append(Call("builtins.frozenset", (tuple(marked),)))
    elif code != "POP_MARK":
        stack[-1].items += marked


def _use_top(code: str, stack: list[Any]) -> None:
    def take(count: int) -> list[Any]:
        return [stack.pop() for _ in range(count)][::-1]

    if code in _EMPTY:
        stack.append(Call(f"builtins.{_EMPTY[code]}"))
    elif code in ("TUPLE1", "TUPLE2", "TUPLE3"):
        stack.append(tuple(take(int(code[-1]))))
    elif code in ("APPEND", "SETITEM"):
        added = take(1 if code == "APPEND" else 2)
        stack[-1].items += added
    elif code == "STACK_GLOBAL":
        stack.append(dotted_name(*take(2)))
    elif code in ("REDUCE", "NEWOBJ", "NEWOBJ_EX"):
        name, args = take(3 if code == "NEWOBJ_EX" else 2)[:2]
        function = name if isinstance(args, tuple) and code != "NEWOBJ_EX" else None
        if not isinstance(function, Name):
            name = f"call of {name if isinstance(name, Name) else 'a computed function'}"
        stack.append(Call(name, args, code == "NEWOBJ"))
        stack[-1].function = function
    elif code == "BUILD":
        (state,) = take(1)
        stack[-1].state = state
    elif code == "POP":
        stack.pop()
    else:
        raise ValueError(f"it has the pickle instruction {code}, which no checkpoint uses")
