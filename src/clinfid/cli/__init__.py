"""The `clinfid` command. Each subcommand is a module with `configure` and `run`, loaded only when it is called."""

import argparse
import gc
import io
import os
import signal
import sys
import threading
from collections.abc import Sequence
from importlib import import_module

from clinfid.model import VERSION
from clinfid.model.faults import InputError

COMMANDS = {
    "demo": "score and explain a bundled example",
    "score": "find the clinical facts that changed between a reference and an output",
    "units": "list the clinical information units of a text",
    "spec": "draft a preservation specification from a source",
    "gaps": "find sentences in records that lack a needed element",
    "compare": "set saved runs side by side",
    "report": "write a saved run as HTML, CSV or XLSX",
    "review": "open a saved run for review by clinicians",
    "study": "validate the evaluator against clinicians",
    "terms": "list the unknown terms behind most errors that need review",
}
COLLECT_AFTER = 20_000
"""Scoring makes many small objects and few cycles; Python's default of 700 costs about 7% of the time."""
BAD_INPUT, OUR_FAULT, INTERRUPTED, PIPE_CLOSED, TERMINATED = 2, 70, 130, 141, 143


def main(arguments: Sequence[str] | None = None) -> int:
    arguments = sys.argv[1:] if arguments is None else arguments
    parser = argparse.ArgumentParser(
        prog="clinfid", description="Which clinical facts changed on the way to a document."
    )
    parser.add_argument("--version", action="version", version=f"clinfid {VERSION}")
    commands = parser.add_subparsers(dest="command", metavar="COMMAND", required=True)
    for name, purpose in COMMANDS.items():
        command = commands.add_parser(name, help=purpose, description=purpose)
        if arguments and arguments[0] == name:
            module = import_module(f"clinfid.cli.{name}")
            module.configure(command)
            command.set_defaults(run=module.run)
    options = parser.parse_args(arguments)
    gc.set_threshold(COLLECT_AFTER)
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8", errors="replace")
    if threading.current_thread() is threading.main_thread():
        # As an exception, so that a file in the making is removed and progress is kept.
        signal.signal(signal.SIGTERM, lambda *_: sys.exit(TERMINATED))
    try:
        status: int = options.run(options)
        sys.stdout.flush()
    except BrokenPipeError:
        # Python flushes standard output once more on the way out.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return PIPE_CLOSED
    except (InputError, OSError) as fault:
        print(f"clinfid: {fault}", file=sys.stderr)
        return BAD_INPUT
    except KeyboardInterrupt:
        return INTERRUPTED
    except MemoryError:
        print("clinfid: out of memory; split the input", file=sys.stderr)
        return BAD_INPUT
    except Exception:
        # Python's own status would be 1, which says that a gate failed.
        sys.excepthook(*sys.exc_info())
        return OUR_FAULT
    return status
