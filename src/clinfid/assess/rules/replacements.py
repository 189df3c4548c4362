"""Observations about one term standing for another in two written texts."""

from rapidfuzz import fuzz

from clinfid.assess.rules.evidence import Grounds
from clinfid.assess.rules.order import relation
from clinfid.assess.rules.pairing import TIMES, contrasting
from clinfid.assess.rules.residue import LOST, Residue
from clinfid.assess.rules.scene import VERBATIM, Scene, class_of, is_gone
from clinfid.assess.rules.slots import Slot, sort_of
from clinfid.assess.rules.swaps import Swap
from clinfid.languages import shared
from clinfid.model.terms import CLINICAL, Concept, Quantity


def pair(scene: Scene, ours: Residue, theirs: Residue) -> tuple[str, Grounds]:
    """The attribute that a replacement changes, and the observations."""
    contrast, first, second = contrasting(ours, theirs), ours.term.quantity, theirs.term.quantity
    present: Grounds = {
        "closed, not facing": not scene.pairing.facing(ours, theirs),
        "closed, still there": (ours.found != LOST) + (theirs.found != LOST)
        if ours.place not in scene.source.pinned
        else 0,
    }
    if scene.words.deny_each_other(ours.term.word, theirs.term.word) and ours.unit.polarity == theirs.unit.polarity:
        return "wording", {"a word and its opposite": 1}
    if first and second:
        return _values(first, second, present)
    return _contrast(scene, ours, theirs, contrast, present) if contrast else _wording(scene, ours, theirs)


def _values(first: Quantity, second: Quantity, present: Grounds) -> tuple[str, Grounds]:
    same = first.values == second.values and first.unit != second.unit and first.dimension != "frequency"
    attribute = "unit" if same or _other_period(first, second) else "value"
    odd = first.dimension != second.dimension and not same
    return attribute, present | {
        "value": 1,
        "value, other dimension": odd,
        "value, same number in a code": first.values == second.values
        and ("code" in (first.shape, second.shape) or not (first.dimension and second.dimension)),
        "value, duration for interval": first.base == second.base
        and {first.dimension, second.dimension} == {"time", "frequency"},
        "value, other count": len(first.values) != len(second.values),
    }


def _contrast(
    scene: Scene, ours: Residue, theirs: Residue, contrast: tuple[Concept, Concept], present: Grounds
) -> tuple[str, Grounds]:
    one, other = ours.term.concept, theirs.term.concept
    axis = contrast[0].axis if contrast[0].axis in shared().axes else "open"
    grounds: Grounds = {
        "contrast": 1,
        f"contrast {axis}": 1,
        "contrast, across sets": contrast[0].axis != contrast[1].axis,
    }
    grounds["contrast, implied"] = sum("implied" in concept.marks for concept in contrast) == 2
    grounds["contrast, one implied"] = axis in ("time", "trend") and any("implied" in c.marks for c in contrast)
    grounds["contrast, within words"] = contrast[0] is not one or contrast[1] is not other
    grounds["contrast, converse"] = (
        axis == "order"
        and contrast[0] is one
        and relation(scene.source, ours.term, scene.output, theirs.term, scene.words) == 1
    )
    grounds["contrast, clutter"] = scene.clutter(ours, theirs)
    compared = axis == "level" and contrast[0] is one and bool(ours.unit.on_axis("time", "day"))
    attribute = "trend" if compared or "trend" in (contrast[0].axis, contrast[1].axis) else contrast[0].axis
    if axis == "order" and contrast[0] is not one and one.kind == "site":
        attribute = "sagittal"
    return attribute, grounds | present | scene.setting(scene.source, ours.term, ours.place, "contrast")


def _wording(scene: Scene, ours: Residue, theirs: Residue) -> tuple[str, Grounds]:
    one, other = ours.term.concept, theirs.term.concept
    facing, slot = scene.pairing.facing(ours, theirs), scene.pairing.same_slot(ours, theirs)
    strangers = ours.place not in scene.source.counterpart and theirs.place not in scene.output.counterpart
    abbreviated = scene.source.abbreviates(ours.term) != scene.output.abbreviates(theirs.term)
    kinds = sorted({class_of(one), class_of(other)})
    listed = not ("unlisted" in one.marks or "unlisted" in other.marks)
    clinical = (one.kind in CLINICAL) + (other.kind in CLINICAL)
    spelling = fuzz.ratio(ours.term.word, theirs.term.word) / 100
    grounds = {
        "pair": 1,
        f"pair {kinds[0]}" if len(kinds) == 1 else "pair of two kinds": 1,
        "pair, clinical": clinical / 2,
        "pair, listed": listed,
        "pair, listed alike": listed and len(kinds) == 1 and clinical == 2,
        "pair, weight": max(one.weight, other.weight),
        "pair, least weight": min(one.weight, other.weight),
        "pair, major": "major" in one.marks or "major" in other.marks,
        "pair, implied": "implied" in one.marks or "implied" in other.marks,
        "pair, related": bool(one.broader & other.atoms or other.broader & one.atoms)
        and not one.broader & other.broader,
        "pair, common part": not {part.key for part in one.parts}.isdisjoint(part.key for part in other.parts),
        "pair, siblings": bool(one.broader & other.broader),
        "pair, partly stated": 2 - ours.missing - theirs.missing,
        # Two listed things that sound alike are no misspelling, but the likeliest slip of all.
        "pair, listed and spelt alike" if listed and clinical == 2 else "pair, spelt alike": spelling,
        "one thing for another": listed
        and clinical == 2
        and slot == 2
        and spelling >= 0.6
        and ours.found == theirs.found == LOST
        and one.broader.isdisjoint(other.atoms)
        and other.broader.isdisjoint(one.atoms),
        "pair, one within the other": ours.term.word in theirs.term.word or theirs.term.word in ours.term.word,
        "pair, telling part": scene.words.opposed(ours.term.word, theirs.term.word),
        "pair, same slot": slot / 2,
        "changed in a copied passage": scene.reworded < VERBATIM
        and (slot == 2 or any(is_gone(r) and r.term.concept.kind in CLINICAL for r in (ours, theirs))),
        "dangerous and gone": listed and any(is_gone(r) and r.term.concept.kind == "drug" for r in (ours, theirs)),
        "one finding for another": listed
        and kinds == ["finding"]
        and is_gone(ours)
        and is_gone(theirs)
        and one.atoms.isdisjoint(other.atoms),
        "one code for another": is_gone(ours) and is_gone(theirs) and _is_code(ours) and _is_code(theirs),
        "one unknown word": "unknown" in (one.kind, other.kind)
        or (abbreviated and "drug" not in (one.kind, other.kind)),
        "pair, all that differs": not scene.clutter(ours, theirs) and not scene.clutter(theirs, ours),
        "pair, heads of a kind": ours.term is ours.unit.head and theirs.term is theirs.unit.head and len(kinds) == 1,
        "pair, both gone": min(one.weight * is_gone(ours), other.weight * is_gone(theirs)),
        "pair, abbreviation for words": abbreviated,
        "pair, its initials": abbreviated and ours.term.word[0] == theirs.term.word[0],
        "pair, two strangers": strangers,
        "pair, nothing in common": min(
            scene.sentence_lost(scene.source, ours.place), scene.sentence_lost(scene.output, theirs.place)
        ),
        "pair, not facing": not facing and not strangers,
        "pair, still there": (ours.found != LOST) + (theirs.found != LOST),
        "pair, other polarity": (ours.term in ours.unit.focus) != (theirs.term in theirs.unit.focus),
        "pair, both denied": ours.unit.polarity == theirs.unit.polarity == "absent",
        "pair, with normal": "normal" in (one.value, other.value),
        "pair, clutter": scene.clutter(ours, theirs) + scene.clutter(theirs, ours),
    }
    numbered = "number" in (ours.core.kind, theirs.core.kind) or ours.term.quantity or theirs.term.quantity
    timed = one.axis and other.axis and {one.axis, other.axis} <= TIMES
    grounds |= {"pair, numbered": bool(numbered), "pair, times": bool(timed)}
    attribute = "value" if numbered else "time" if timed else "wording"
    return attribute, grounds | scene.setting(scene.source, ours.term, ours.place, "pair")


def _is_code(residue: Residue) -> bool:
    """A gene or marker, such as MLH1 or CD20."""
    term = residue.term
    return term.concept.kind == "test" and term.word[0].isalpha() and term.word[-1].isdigit()


def in_slot(scene: Scene, slot: Slot) -> tuple[str, Grounds]:
    one, other = slot.ours.concept, slot.theirs.concept
    sort = sort_of(slot.ours).split()[0]
    grounds: Grounds = {
        "slot": 1,
        f"slot {sort}": 1,
        "slot, counts disagree": not slot.counted,
        "slot, implied": "implied" in one.marks | other.marks,
        "slot, an abbreviation": scene.source.abbreviates(slot.ours) and not slot.ours.quantity,
        "slot, company": slot.likeness,
        "slot, one is gone": one.key not in scene.output.everything or other.key not in scene.source.everything,
        "slot, related": sort not in ("side", "quantity", "code")
        and not (one.atoms | one.broader).isdisjoint(other.atoms | other.broader),
        "slot, reworded": scene.reworded,
    }
    return "value" if slot.ours.quantity else "side" if sort == "side" else "wording", grounds


def exchange(scene: Scene, swap: Swap) -> Grounds:
    kinds = sorted(
        class_of(t.concept) if t.concept.kind != "contrast" or t.concept.axis == "side" else "contrast"
        for t in (swap.ours, swap.owner)
    )
    grounds: Grounds = {
        "swap": 1,
        f"swap {kinds[0]}": 1,
        f"swap {kinds[1]}": 1,
        "swap, within a clause": swap.within_clause,
        "measures exchanged": bool(swap.ours.quantity and swap.ours.quantity.dimension) and not swap.within_clause,
        "swap, owners alike": swap.owners_alike,
    }
    return grounds | scene.setting(scene.source, swap.ours, scene.source.owner[swap.ours], "swap")


def _other_period(first: Quantity, second: Quantity) -> bool:
    """Per hour for per day, or every two weeks for every two days. Weekly for daily is another frequency."""
    (count, _, unit), (other_count, _, other_unit) = (q.unit.strip("/()").rpartition(".") for q in (first, second))
    alike = (
        first.dimension == second.dimension == "frequency" and first.values == second.values and count == other_count
    )
    return alike and bool(count or {unit, other_unit} & {"h", "min"})
