"""Trains on two hosts, cuts the link between them, and resumes from the checkpoint.

The hosts are two network namespaces that this script makes, joined to each other and to nothing
else. Each runs two ranks. It needs Linux, `ip` and the right to make namespaces:

    sudo python conformance/two_hosts/run.py [CASE ...]
"""

import os
import shutil
import signal
import subprocess
import sys
import tempfile
import time
from contextlib import contextmanager, suppress
from pathlib import Path

import numpy as np
from problem import MOMENTUM, RATE, STEPS, TIMEOUT, batch

HERE = Path(__file__).resolve().parent
HOSTS = {f"compat{os.getpid()}{side}": f"192.0.2.{n}" for n, side in enumerate("ab", 1)}
FIRST, SECOND = HOSTS
PATIENCE = 300  # seconds for a launch on a busy machine
GRACE = 10  # seconds for a rank to exit after its wait has failed
# Each is a launcher, a backend, and what the launcher runs.
CASES = {
    f"{launcher}-{backend}": (launcher, backend, [HERE / "with_compat.py"])
    for launcher in ("torchrun", "launch")
    for backend in ("torch", "paddle")
} | {"adopted": ("torchrun", "paddle", ["-m", "compat", "run", HERE / "with_torch.py"])}


def ip(*words):
    subprocess.run(["ip", *words], check=True, capture_output=True, timeout=30)


@contextmanager
def two_hosts():
    try:
        for host in HOSTS:
            ip("netns", "add", host)
        ip("-n", FIRST, "link", "add", "wire", "type", "veth", "peer", "wire", "netns", SECOND)
        for host, address in HOSTS.items():
            ip("-n", host, "address", "add", f"{address}/24", "dev", "wire")
            for link in ("lo", "wire"):
                ip("-n", host, "link", "set", link, "up")
        yield
    finally:
        for host in HOSTS:
            with suppress(subprocess.CalledProcessError):
                ip("netns", "delete", host)


def launcher_words(launcher, node, port):
    master, own = HOSTS[FIRST], list(HOSTS.values())[node]
    if launcher == "torchrun":
        words = (
            f"torch.distributed.run --node-rank {node} --master-addr {master} --master-port {port}"
        )
    else:
        words = f"paddle.distributed.launch --rank {node} --master {master}:{port} --host {own}"
    return ["-m", *words.split(), "--nnodes", "2", "--nproc_per_node", "2"]


@contextmanager
def launched(case, folder, port):
    launcher, backend, program = CASES[case]
    env = {name: value for name, value in os.environ.items() if "proxy" not in name.lower()}
    env |= {"COMPAT_BACKEND": backend, "GLOO_SOCKET_IFNAME": "wire", "OMP_NUM_THREADS": "1"}
    started = []
    try:
        for node, host in enumerate(HOSTS):
            command = [sys.executable, *launcher_words(launcher, node, port), *program, folder]
            (home := folder / host).mkdir(exist_ok=True)
            with open(home / "output", "ab") as log:
                options = {"env": env, "cwd": home, "stdout": log, "stderr": log}
                started.append(subprocess.Popen(["ip", "netns", "exec", host, *command], **options))
        yield started
    finally:
        for host in HOSTS:  # whatever is in them was started here
            for pid in subprocess.check_output(["ip", "netns", "pids", host]).split():
                with suppress(ProcessLookupError):
                    os.kill(int(pid), signal.SIGKILL)
        for process in started:
            process.wait()


def wait_until(condition, seconds, failure):
    start = time.monotonic()
    while not condition():
        assert time.monotonic() - start < seconds, failure
        time.sleep(0.05)
    return time.monotonic() - start


def is_running(pid):
    with suppress(OSError):
        return Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()[0] != "Z"
    return False


def unbroken_weights():
    """Train in NumPy, on all four ranks' data at once."""
    weight = velocity = np.zeros((1, 3))
    for step in range(STEPS):
        x, y = map(np.concatenate, zip(*(batch(step, rank) for rank in range(4)), strict=True))
        velocity = MOMENTUM * velocity + 2 * (x @ weight.T - y).T @ x / len(x)
        weight = weight - RATE * velocity
    return weight


def check(case, folder, port):
    with launched(case, folder, port) as launchers:
        saved = folder / "checkpoint"
        wait_until(lambda: saved.exists() or any(p.poll() for p in launchers), PATIENCE, "no start")
        assert saved.exists(), "a launcher failed"
        ip("-n", SECOND, "link", "set", "wire", "down")
        cut = time.time()
        ranks = [(folder / f"pid{rank}").read_text() for rank in range(4)]
        ended = wait_until(lambda: not any(map(is_running, ranks)), TIMEOUT + GRACE, "a rank hangs")
    # A launcher ends its other rank once the first has failed, so not every rank leaves an error.
    raised = max(path.stat().st_mtime - cut for path in folder.glob("error*"))
    assert raised < TIMEOUT + 1, f"a rank waited for {raised:.1f} s"
    assert not list(folder.glob("result*")), "the run ended before the link was cut"
    ip("-n", SECOND, "link", "set", "wire", "up")
    with launched(case, folder, port + 10) as launchers:
        wait_until(lambda: all(p.poll() is not None for p in launchers), PATIENCE, "no end")
        assert [p.returncode for p in launchers] == [0, 0], "a launcher failed"
    for rank in range(4):
        result = np.load(folder / f"result{rank}.npz")
        assert result["first"] > 0, "it did not resume"
        np.testing.assert_allclose(result["weight"], unbroken_weights(), rtol=1e-9)
    return (
        f"with a timeout of {TIMEOUT} s, raised {raised:.1f} s and ended {ended:.1f} s after the "
        f"cut, and resumed at step {result['first']}"
    )


def main():
    if not shutil.which("ip") or os.geteuid():
        sys.exit("this needs the program ip, and root's right to make network namespaces")
    failed = False
    with two_hosts():
        for number, case in enumerate(sys.argv[1:] or CASES):
            folder = Path(tempfile.mkdtemp(prefix="two-hosts-"))
            try:
                print(f"{case}: {check(case, folder, 29500 + 20 * number)}", flush=True)
                shutil.rmtree(folder)
            except AssertionError as error:
                print(f"{case}: FAILED, {error}. The logs are in {folder}", flush=True)
                ip("-n", SECOND, "link", "set", "wire", "up")
                failed = True
    sys.exit(failed)


if __name__ == "__main__":
    main()
