"""An MkDocs hook: turns `<!-- api: module -->` into an entry for each of its public names."""

import re
from importlib import import_module


def entries(match):
    module = import_module(match[1])
    names = [name for name in module.__all__ if callable(getattr(module, name)) and name[0] != "_"]
    source = "compat._api" if match[1] == "compat" else match[1]  # the top level loads lazily
    return "\n".join(
        f"::: {source}.{name}\n    options: {{heading: {match[1]}.{name}, toc_label: {name}}}\n"
        for name in sorted(names, key=str.lower)
    )


def on_page_markdown(markdown, **_):
    return re.sub(r"<!-- api: (\S+) -->", entries, markdown)
