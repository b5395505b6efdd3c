"""Runs the cases of some entries in a child process, and goes on after a crash or a hang."""

import json
import os
import signal
import sys
import tempfile
import traceback
from functools import partial

import torch

from conformance.databases.cases import describe, leaves_of
from conformance.databases.sides import Reference
from conformance.databases.verdicts import attempt, judge

MAX_ELEMENTS = 50_000
SECONDS_PER_CASE = 60


def outcomes(entries, sampler, make_side, seconds=SECONDS_PER_CASE):
    """Return for each entry a record of each case: its group, arguments, verdict and detail."""
    records, start = [[] for _ in entries], [0, 0]
    while True:
        status, notes = _in_child(partial(_work, entries, sampler, make_side, start, seconds))
        if status != 0:
            cause = signal.Signals(-status).name if status < 0 else f"exit status {status}"
            last = notes[-1] if notes else {}
            if "running" not in last:
                raise RuntimeError(f"the runner itself failed: {last.get('trace', cause)}")
            if last["running"] != Reference.name:  # torch's own crashes are not ours
                last |= {"verdict": "death", "detail": cause}
            start = [last["place"][0], last["place"][1] + 1]
        for note in notes:
            if "verdict" in note:
                records[note["place"][0]].append(note)
        if status == 0:
            return records


def _in_child(work):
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
                work(note)
                status = 0
            except Exception:
                note({"trace": traceback.format_exc()})
            finally:
                os._exit(status)
        status = os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])
        file.seek(0)
        return status, [json.loads(line) for line in file]


def _work(entries, sampler, make_side, start, seconds, note):
    for position in range(start[0], len(entries)):
        entry = entries[position]
        # All are made first, so that no case's draws change the samples after it.
        for number, case in enumerate(list(entry.cases(sampler))):
            if [position, number] < start or _is_too_large(case):
                continue
            arguments = describe(case.arguments)[:400]
            record = {"place": [position, number], "group": case.group, "arguments": arguments}
            signal.alarm(seconds)
            note(record | {"running": Reference.name})
            expected = attempt(case, reference := Reference())
            note(record | {"running": make_side.name})
            verdict, detail = judge(entry, case, expected, make_side(reference.has_drawn()))
            signal.alarm(0)
            note(record | {"verdict": verdict, "detail": detail})


def _is_too_large(case):
    tensors = [x for x in leaves_of(case.arguments) if isinstance(x, torch.Tensor)]
    return any(x.numel() > MAX_ELEMENTS or x.ndim > 64 for x in tensors)
