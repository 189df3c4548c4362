"""clinfid study agreement"""

import sys
from argparse import ArgumentParser, Namespace
from pathlib import Path

from clinfid.cli import inputs, options, study_options
from clinfid.model.faults import InputError
from clinfid.pipeline import Scorer
from clinfid.read.columns import column_name
from clinfid.report import records
from clinfid.runs.reviews import load_review
from clinfid.study import need_statistics


def configure(parser: ArgumentParser) -> None:
    parser.add_argument("paths", type=Path, nargs="+", metavar="TABLE|RUN|SPEC", help="ratings, or a reviewed run")
    study_options.add_ratings(parser)
    parser.add_argument("--nominal", action="store_true", help="the ratings are codes that have no order")
    group = parser.add_argument_group("a table of one row a rating or requirement, with the item's `id`")
    group.add_argument("--rater-column", type=column_name, metavar="COLUMN", help="says whose the row is")
    group.add_argument("--rating-column", type=column_name, metavar="COLUMN", help="holds the rating")
    group = parser.add_argument_group("specifications")
    group.add_argument("--specifications", action="store_true", help="compare these: one file a person, or one table")
    group.add_argument("--unmatched", action="store_true", help="list the requirements that only one person has")
    options.add_reading(parser)
    inputs.add_choices(parser)
    options.add_format(parser, ("text", "json"))


def _refuse(given: Namespace, about: str, *unfit: str) -> None:
    if used := [name for name in unfit if getattr(given, name)]:
        raise InputError(f"--{used[0].replace('_', '-')} does not apply to {about}")


def _of_specifications(given: Namespace) -> records.Record:
    from clinfid.study import checklists
    from clinfid.study.ratings import rows_with
    from clinfid.study.specifications import specification_agreement

    _refuse(given, "specifications", "order", "nominal", "rating_column")
    if given.rater_column and len(given.paths) == 1:
        rows = rows_with(given.paths[0], ("id", given.rater_column), given.encoding, inputs.choices(given))
        people = checklists.one_table(rows, given.rater_column)
    else:
        _refuse(given, "one file a person", "rater_column", "raters")
        people = checklists.one_file_a_person(given.paths, given.encoding)
    if absent := [name for name in given.raters if name not in people]:
        raise InputError(f"{given.paths[0]}: no row has the rater {absent[0]!r}")
    people = {name: people[name] for name in given.raters} or people
    scorer = Scorer(lang=given.lang, terms=given.terms)
    return {"specifications": specification_agreement(people, scorer, given.resamples, given.unmatched)}


def _of_review(given: Namespace, path: Path) -> records.Record:
    from clinfid.study.reviewed import review_agreement

    _refuse(given, "a review", "order", "nominal", "rater_column", "rating_column")
    review, scorer = load_review(path), Scorer(lang=given.lang, terms=given.terms)
    run = review.run(None if study_options.is_store(path) else path)
    return review_agreement(review, run, given.raters, scorer, given.resamples, given.unmatched)


def _of_table(given: Namespace, path: Path) -> records.Record:
    from clinfid.study import ratings
    from clinfid.study.agreement import agreement

    _refuse(given, "ratings", "unmatched")
    long = ["id", given.rater_column, given.rating_column]
    if not (all(long) or (given.raters and not any(long[1:]))):
        raise InputError("name the raters' columns with --raters A,B, or give --rater-column and --rating-column")
    rows = ratings.rows_with(path, long if all(long) else given.raters, given.encoding, inputs.choices(given))
    if all(long):
        found = ratings.one_row_a_rating(path, rows, long, given.raters, given.order, given.nominal)
    else:
        found = ratings.one_column_a_rater(path, rows, given.raters, given.order, given.nominal)
    return agreement(found, given.resamples)


def run(given: Namespace) -> int:
    need_statistics()
    path, *more = given.paths
    if given.specifications:
        study = _of_specifications(given)
    elif more:
        raise InputError("give one table or run; several files are for --specifications")
    elif study_options.is_store(path) or study_options.is_run(path):
        study = _of_review(given, path)
    else:
        study = _of_table(given, path)
    if given.format == "json":
        records.write_json({"format": records.FORMAT} | study, sys.stdout)
    else:
        from clinfid.report.study import show_agreement

        show_agreement(options.console(wide=True), study)
    return 0
