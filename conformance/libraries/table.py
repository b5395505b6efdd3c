"""Writes the manual's page of libraries from their last results."""
# ruff: noqa: E501 (a row of a Markdown table is one line)

import json

from conformance.libraries import catalog

PAGE = catalog.ROOT / "docs" / "libraries.md"
OPENING = """\
# Libraries that run on Paddle

<!-- Written by `python -m conformance.libraries`. Edit conformance/libraries/table.py. -->

These libraries were written for torch. Each is installed from PyPI and left unmodified. Short
programs that use it run on real torch, and [adopted](adopting.md) on Paddle with `import torch`
made to fail. A program agrees if every output and gradient has torch's shape, dtype and values.
Weights and inputs come from `torch.manual_seed(0)` on both sides.

**{working} of {libraries} libraries agree in every program**, and {same} of {programs} programs do.
Measured on the CPU with {frameworks}. No program calls a compiled operator of its library, such as
torchvision's `nms`: those cannot run on Paddle.

- *Difference* is the largest one in any tensor, as a share of that tensor's largest magnitude. The
  limit is 1e-4 unless the row gives another. A gradient counts as no smaller than a hundredth of
  the model's largest, since one that is zero on paper is rounding noise.
- *Paddle's proxy* is Paddle's own stand-in for torch, `paddle.enable_compat()`. The column counts
  the programs that run to their end under it, whatever their values, since it draws other random
  numbers. A failure while the library is imported stops them all.

| Library | The programs cover | `compat.adopt(...)` | Agree | Difference | Paddle's proxy |
|---|---|---|---|---|---|
"""
CLOSING = """
## What libraries need besides mathematics

| A library | Adopted on Paddle |
|---|---|
| depends on another package that imports torch | Adopt that too, as the rows above do. `python -m compat check` names such packages |
| makes an object of a class that compat lacks, or uses such a decorator, as it is imported | The import goes on, and the result raises `UnsupportedError` when it is used |
| asks `is_available()` of a part that compat lacks | The answer is `False` |
| loads a C++ extension with `torch.ops.load_library` | It is not loaded. If the call is in a `try` that can do without, that gets `OSError`. Otherwise there is a warning, and the extension's operators raise |
| defines operators in Python with `torch.library` | They run, with the gradient of `register_autograd`. Schemas are not checked, and fake kernels are never called |
| opens a file with `safetensors.safe_open(..., "pt")` | It gets Paddle tensors |
| walks `grad_fn.next_functions`, or puts a hook on a `grad_fn` | `UnsupportedError`, since Paddle's graph has other nodes and edges |
| picks its backend by a tensor's type, as autoray and opt_einsum do | Adopt it too. Paddle imports opt_einsum for itself, so call `adopt` before your own import of it |
| builds a model on the `"meta"` device | Imitated: see below |

Paddle has no tensors without memory, so a meta tensor takes CPU memory, and a mark says that it is
on `"meta"`. Inside `with torch.device("meta")` every CPU tensor says so. Afterwards the parameters
and buffers that were made there keep the mark, as do the results of `.to("meta")` and of functions
given `device="meta"`. Draws there leave the seed as it was, and moving a marked tensor to another
device raises, as in torch. Outside a block, what is computed from a meta tensor is an ordinary CPU
tensor. A layer's own `device="meta"` raises.

## How far `check` can be trusted

| Measure of [`python -m compat check`](adopting.md) | Result |
|---|---|
| Missing names that a run hits, and that it reports | 373 of 373 |
| Its errors that are false | 1 of 92 |
| CPU time for timm's 142,581 lines, on one core | 8.5 s |

Programs rarely hit a name that compat lacks. So they run on real torch, which shows every name that
the library calls, and `check` is told that all of those are missing. An error is false if its line
ran in programs that agree. Errors in lines that no program reaches are not judged. The sample is
the ten libraries in this command, and a name counts once in each:

```sh
python -m conformance.libraries.checking torchpme torchoptics pypose xitorch torch_struct \\
    torchebm backpack kymatio hypll asteroid_filterbanks
```

## Running them

```sh
python -m conformance.libraries               # all of them; a weekly workflow does this
python -m conformance.libraries timm -k vit   # some programs of one, with tracebacks
```

The libraries go into `~/.cache/compat-libraries`, never into your environment. To add one, put a
file in `conformance/libraries/programs/`; `conformance/libraries/catalog.py` gives its form.
"""


def _arguments(library):
    options = [f"exclude={json.dumps(library.exclude)}"] * bool(library.exclude)
    options += ["higher_order=True"] * library.higher_order
    return ", ".join([*map(json.dumps, library.adopt), *options])


def _gaps(result):
    return [detail for verdict, detail in result["programs"].values() if verdict == "same"]


def _row(library, result):
    count, gaps = len(result["programs"]), _gaps(result)
    difference = f"{max(gaps):.0e}".replace("0e+00", "0") if gaps else ""
    if library.tolerance != catalog.Library.tolerance:
        difference += f" (limit {library.tolerance:.0e})"
    cells = [result["release"].replace("==", " "), library.summary.rstrip(".")]
    cells += [f"`{_arguments(library)}`", f"{len(gaps)} of {count}", difference]
    cells += [f"{result['proxy']} of {count}" if "proxy" in result else "not run"]
    return f"| {' | '.join(cells)} |\n"


def page():
    libraries = [catalog.read(name) for name in catalog.names()]
    ran = [(x, json.loads(x.result_file.read_text())) for x in libraries if x.result_file.exists()]
    results = [result for _, result in ran]
    text = OPENING.format(
        libraries=len(results),
        working=sum(len(_gaps(result)) == len(result["programs"]) for result in results),
        programs=sum(len(result["programs"]) for result in results),
        same=sum(len(_gaps(result)) for result in results),
        frameworks="; ".join(sorted({result["frameworks"] for result in results})),
    )
    text += "".join(_row(*pair) for pair in ran)
    failures = [
        f"| {library.name} | `{name}` | {verdict} | `` {detail[:200].replace('|', '/')} `` |\n"
        for library, result in ran
        for name, (verdict, detail) in result["programs"].items()
        if verdict != "same"
    ]
    if failures:
        text += "\n## Programs that do not agree\n\n| Library | Program | Outcome | Detail |\n"
        text += "|---|---|---|---|\n" + "".join(failures)
    return text + CLOSING
