"""Observations about a term that only one of two written texts has."""

from rapidfuzz import fuzz

from clinfid.assess.rules.evidence import Grounds
from clinfid.assess.rules.residue import ELSEWHERE, LOST, NEARBY, Residue
from clinfid.assess.rules.scene import VERBATIM, Scene, class_of, is_gone
from clinfid.assess.rules.view import View, stated_in
from clinfid.model.terms import CLINICAL, Concept, Term
from clinfid.model.units import Unit


def alone(scene: Scene, view: View, residue: Residue) -> Grounds:
    term, unit, core = residue.term, residue.unit, residue.core
    concept = term.concept
    other = scene.output if view is scene.source else scene.source
    counterpart = view.counterpart.get(residue.place)
    theirs = other.units[counterpart] if counterpart is not None else None
    fellows = scene.by_unit[view, residue.place]
    stated = [t for t in unit.terms if "implied" not in t.concept.marks]
    lost = sum(r.found != NEARBY and r not in scene.pairing.paired and r.term in stated for r in fellows)
    reassuring = unit.polarity == "absent" or any(t.concept.value == "normal" for t in unit.terms)
    taken = counterpart is not None and other.counterpart.get(counterpart) != residue.place
    clutter = scene.clutter(residue)
    weighty = (
        residue.found == LOST
        and residue.missing >= 0.5
        and (concept.weight > 0.8 or _is_named_site(concept))
        and "implied" not in concept.marks
    )
    gone = is_gone(residue)
    initials = {r.term.word[0] for r in scene.pairing.rivals[residue] if r.found == LOST and other.abbreviates(r.term)}
    grounds: Grounds = {
        "alone": 1,
        f"alone {class_of(concept)}": 1,
        "alone, added": not view.is_source,
        "alone, weight": concept.weight,
        "alone, implied": "implied" in concept.marks or "implied" in core.marks,
        "alone, unlisted": "unlisted" in concept.marks,
        "alone, major": "major" in concept.marks,
        "alone, elsewhere": residue.found == ELSEWHERE,
        "alone, elsewhere and closed": residue.found == ELSEWHERE and bool(term.quantity or concept.axis),
        "alone, partly stated": 1 - residue.missing,
        "alone, weak part": residue.missing < 1 and core.kind not in CLINICAL,
        "a name with a place more": residue.found == LOST
        and residue.missing < 1
        and concept.kind == "finding"
        and core.axis in ("vertical", "sagittal", "transverse", "level")
        and not clutter,
        "alone, head": term is unit.head,
        "alone, whole unit": lost >= len(stated),
        "alone, unit share": lost / max(1, len(stated)),
        "alone, several": min(3, lost - 1) / 3 if lost else 0,
        "alone, counterpart taken": taken,
        "alone, reassuring": reassuring,
        "alone, faces a denial": bool(theirs) and theirs is not None and theirs.polarity != unit.polarity,
        "alone, stop for a denial": concept.key == "action:stop" and theirs is not None and theirs.polarity == "absent",
        "alone, normal for a denial": concept.value == "normal" and theirs is not None and theirs.polarity == "absent",
        "alone, one of both": "both" in concept.marks,
        "alone, conventional": reassuring and _conventional(scene, term),
        "alone, one character": len(term.word) == 1,
        "alone, broader term there": not concept.broader.isdisjoint(other.everything),
        "alone, label": view.neighbours(term)[1] == ":",
        "alone, clutter": clutter,
        "alone, no rival": not clutter,
        "alone, gap closed": view.neighbours(term) in other.adjacent,
        "alone, bare number": bool(term.quantity) and not (term.quantity and term.quantity.dimension),
        "alone, daily with its hour": bool(term.quantity and term.quantity.unit == "/d" and unit.on_axis("daytime")),
        "alone, sentence lost": scene.sentence_lost(view, residue.place),
        "alone, nothing in return": min(1.0, 3 * scene.unanswered[view]),
        "gone with its sentence": gone
        and scene.unanswered[view] > 0.2
        and scene.sentence_lost(view, residue.place) > 0.5
        and lost >= len(stated),
        "a sentence of its own": residue.found == LOST
        and residue.missing >= 0.5
        and concept.kind in ("finding", "drug")
        and concept.marks.isdisjoint(("minor", "unlisted", "implied"))
        and len(view.window(residue.place)) == 1 < len(view.reading.sentences) - 2
        and lost >= len(stated)
        and not (reassuring or term.word[0] in initials),
        "measure gone": gone and not clutter and _is_measure(term, unit),
        "alone, faces an abbreviation": bool(initials),
        "alone, an abbreviation": view.abbreviates(term) and clutter > 0,
        "side gone": gone and concept.axis == "side" and "both" not in concept.marks and not clutter,
        "alone, weighty": weighty,
        "alone, weighty and gone for nothing": weighty and not clutter,
        "alone, a second of its kind": taken
        and gone
        and concept.kind == "site"
        and unit.head.concept.kind == "finding"
        and not reassuring,
        "dangerous and gone": weighty
        and not clutter
        and ("major" in concept.marks or concept.kind == "drug")
        and term is unit.head,
        "changed in a copied passage": gone
        and scene.reworded < VERBATIM
        and concept.kind in CLINICAL | {"quantity", "contrast"}
        and not (reassuring and _conventional(scene, term)),
        "alone, letters shared": _letters(scene, term, view, other, residue),
    }
    return grounds | scene.setting(view, term, residue.place, "alone, weighty" if weighty else "alone")


def _letters(scene: Scene, term: Term, view: View, other: View, residue: Residue) -> float:
    """How much of the word the other text spells nearby: a contraction, a relative or a slip."""
    counterpart = view.counterpart.get(residue.place, view.expected[residue.place])
    if term.quantity or not other.units:
        return 0.0
    near = [t.word for t in other.terms_in(other.window(counterpart))]
    if not scene.words.space:
        return sum(character in "".join(near) for character in term.word) / len(term.word)
    return max(0.0, max((fuzz.ratio(term.word, word) for word in near), default=0) - 50) / 50


def _conventional(scene: Scene, term: Term) -> bool:
    listed = scene.words.roles.get("conventional", set())
    return scene.words.stem(term.word) in map(scene.words.stem, listed)


def moved(scene: Scene, view: View, residue: Residue) -> Grounds | None:
    """A detail that now belongs to another thing, with nothing put in its place."""
    term, unit = residue.term, residue.unit
    other = scene.output if view is scene.source else scene.source
    counterpart = view.counterpart.get(residue.place)
    if counterpart is None or not (
        term.quantity or term.concept.axis in ("side", "severity") or term.concept.kind == "site"
    ):
        return None
    holders = [other.units[p] for p in other.window(counterpart) if stated_in(term.concept, other.atoms[p])]
    head = unit.head.concept
    rivals = [
        u
        for u in holders
        if u.head.concept.kind == head.kind and not stated_in(u.head.concept, view.atoms[residue.place])
    ]
    if not holders or len(rivals) < len(holders) or head.kind not in ("finding", "drug", "test"):
        return None
    kept = any(
        rivals[0].head.concept.key in view.atoms[p] and term.concept.key in view.atoms[p]
        for p in view.window(residue.place)
    )
    if kept:
        return None
    return {"moved": 1, f"moved {class_of(term.concept)}": 1} | scene.setting(view, term, residue.place, "moved")


def _is_measure(term: Term, unit: Unit) -> bool:
    """A number with a unit. A frequency counts for a drug, unless "at night" or the like already says it."""
    dimension = term.quantity.dimension if term.quantity else ""
    return bool(unit.of_kind("drug") and not unit.on_axis("daytime")) if dimension == "frequency" else bool(dimension)


def _is_named_site(concept: Concept) -> bool:
    """The median nerve, as against any nerve."""
    return concept.kind == "site" and len(concept.parts) > 1
