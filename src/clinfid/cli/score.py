"""clinfid score"""

from argparse import ArgumentParser, Namespace
from pathlib import Path

from clinfid.cli import gating, outputs, presenting, scoring
from clinfid.cli.presenting import UNDECIDED
from clinfid.runs.store import Header, Scored, save_run

__all__ = ["UNDECIDED", "configure", "run"]


def configure(parser: ArgumentParser) -> None:
    scoring.configure(parser)
    parser.add_argument("--save", type=Path, metavar="RUN", help="keep the run, with its texts, for other commands")
    presenting.configure(parser)


def run(given: Namespace) -> int:
    gating.apply_settings(given)
    keeper = presenting.prepare(given)
    scorer, cases, results = scoring.score(given)
    scored = list(map(Scored, cases, results))
    if given.save:
        save_run(given.save, Header.of(scorer.signature, scorer.protocol), scored)
        outputs.wrote(given.save)
    return presenting.present(given, keeper, scored, scorer.signature)
