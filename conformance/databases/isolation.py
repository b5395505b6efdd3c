"""Runs the cases of an entry in a child process, and goes on after one that crashes or hangs."""

import json
import os
import signal
import sys
import tempfile
import traceback
from itertools import islice

import torch

from conformance.databases.cases import describe, leaves_of
from conformance.databases.sides import Reference
from conformance.databases.verdicts import attempt, judge

MAX_ELEMENTS = 50_000
SECONDS_PER_CASE = 60


def outcomes(entry, sampler, make_side, seconds=SECONDS_PER_CASE):
    """Return a record of each case, with its group, arguments, verdict and detail."""
    records, start = [], 0
    while True:
        status, notes = _in_child(entry, sampler, make_side, start, seconds)
        records += [note for note in notes if "verdict" in note]
        if status == 0:
            return records
        cause = signal.Signals(-status).name if status < 0 else f"exit status {status}"
        if not notes or "running" not in notes[-1]:
            trace = notes[-1].get("trace", cause) if notes else cause
            raise RuntimeError(f"the samples of {entry.label} could not be made: {trace}")
        if notes[-1]["running"] != Reference.name:  # torch's own crashes are not ours
            records.append(notes[-1] | {"verdict": "death", "detail": cause})
        start = notes[-1]["number"] + 1


def _in_child(entry, sampler, make_side, start, seconds):
    with tempfile.TemporaryFile("w+") as file:

        def note(record):
            print(json.dumps(record), file=file, flush=True)

        sys.stdout.flush()
        if (child := os.fork()) == 0:
            status = 1
            try:
                for stream in (1, 2):  # LAPACK and Paddle write there
                    os.dup2(os.open(os.devnull, os.O_WRONLY), stream)
                signal.signal(signal.SIGALRM, signal.SIG_DFL)
                _work(entry, sampler, make_side, start, seconds, note)
                status = 0
            except Exception:
                note({"trace": traceback.format_exc()})
            finally:
                os._exit(status)
        status = os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])
        file.seek(0)
        return status, [json.loads(line) for line in file]


def _work(entry, sampler, make_side, start, seconds, note):
    # All are made first, so that no case's draws change the samples after it.
    for number, case in islice(enumerate(list(entry.cases(sampler))), start, None):
        tensors = [x for x in leaves_of(case.arguments) if isinstance(x, torch.Tensor)]
        if any(x.numel() > MAX_ELEMENTS or x.ndim > 64 for x in tensors):
            continue
        record = {
            "number": number,
            "group": case.group,
            "arguments": describe(case.arguments)[:400],
        }
        signal.alarm(seconds)
        note(record | {"running": Reference.name})
        expected = attempt(case, Reference())
        note(record | {"running": make_side.name})
        verdict, detail = judge(entry, case, expected, make_side())
        note(record | {"verdict": verdict, "detail": detail})
