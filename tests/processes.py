"""clinfid as a process of its own, to be capped, signalled and killed."""

import json
import os
import resource
import signal
import subprocess
import sys
import time

from run_samples import BOTH, REFERENCE, WRONG_DOSE, WRONG_SIDE, write_cases

PROGRAM = "import sys; from clinfid.cli import main; sys.exit(main())"


def start(*arguments, caps=None, environment=None, prelude="", **more):
    """In a process group of its own, as a shell would start it. `caps` are resource limits, such as AS or FSIZE."""

    def cap():
        # A shell's background job ignores Ctrl-C, and its children would inherit that.
        signal.signal(signal.SIGINT, signal.SIG_DFL)
        for name, most in (caps or {}).items():
            resource.setrlimit(getattr(resource, f"RLIMIT_{name}"), (most, most))

    return subprocess.Popen(
        [sys.executable, "-c", f"{prelude}\n{PROGRAM}", *map(str, arguments)],
        env=os.environ | {"OPENBLAS_NUM_THREADS": "1", "PYTHONDONTWRITEBYTECODE": "1"} | (environment or {}),
        preexec_fn=cap,
        start_new_session=True,
        encoding="utf-8",
        **{"stdout": subprocess.PIPE, "stderr": subprocess.PIPE} | more,
    )


def finish(process):
    """Returns only once its workers are gone too, since they hold its pipes."""
    try:
        out, err = process.communicate(timeout=120)
    finally:
        process.kill()
    return process.returncode, out, err


def until(condition):
    deadline = time.monotonic() + 60
    while not (found := condition()):
        assert time.monotonic() < deadline
        time.sleep(0.01)
    return found


def corpus(path, size):
    outputs = [REFERENCE, WRONG_SIDE, WRONG_DOSE, BOTH]
    rows = [{"output": outputs[n % 4], "text": outputs[n % 4], "ward": f"w{n % 3}"} for n in range(size)]
    return write_cases(path, rows)


def append(path, row):
    with path.open("a") as file:
        file.write((row if isinstance(row, str) else json.dumps(row)) + "\n")
