"""The shipped protocols, and users' own."""

import random

import pytest

from clinfid import InputError, pool, score


@pytest.fixture
def under(tmp_path):
    def scored(protocol, reference, output, lang="en"):
        (path := tmp_path / "mine.yaml").write_text(protocol, encoding="utf-8")
        return score(reference, output, lang=lang, protocol=str(path))

    return scored


def types(result):
    return [error.type for error in result.errors]


def test_one_output_fails_a_transcription_and_passes_a_summary():
    source, output = "Takes metformin 500 mg. Plays tennis twice a week. Has asthma.", "Asthma. Metformin 500 mg."
    full, short = (score(source, output, protocol=name) for name in ("transcription", "summary"))
    assert (full.cif_strict, short.cif_strict, short.errors) == (2 / 3, 1, ())
    assert full.cp == short.cp == 2 / 3
    assert full.signature != short.signature and full.specification != short.specification


def test_medication_requires_the_medicines_alone():
    source = "Has asthma. Takes warfarin 5 mg. Plays tennis twice a week. Allergic to penicillin."
    assert score(source, "Penicillin allergy. Warfarin 5 mg.", protocol="medication").cif_strict == 1
    changed = score(source, "Warfarin 50 mg. Penicillin allergy. Has glaucoma.", protocol="medication")
    assert (changed.cif_strict, changed.critical_failures, types(changed)) == (0.5, 1, ["NUM", "ADD"])


def test_a_summary_requires_a_detail_given_turns_later():
    source = "Patient: I have a headache.\nDoctor: How long have you had it?\nPatient: Three weeks."
    assert score(source, "Headache for three weeks.", protocol="summary").cif_strict == 1
    assert score(source, "Headache.", protocol="summary").cif_strict == 0.5


def test_a_tolerance_holds_up_to_its_edge_in_any_unit(under):
    chance = random.Random(3)
    for _ in range(20):
        size, change = chance.randint(10, 60), chance.randint(-4, 4)
        written = chance.choice([f"{size + change} mm", f"{(size + change) / 10} cm"])
        result = under("tolerances: [{of: size, within: 2 mm}]", f"Nodule of {size} mm.", f"Nodule of {written}.")
        assert (result.cif_harmonic, types(result)) == ((1, []) if abs(change) <= 2 else (0, ["NUM"]))


def test_a_tolerance_covers_only_what_it_names(under):
    protocol = "tolerances: [{of: result, about: creatinine, percent: 10}]"
    assert types(under(protocol, "Creatinine 100 umol/L.", "Creatinine 110 umol/L.")) == []
    assert types(under(protocol, "Creatinine 100 umol/L.", "Creatinine 111 umol/L.")) == ["NUM"]
    assert types(under(protocol, "Creatinine 100 umol/L.", "Creatinine 100 mmol/L.")) == ["UNIT"]
    assert types(under(protocol, "Sodium 130 mmol/L.", "Sodium 140 mmol/L.")) == ["NUM"]
    assert types(under(protocol, "Metformin 500 mg.", "Metformin 510 mg.")) == ["NUM"]


@pytest.mark.parametrize(
    ("lang", "one", "other", "frame"),
    [
        ("en", "warfarin", "heparin", "Takes {} 5 mg."),
        ("en", "zorbatrex", "blue pill", "Takes {}."),
        ("zh", "华法林", "肝素", "使用{}。"),
    ],
)
def test_equivalences_hold_both_ways(under, lang, one, other, frame):
    for reference, output in ((one, other), (other, one)):
        texts = frame.format(reference), frame.format(output)
        assert under(f"equivalences: [[{one}, {other}]]", *texts, lang).errors == ()
        assert under("name: plain", *texts, lang).errors


def test_an_optional_negation_may_be_left_out_and_never_reversed(under):
    assert types(under("negation: optional", "Asthma. No fever.", "Asthma.")) == []
    assert types(under("negation: required", "Asthma. No fever.", "Asthma.")) == ["OMI"]
    assert types(under("negation: optional", "Asthma. No fever.", "Asthma. Fever.")) == ["POL"]


def test_optional_uncertainty(under):
    assert types(under("uncertainty: optional", "Possible pneumonia.", "Pneumonia.")) == []
    assert types(under("uncertainty: required", "Possible pneumonia.", "Pneumonia.")) == ["CERT"]


def test_decomposition_moves_strict_cif_alone(under):
    texts = "Fever, cough and rash. Asthma.", "Fever and cough. Asthma."
    units, sentences = under("decomposition: unit", *texts), under("decomposition: sentence", *texts)
    assert (units.cif_strict, sentences.cif_strict, units.cp, sentences.cp) == (0.75, 0.5, 0.75, 0.75)


def test_weights_move_cp_and_pool_by_weight(under):
    results = [under("weights: {drug: 3}", "Warfarin. Asthma.", output) for output in ("Asthma.", "Warfarin. Asthma.")]
    assert (results[0].cp, results[0].cif_strict, pool(results).cp) == (0.25, 0.5, 5 / 8)


def test_partial_credit_is_for_a_fact_that_is_still_there(under):
    protocol, source = "partial_credit: {NUM: 0.5, OMI: 0.5}", "Warfarin 5 mg. Asthma."
    changed, lost = under(protocol, source, "Warfarin 50 mg. Asthma."), under(protocol, source, "Asthma.")
    assert (changed.cp, changed.cpr, changed.cif_strict, lost.cp) == (0.75, 0.75, 0.5, 0.5)


def test_own_criticality_rules_come_before_the_inherited(under, tmp_path):
    (tmp_path / "base.yaml").write_text("criticality: [{name: lenient, critical: no, types: [LAT]}]")
    result = under("extends: base.yaml", "Left femur fracture. No fever.", "Right femur fracture. Fever.")
    assert [(error.type, error.critical) for error in result.errors] == [("POL", True), ("LAT", False)]
    assert result.errors[1].rule == "lenient" and "protocol:mine." in result.signature


def test_the_signature_follows_a_protocols_meaning_and_not_its_layout(under):
    files = ("negation: optional", "# Ours.\nnegation:   'optional'\n", "negation: required")
    one, same, other = (under(text, "", "").signature for text in files)
    assert one == same != other


@pytest.mark.parametrize(
    ("protocol", "message"),
    [
        ("name: a\nextends: sumary", "line 2: there is no protocol 'sumary'.*did you mean 'summary'"),
        ("extends: mine.yaml", "line 1: extending 'mine.yaml' leads back"),
        ("name: a\ntolerance: []", "line 2: unknown key 'tolerance'; did you mean 'tolerances'"),
        ("require:\n  kinds: [drugs]", "line 2: .*'drugs'; did you mean 'drug'"),
        ("tolerances:\n- of: size\n  within: a little", "line 3: 'a little' is not an amount"),
        ("tolerances:\n- of: size", "line 2: a tolerance needs either"),
        ("tolerances:\n- within: 1 mm", "line 2: this entry needs 'of'"),
        ("weights: {drug: 0}", "line 1: 'drug' must be over 0"),
        ("partial_credit: {NUM: nan}", "line 1: 'NUM' needs a number"),
        ("equivalences:\n- [alone]", "line 2: an entry of 'equivalences' needs 2 items"),
        ("criticality:\n- {name: a, critical: true, about: [drgu]}", "line 2: unknown kind 'drgu'"),
    ],
)
def test_a_mistake_is_reported_with_its_line(under, protocol, message):
    with pytest.raises(InputError, match=f"mine.yaml, {message}"):
        under(protocol, "", "")
