"""clinfid study perturb"""

import sys
from argparse import ArgumentParser, ArgumentTypeError, Namespace
from pathlib import Path

from clinfid.cli import inputs, options, scoring, study_options
from clinfid.cli.presenting import GATE_FAILED
from clinfid.model.faults import InputError
from clinfid.pipeline import Scorer
from clinfid.read.cases import read_texts
from clinfid.report import records
from clinfid.study import need_statistics
from clinfid.study.perturbations import KINDS

MAX_PER_KIND = 100
_TEXTS = ("reference", "output", "context")


def _kinds(written: str) -> list[str]:
    listed = study_options.names(written)
    if not KINDS.keys() >= set(listed):
        raise ArgumentTypeError(f"choose from {', '.join(KINDS)}")
    return listed


def configure(parser: ArgumentParser) -> None:
    parser.add_argument("path", type=Path, metavar="FILE|CASES", help="a text, a folder, or a table with a text column")
    parser.add_argument("--kinds", type=_kinds, default=list(KINDS), metavar="A,B", help=f"of {', '.join(KINDS)}")
    parser.add_argument(
        "--per-kind",
        type=study_options.whole_number(1, MAX_PER_KIND),
        default=2,
        metavar="N",
        help="at most so many variants of each kind from a document (default: 2)",
    )
    parser.add_argument("--seed", type=int, default=0, help="the same seed gives the same variants")
    parser.add_argument("--misses", action="store_true", help="list the variants that were judged wrongly")
    parser.add_argument("--max-misses", type=int, metavar="N", help="exit 1 on more than N of them")
    options.add_reading(parser)
    scoring.add_protocol(parser)
    inputs.add_choices(parser)
    options.add_format(parser)


def run(given: Namespace) -> int:
    need_statistics()
    from clinfid.study.responses import responses, scored_variants

    scorer = Scorer(given.protocol, given.lang, given.terms)
    texts = list(read_texts(given.path, given.encoding, inputs.choices(given)))
    seen: dict[str, str] = {}
    for text in texts:
        if seen.setdefault(text.id, text.origin) != text.origin:
            raise InputError(f"{text.origin}: the id {text.id!r} is also in {seen[text.id]}")
    variants = []
    for text in options.with_progress(texts, len(texts), "Perturbing"):
        for variant in scored_variants(text, scorer, given.kinds, given.per_kind, given.seed):
            if given.format == "jsonl":
                records.write_json_lines([variant], sys.stdout)
            # Each variant holds its document twice, which a corpus has no room for.
            variants.append({name: cell for name, cell in variant.items() if name not in _TEXTS})
    if not variants:
        raise InputError(f"{given.path} holds nothing from which to make a variant of these kinds")
    study = {"format": records.FORMAT, "signature": scorer.signature, "seed": given.seed}
    study |= responses(variants, given.kinds, len(texts))
    if given.misses:
        study["misses"] = [variant for variant in variants if not variant["right"]]
    if given.format == "json":
        records.write_json(study, sys.stdout)
    elif given.format == "csv":
        records.write_csv(variants, sys.stdout)
    elif given.format == "text":
        from clinfid.report.study import show_responses

        show_responses(options.console(wide=True), study)
    return GATE_FAILED if given.max_misses is not None and study["missed"] > given.max_misses else 0
