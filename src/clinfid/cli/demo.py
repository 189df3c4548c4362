"""clinfid demo"""

from argparse import ArgumentParser, Namespace
from pathlib import Path

from clinfid.cli import options, score
from clinfid.pipeline import Scorer
from clinfid.read.cases import read_table

CASES = Path(__file__).with_name("demo.jsonl")
LESSON = """
Each output rewords its reference, so WER is high whether or not a fact changed. CP is the share of the reference's
facts that survived, CPr the share of the output's facts that the reference supports, and CCER counts the errors that
could change care. Next: clinfid score REFERENCE OUTPUT"""


def configure(parser: ArgumentParser) -> None:
    options.add_format(parser)


def run(given: Namespace) -> int:
    scorer = Scorer()
    cases = list(read_table(CASES))
    if given.format == "text":
        for case in cases:
            print(f"{case.id}\n  reference: {case.reference}\n  output:    {case.output}\n")
    score.write([scorer.score(case) for case in cases], scorer.signature, given.format, everything=True)
    if given.format == "text":
        print(LESSON)
    return 0
