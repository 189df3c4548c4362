"""The faults of a scanned record, injected into labelled sentences."""

import random
import re

from msgspec.structs import replace

from clinfid.study.gap_labels import Judgement, Labelled

_ALIKE = "已己 未末 日曰 肺肝 痛病 侧测 予子 体休 干千 肋助 脉泳 压庄 血皿 服眼 入人 ce nh uv il ăa șs țt"
LOOK_ALIKES = {pair[n]: pair[1 - n] for pair in _ALIKE.split() for n in (0, 1)} | {"m": "rn"}
_DIGITS = {"0": "O", "1": "l"}
_VALUE = re.compile(r"(?<![\d.,A-Za-z])\d+(?:[.,]\d+)?")


def _value(written: str, rate: float, dice: random.Random) -> str:
    """38.5 becomes 385 or 38., and 120 becomes 12O."""
    for place, character in enumerate(written):
        if dice.random() < rate:
            if character in ".,":
                return dice.choice([written[:place] + written[place + 1 :], written[: place + 1]])
            return written[:place] + _DIGITS.get(character, "■") + written[place + 1 :]
    return written


def _words(written: str, rate: float, dice: random.Random) -> str:
    """A letter is taken for one like it, or lost."""
    return "".join(LOOK_ALIKES.get(c, "") if c.isalpha() and dice.random() < rate else c for c in written)


def with_noise(case: Labelled, rate: float, seed: int) -> Labelled:
    """Each character is misread with the chance `rate`. A misread number makes the sentence ENC; a letter does not."""
    text = case.text.text
    dice = random.Random(f"{seed} {case.text.id} {text}")
    pieces, done, corrupted = [], 0, False
    for number in _VALUE.finditer(text):
        pieces += [_words(text[done : number.start()], rate, dice), _value(number[0], rate, dice)]
        done, corrupted = number.end(), corrupted or pieces[-1] != number[0]
    noisy = "".join(pieces) + _words(text[done:], rate, dice)
    truth = Judgement("ENC", case.truth.missing | {"value"}) if corrupted else case.truth
    return Labelled(replace(case.text, text=noisy), truth)
