"""The arguments that name the texts to score."""

from argparse import ArgumentParser, Namespace
from pathlib import Path

from clinfid.model.faults import InputError
from clinfid.model.results import Case
from clinfid.read.cases import read_paths, read_table


def configure(parser: ArgumentParser) -> None:
    parser.add_argument("reference", type=Path, metavar="REFERENCE|CASES", help="a text, a folder of texts, or a table")
    parser.add_argument("output", type=Path, nargs="?", metavar="OUTPUT", help="a text, or a folder paired by name")
    parser.add_argument("--transcript", type=Path, metavar="PATH", help="the recogniser's text, before post-processing")
    parser.add_argument("--validated", type=Path, metavar="PATH", help="the text as the physician signed it")


def read_cases(given: Namespace) -> list[Case]:
    paths = {
        stage: path for stage in ("reference", "output", "transcript", "validated") if (path := getattr(given, stage))
    }
    if given.output is None and len(paths) > 1:
        raise InputError("with a table, give the transcript and the validated text as columns")
    return list(read_paths(paths, given.encoding) if given.output else read_table(given.reference, given.encoding))
