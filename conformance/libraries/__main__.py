"""Compares real libraries on torch and adopted on Paddle: python -m conformance.libraries"""

import argparse
import json
import sys
from importlib import metadata

from conformance.libraries import catalog, table
from conformance.libraries.comparing import judge
from conformance.libraries.running import run
from conformance.libraries.worker import IMPORT

_shown = set()


def report(name, outcome, verdict, detail, lines):
    print(f"  {verdict:9} {name}: {detail}", flush=True)
    if "error" in outcome and lines and detail not in _shown:
        _shown.add(detail)
        for line in outcome["traceback"].splitlines()[-lines:]:
            print(f"      {line}")


def check(library, options):
    """Run one library and keep its result. Return whether every program ended as expected."""
    print(library.pins[0], flush=True)
    expected = run(library, "torch", options.k)
    broken = {name: outcome for name, outcome in expected.items() if "error" in outcome}
    for name, outcome in broken.items():
        report(name, outcome, "on torch", outcome["error"], options.lines)
    if IMPORT in broken:
        return False
    actual, verdicts = run(library, "compat", options.k), {}
    for name in [name for name in expected if name not in broken]:
        outcome = actual.get(name) or actual[IMPORT]
        verdicts[name] = judge(outcome, expected[name], library.tolerance)
        if IMPORT not in actual:
            report(name, outcome, *verdicts[name], options.lines)
    if IMPORT in actual:
        report(IMPORT, actual[IMPORT], "error", actual[IMPORT]["error"], options.lines)
    if not options.k and not broken:
        keep(library, verdicts, options.proxy)
    are_expected = all(is_expected(library, *verdict) for verdict in verdicts.values())
    return not broken and bool(verdicts) and are_expected


def is_expected(library, verdict, detail):
    if verdict == "error" and library.refused:
        return detail.startswith("UnsupportedError") and library.refused in detail
    return verdict == "same"


def keep(library, verdicts, with_proxy):
    file = library.result_file
    result = json.loads(file.read_text()) if file.exists() else {}
    if result.get("release") != library.pins[0] or result["programs"].keys() != verdicts.keys():
        result = {}  # an earlier count for the proxy was of other programs
    torch, paddle = (metadata.version(name).partition("+")[0] for name in ("torch", "paddlepaddle"))
    result.update(release=library.pins[0], frameworks=f"torch {torch} and Paddle {paddle}")
    if with_proxy:
        result["proxy"] = sum("values" in outcome for outcome in run(library, "proxy").values())
    result["programs"] = verdicts
    file.parent.mkdir(exist_ok=True)
    file.write_text(json.dumps(result, indent=1) + "\n")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", help=f"by default all: {', '.join(catalog.names())}")
    parser.add_argument("-k", default="", metavar="REGEX", help="only these programs; keep nothing")
    parser.add_argument("--lines", type=int, default=8, help="how much of each traceback to show")
    parser.add_argument("--no-proxy", dest="proxy", action="store_false", help="skip the proxy")
    parser.add_argument("--table", action="store_true", help="only write docs/libraries.md")
    options = parser.parse_args()
    if unknown := set(options.names) - set(catalog.names()):
        parser.error(f"no programs for {', '.join(sorted(unknown))}")
    names = [] if options.table else options.names or catalog.names()
    failed = [name for name in names if not check(catalog.read(name), options)]
    if not options.names and not options.k:
        table.PAGE.write_text(table.page(), encoding="utf-8")
    sys.exit(f"not all programs agree: {', '.join(failed)}" if failed else 0)


if __name__ == "__main__":
    main()
