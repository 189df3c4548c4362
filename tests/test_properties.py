"""What must hold for any text, in all three languages."""

import re

import jiwer
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from num2words import num2words

import clinfid

quick = settings(max_examples=60, derandomize=True, deadline=None, database=None)

# Sentences with slots. Each template has words of its own, so that the sentences are independent.
TEMPLATES = {
    "en": [
        "There is a {number} {length} {finding} in the {side} kidney.",
        "{negation} pericardial effusion.",
        "Takes {drug} {number} {mass} twice daily.",
        "The {side} knee shows {unknown}.",
    ],
    "ro": [
        "Rinichiul {side} prezintă un {finding} de {number} {length}.",
        "{negation} revărsat pericardic.",
        "Primește {drug} {number} {mass} de două ori pe zi.",
        "Genunchiul {side} prezintă {unknown}.",
    ],
    "zh": [
        "{side}肾见{finding}，直径{number}{length}。",
        "{negation}心包积液。",
        "予{drug}{number}{mass}，每日两次。",
        "{side}膝见{unknown}。",
    ],
}
SHARED = {"number": ["2", "7", "14", "41", "150", "0.5"], "length": ["mm", "cm"], "mass": ["mg", "mcg", "g"]}
WORDS = {
    "en": SHARED
    | {
        "side": ["left", "right"],
        "negation": ["No", "There is"],
        "finding": ["cyst", "stone", "abscess", "nodule"],
        "drug": ["warfarin", "digoxin", "hydralazine", "hydroxyzine"],
        "unknown": ["blorvage", "quintrosity", "swelling"],
    },
    "ro": SHARED
    | {
        "side": ["stâng", "drept"],
        "negation": ["Fără", "Există"],
        "finding": ["chist", "calcul", "abces", "nodul"],
        "drug": ["warfarină", "digoxin", "hidralazină", "hidroxizină"],
        "unknown": ["blorvaj", "chintrozitate", "tumefacție"],
    },
    "zh": SHARED
    | {
        "side": ["左", "右"],
        "negation": ["未见", "可见"],
        "finding": ["囊肿", "结石", "脓肿", "结节"],
        "drug": ["华法林", "地高辛", "他巴唑", "地巴唑"],
        "unknown": ["饕餮", "魍魉", "肿胀"],
    },
}
languages = pytest.mark.parametrize("lang", TEMPLATES)


def fillings(data, lang):
    return [
        {slot: data.draw(st.sampled_from(WORDS[lang][slot])) for slot in re.findall(r"{(\w+)}", template)}
        for template in TEMPLATES[lang]
    ]


def sentences(lang, filled):
    return [template.format(**slots) for template, slots in zip(TEMPLATES[lang], filled, strict=True)]


def changed(data, lang, filled):
    place = data.draw(st.integers(0, len(filled) - 1))
    slot = data.draw(st.sampled_from(sorted(filled[place])))
    other = data.draw(st.sampled_from([word for word in WORDS[lang][slot] if word != filled[place][slot]]))
    return [slots | {slot: other} if index == place else slots for index, slots in enumerate(filled)]


def profile(result):
    return result.cp, result.cpr, result.cif_strict, result.ccer_100, sorted(error.type for error in result.errors)


def any_text(lang):
    """Clinical words, cues, numbers and marks in any order, and any characters at all."""
    pieces = [word for words in WORDS[lang].values() for word in words]
    pieces += re.findall(r"[^\s{}]+", " ".join(TEMPLATES[lang]))
    pieces += [
        *".,:;?/-+()x%\n ",
        "0",
        "1",
        "10^9",
        "10⁹",
        "½",
        "Ⅲ",
        "q",
        "a",
        "per",
        "sorry",
        "一",
        "半",
        "点",
        "pe",
        "o",
    ]
    piece = st.sampled_from(pieces) | st.text(max_size=3)
    return st.builds(str.join, st.sampled_from([" ", ""]), st.lists(piece, max_size=25))


@languages
@quick
@given(st.data())
def test_changing_any_number_unit_side_negation_or_word_is_noticed(lang, data):
    filled = fillings(data, lang)
    reference, output = (" ".join(sentences(lang, slots)) for slots in (filled, changed(data, lang, filled)))
    assert clinfid.score(reference, output, lang=lang).errors


@languages
@quick
@given(st.data())
def test_reordering_sentences_changes_no_clinical_score(lang, data):
    filled = fillings(data, lang)
    reference = " ".join(sentences(lang, filled))
    output = sentences(lang, data.draw(st.sampled_from([filled, changed(data, lang, filled)])))
    reordered = data.draw(st.permutations(output))
    assert profile(clinfid.score(reference, " ".join(reordered), lang=lang)) == profile(
        clinfid.score(reference, " ".join(output), lang=lang)
    )


@languages
@quick
@given(st.data())
def test_identical_texts_give_no_error(lang, data):
    text, context = data.draw(any_text(lang)), data.draw(st.just("") | any_text(lang))
    result = clinfid.score(text, text, lang=lang, context=context)
    assert result.errors == ()
    assert result.cp in (1, None)


@languages
@pytest.mark.parametrize("protocol", ["transcription", "summary"])
@quick
@given(st.data())
def test_spans_slice_the_original_texts(lang, protocol, data):
    reference, output, context = (data.draw(any_text(lang)) for _ in range(3))
    result = clinfid.score(
        reference, output, lang=lang, protocol=protocol, context=context[:: data.draw(st.sampled_from([1, 99]))]
    )
    quotes = [(unit.span, reference) for unit in clinfid.units(reference, lang=lang)]
    for found in (*result.errors, *(change for error in result.errors for change in error.changes)):
        quotes += [(found.reference, reference), (found.output, output)]
    assert all(quote.text == text[quote.start : quote.end] != "" for quote, text in quotes if quote)
    assert 0 <= result.risk <= 1


@quick
@given(st.text(), st.text())
def test_any_string_gives_a_result_or_a_clear_refusal(reference, output):
    try:
        outcome = clinfid.score(reference, output).lang
    except clinfid.InputError as refusal:
        outcome = str(refusal)
    assert outcome in TEMPLATES or "not supported" in outcome


@quick
@given(*[st.lists(st.sampled_from(["no", "fever", "38.5", "left", "knee", "stâng"]), min_size=n) for n in (1, 0)])
def test_wer_is_jiwers(reference, output):
    written = clinfid.score(", ".join(reference).upper(), " ".join(output) + ".", lang="en")
    assert written.wer == pytest.approx(jiwer.wer(" ".join(reference), " ".join(output)))


@quick
@given(st.text("左右肾未见结石", min_size=1), st.text("左右肾未见结石"))
def test_chinese_wer_is_jiwers_cer(reference, output):
    assert clinfid.score(reference + "。", output, lang="zh").wer == pytest.approx(jiwer.cer(reference, output))


@pytest.mark.parametrize(("lang", "sentence"), [("en", "heparin {} units"), ("ro", "heparină {} unități")])
@quick
@given(st.integers(2, 99_999))
def test_a_spoken_number_is_its_digits(lang, sentence, number):
    spoken = num2words(number, lang=lang).replace(",", "")
    (unit,) = clinfid.units(sentence.format(spoken), lang=lang)
    assert [term.quantity.values for term in unit.terms if term.quantity] == [(number,)]
