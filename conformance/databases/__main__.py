"""Hold compat.torch to the test databases of the installed torch: python -m conformance.databases

Each sample runs on real torch and on compat, from one seed. Values, shapes, dtypes, gradients and
what becomes of the arguments are compared. The exit status is 1 after a silent difference or a
death. It needs the package expecttest, and a system that can fork.
"""

import argparse
import gc
import json
import multiprocessing
import re
import sys
import warnings
from concurrent.futures import ProcessPoolExecutor
from functools import cache, partial
from itertools import chain

import numpy as np

from conformance.databases import modules, operators, optimizers
from conformance.databases.cases import Sampler
from conformance.databases.isolation import outcomes
from conformance.databases.report import Report
from conformance.databases.sides import SIDES, Reference
from conformance.databases.verdicts import FAILURES, VERDICTS

ENTRIES_PER_CHILD = 20


def parse_options():
    parser = argparse.ArgumentParser(
        description=__doc__,
        epilog="\n".join(f"{verdict:12}{meaning}" for verdict, meaning in VERDICTS.items()),
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    parser.add_argument("-k", default="", metavar="REGEX", help="only the entries that match")
    parser.add_argument("--backend", choices=SIDES, default="paddle")
    parser.add_argument("--limit", type=int, default=0, help="samples of each group; 0 for all")
    parser.add_argument("--seed", type=int, default=0, help="of the values and of the choice")
    parser.add_argument("--jobs", type=int, default=1, help="processes to run at once")
    parser.add_argument("--log", type=argparse.FileType("w"), help="for every verdict, as JSON")
    parser.add_argument("-v", "--verbose", action="store_true", help="show what does not fail too")
    return parser.parse_args()


@cache
def all_entries():
    return [*operators.entries(), *modules.entries(), *optimizers.entries()]


def warm_up(side):
    """Do the lazy imports once, and not in every child."""
    with side.active():
        layer = side.find("nn.Linear")(1, 1)
        side.seed()
        side.members(layer(side.torch.ones(1))).backward()
        side.find("optim.SGD")(layer.parameters()).step()


def run_batch(backend, sampler, indices):
    return outcomes([all_entries()[index] for index in indices], sampler, SIDES[backend])


def main():
    options = parse_options()
    warnings.simplefilter("ignore")
    np.seterr(all="ignore")
    side, entries = SIDES[options.backend](), all_entries()
    warm_up(Reference())
    warm_up(side)
    quiet = ("same", "both raise")
    report = Report([v for v in VERDICTS if v not in quiet] if options.verbose else FAILURES)
    present = []
    for index, entry in enumerate(entries):
        if re.search(options.k, entry.label):
            with side.active():
                if entry.is_present(side):
                    present.append(index)
                else:
                    report.add(entry, None)
    gc.freeze()  # or each child's first collection copies every page
    batches = [
        present[i : i + ENTRIES_PER_CHILD] for i in range(0, len(present), ENTRIES_PER_CHILD)
    ]
    run = partial(run_batch, options.backend, Sampler(options.limit, options.seed))
    with ProcessPoolExecutor(options.jobs, multiprocessing.get_context("fork")) as pool:
        results = chain.from_iterable(pool.map(run, batches))
        for index, records in zip(present, results, strict=True):
            report.add(entries[index], records)
            for record in records if options.log else ():
                print(json.dumps({"entry": entries[index].label, **record}), file=options.log)
    return int(not report.finish())


if __name__ == "__main__":
    sys.exit(main())
