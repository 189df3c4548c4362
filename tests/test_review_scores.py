"""The `human` assessor: scores recomputed from marks."""

import random

import pytest
from msgspec.structs import replace
from review_support import span
from run_samples import BOTH, REFERENCE, WRONG_DOSE, cli, save

from clinfid.model.review import CaseReview, Decision, Finished, Mark
from clinfid.model.terms import Span
from clinfid.review.casebook import Casebook
from clinfid.review.opinions import places
from clinfid.runs.places import line_up
from clinfid.runs.reviews import ReviewStore
from clinfid.runs.store import load_run

FACTS = [
    ("Bilateral pleural effusion.", "No pleural effusion.", "Left pleural effusion."),
    ("Takes warfarin 5 mg daily.", "Takes warfarin 50 mg daily.", "Takes warfarin."),
    ("A 14 mm nodule in the right lung.", "A 41 mm nodule in the left lung.", "A spiculated 14 mm nodule."),
    ("No fever or cough.", "Fever and cough.", "Possible fever."),
    ("Mother had breast cancer.", "Has breast cancer.", "Metastatic melanoma."),
]


def selected(kind, reference=None, output=None, critical=True, text=REFERENCE):
    quotes = (words and Span(*span(own, words), words) for own, words in ((REFERENCE, reference), (text, output)))
    return Mark(f"{kind}-{reference}-{output}", "error", kind, critical, *quotes)


def proposals(scored):
    return [place.proposal for place in places(scored.result.errors, {}, CaseReview())]


@pytest.mark.parametrize("protocol", ["transcription", "summary", "extends: transcription\npartial_credit: {NUM: 0.5}"])
def test_confirming_all_gives_the_machines_counts_and_each_rejection_can_only_help(tmp_path, protocol):
    if "\n" in protocol:
        (protocol_file := tmp_path / "own.yaml").write_text(protocol)
        protocol = protocol_file
    chance = random.Random(7)
    outputs = [" ".join(chance.choice([*fact, fact[0], ""]) for fact in FACTS) for _ in range(25)]
    reference = " ".join(fact[0] for fact in FACTS)
    book = Casebook(load_run(save(tmp_path / "a.run", outputs, "--protocol", protocol, reference=reference)))
    for number in range(len(outputs)):
        scored = book.case(number)
        marks, before = proposals(scored), scored.result
        assert book.rescored(number, marks).result.counts.output == replace(before.counts.output, needs_review=0)
        while marks:
            marks.pop(chance.randrange(len(marks)))
            after = book.rescored(number, marks).result
            assert len(after.errors) == len(marks) and after.cp >= before.cp and after.cif_strict >= before.cif_strict
            before = after
        assert (before.cif_strict, before.cpr, before.ccer_100) == (1, 1, 0)


@pytest.mark.parametrize(
    ("marks", "satisfied", "supported", "errors"),
    [
        ([selected("NUM", "5", "5")], 2, 2, {"NUM": 1}),
        ([selected("POL", "not")], 2, 3, {"POL": 1}),
        ([selected("ADD", output="daily")], 3, 2, {"ADD": 1}),
        ([selected("OMI", "right")], 2, 3, {"OMI": 1}),
        ([selected("OMI", REFERENCE)], 0, 3, {"OMI": 3}),
        ([selected("LAT", REFERENCE, REFERENCE)], 2, 2, {"LAT": 1}),
        ([selected("OMI", "daily", critical=False), selected("NUM", "5", "5")], 2, 2, {"NUM": 1}),
    ],
)
def test_a_selection_fails_the_units_that_it_is_about(tmp_path, marks, satisfied, supported, errors):
    counts = Casebook(load_run(save(tmp_path / "a.run", [REFERENCE]))).rescored(0, marks).result.counts.output
    assert (counts.requirements, counts.satisfied, counts.supported, counts.errors) == (3, satisfied, supported, errors)


def test_a_run_under_a_written_specification_is_rescored_under_it(tmp_path, capsys):
    spec = tmp_path / "spec.yaml"
    spec.write_text(f"source: {REFERENCE}\nrequirements:\n  - {{text: Warfarin 5 mg, critical: true}}\n")
    run = save(tmp_path / "a.run", [WRONG_DOSE], "--spec", spec, transcript=BOTH)
    ReviewStore(run).append([Decision("ana", "", "v1", Finished())])
    assert cli("review", run, "--save", tmp_path / "human.run") == 2
    assert "give the same --spec" in capsys.readouterr().err
    assert cli("review", run, "--save", tmp_path / "human.run", "--spec", spec) == 0
    (machine,), (human,) = load_run(run), load_run(tmp_path / "human.run")
    assert (machine.result.critical_failures, human.result.critical_failures) == (1, 0)
    assert [outcome.satisfied for outcome in human.result.requirements] == [True]
    assert (human.result.wer, human.result.delta_cif) == (machine.result.wer, None)


def test_marks_of_one_error_line_up_however_they_were_selected():
    dose, whole, side = selected("NUM", "5"), selected("UNIT", "warfarin 5 mg"), selected("LAT", "right")
    drug = selected("ENTITY", "warfarin")
    rows = line_up({"ana": [dose, side], "bo": [drug, whole]})
    assert rows == [{"ana": dose, "bo": whole}, {"ana": side}, {"bo": drug}]
