"""The nli assessor: its limits with a model that believes everything, and the contract with the real one."""

from importlib.util import find_spec

import pytest

from clinfid import Case, InputError
from clinfid.assess import load_assessor, nli
from clinfid.contract import AssessorContract
from clinfid.pipeline import Scorer

needs_the_extra = pytest.mark.skipif(not find_spec("transformers"), reason="needs clinfid[nli]")


@pytest.fixture
def errors(tmp_path):
    def found(source, output, firm_from=1):
        (protocol := tmp_path / "protocol.yaml").write_text(f"matching: {{firm_from: {firm_from}}}")
        return [error.type for error in Scorer(protocol, "en", assessor="nli").score(Case(source, output)).errors]

    return found


@pytest.fixture
def credulous(monkeypatch):
    monkeypatch.setattr(nli, "_load", lambda _: lambda pairs: [1.0] * len(pairs))


@pytest.mark.usefixtures("credulous")
def test_only_what_needs_review_is_cleared(errors):
    assert errors("Asthma. Glaucoma.", "Asthma.") == []
    assert errors("Asthma. Glaucoma.", "Asthma.", firm_from=0.3) == ["OMI"]


@pytest.mark.usefixtures("credulous")
@pytest.mark.parametrize(
    ("output", "kind"),
    [
        ("Left nodule of 41 mm.", "NUM"),
        ("Left nodule of 14 cm.", "UNIT"),
        ("Right nodule of 14 mm.", "LAT"),
        ("Asthma.", "OMI"),
    ],
)
def test_no_number_unit_or_side_is_overruled(errors, output, kind):
    assert errors("Asthma. Left nodule of 14 mm.", f"Asthma. {output}") == [kind]


def test_a_replacement_is_cleared_only_if_both_directions_hold(errors, monkeypatch):
    monkeypatch.setattr(nli, "_load", lambda _: lambda pairs: [float("heparin" in premise) for premise, _ in pairs])
    result = Scorer(lang="en", assessor="nli").score(Case("Takes warfarin daily.", "Takes heparin daily."))
    assert errors("Takes warfarin.", "Takes heparin.") == ["ENTITY"] and result.cp == 0


def test_a_wrong_threshold_is_refused():
    with pytest.raises(InputError, match="between 0 and 1"):
        load_assessor("nli", {"threshold": "high"})


@needs_the_extra
class TestNli(AssessorContract):
    def make(self):
        return load_assessor("nli")


@needs_the_extra
def test_the_model_clears_a_paraphrase_and_not_another_fact(errors):
    source = "She keeps bumping into furniture."
    assert errors(source, "She keeps colliding with furniture.") == []
    assert errors(source, "She enjoys gardening.")


@needs_the_extra
def test_a_folder_without_a_model_is_refused(tmp_path):
    with pytest.raises(InputError, match="cannot be loaded"):
        load_assessor("nli", {"model": str(tmp_path)})
