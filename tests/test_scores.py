"""The formulas, through the public API."""

import pytest

import clinfid

REFERENCE = "Left pneumothorax. No ascites. Takes warfarin 5 mg. Has asthma."


def test_the_profile_of_one_error_and_one_addition():
    result = clinfid.score(REFERENCE, "Right pneumothorax. No ascites. Takes warfarin 5 mg. Has asthma. Has epilepsy.")
    assert (result.cp, result.cpr, result.cif_strict) == (3 / 4, 3 / 5, 3 / 4)
    assert result.cif_harmonic == pytest.approx(2 / 3)
    assert (result.ccer_100, result.ccer_100_by_type, result.critical_failures) == (50, {"LAT": 25, "ADD": 25}, 1)


def test_an_empty_output_preserves_nothing():
    result = clinfid.score(REFERENCE, "")
    assert (result.cp, result.cpr, result.cif_harmonic, result.cif_strict, result.wer) == (0, None, 0, 0, 1)


def test_an_empty_reference_has_no_rates_and_still_lists_additions():
    result = clinfid.score("", "Takes warfarin.")
    assert (result.cp, result.wer, result.ccer_100, result.cif_strict) == (None, None, None, None)
    assert [error.type for error in result.errors] == ["ADD"]


def test_a_repeat_counts_once():
    assert clinfid.score("Asthma. Gout. Asthma.", "Asthma.").cp == 1 / 2


def test_a_corpus_pools_counts_and_then_divides():
    cases = [clinfid.Case(REFERENCE, REFERENCE), clinfid.Case("Has epilepsy.", "")]
    pooled = clinfid.pool(clinfid.score_cases(cases))
    assert (pooled.cp, pooled.counts.cases) == (4 / 5, 2)


def test_a_style_edit_moves_editing_burden_and_not_ccb():
    result = clinfid.score("Has gout.", "The patient has gout.", validated="She has gout.")
    assert (result.ccb_100, result.editing_burden) == (0, 2 / 4)


def test_ccb_counts_corrected_and_deleted_units():
    result = clinfid.score(
        REFERENCE, "Right pneumothorax. Has asthma. Has epilepsy.", validated="Left pneumothorax. Has asthma."
    )
    assert result.ccb_100 == pytest.approx(100 * 2 / 3)


def test_errors_are_traced_to_their_stage():
    transcript = "Right pneumothorax. Ascites. Takes warfarin 5 mg. Has asthma."
    output = "Right pneumothorax. No ascites. Takes warfarin 50 mg."
    result = clinfid.score(REFERENCE, output, transcript=transcript)
    assert {e.type: e.stage for e in result.errors} == {"LAT": "inherited", "NUM": "introduced", "OMI": "introduced"}
    assert [(e.type, e.stage) for e in result.repaired] == [("POL", "repaired")]
    assert (result.delta_cif_strict, result.delta_ccer, result.wer) == (-1 / 4, 25, 2 / 10)


def test_risk_ranks_a_critical_error_over_a_harmless_one_over_none():
    risks = [clinfid.score("Adrenal nodule, 21 mm.", f"Adrenal nodule, {size} mm.").risk for size in (21, 22, 81)]
    assert risks[0] < risks[1] < 0.5 < risks[2]
