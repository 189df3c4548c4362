"""Seeded damage to texts and files. CLINFID_FUZZ=100 makes each test a hundred times as long."""

import os
import random
import re

ROUNDS = int(os.environ.get("CLINFID_FUZZ", "1"))
NUMBERS = (
    "0 00 1 2 7 12 14 100 0.5 .5 5. 0,5 1,000 1.000 1.000,5 1e9 1e999 10^9 10^999 10⁹ 10⁻³ 1/2 1/0 0/0 120/80 "
    "1:1000 ½ ¼ ² ③ Ⅲ IV ٣ １２ ３．５ -2 +3 2-3 3-2 2x3 2×3×4 1-0-1 5'11 12:30 25:61 2024-02-30 "
    "01/02/03 999999999999999999999999 "
    "0.000000000000000000000001 % ‰ ° °C °F < > ≤ ≥ ~ ± - – / x × + ( ) , . : ; ^ * = mg g mcg µg kg ml L mm cm m mmHg "
    "mmol/L mg/dL mg/kg/h IU /min h q8h q0h bid tid T2N0M0 L4-L5 B12 pH"
)
WORDS = {
    "en": "zero one two eleven twenty hundred thousand million half quarter third dozen point oh and a an to by "
    "over of out per every times once twice daily hours days weeks years old minus percent degrees units tablets "
    "grade stage between than less first no sorry glucose creatinine temperature warfarin nodule left",
    "ro": "zero un o doi două unsprezece douăzeci sute mie mii milioane jumătate sfert virgulă și de la pe cu din ori "
    "dată zi ore zile ani minus sută grade unități comprimate gradul stadiul între sub peste fără pardon glicemie "
    "creatinină temperatura warfarină nodul stâng",
    "zh": "零 〇 一 二 两 三 十 廿 百 千 万 亿 半 点 分之 百分之 负 第 至 到 乘 比 每 次 日 天 小时 周 年 月 岁 "
    "度 级 期 片 毫克 厘米 单位 余 多 约 以上 无 血糖 肌酐 体温 华法林 结节 左 ， 。 、",
}
SPLINTERS = [
    *(bytes([byte]) for byte in b"\0\xff\n\r\t \"',;:|^~\\&<>[]{}-#*!%0"),
    *(b"\n\n", b"null", b"true", b"[]", b"{}", b'""', b"-1", b"1e999", b"nan", b"9" * 30, b"9" * 5000, b"\\ud800"),
    *(b"-->", b"---\n", b"\n  - ", b"\xef\xbb\xbf", "²".encode(), "\u2028".encode(), "肝".encode()),
]


def quantities(dice: random.Random, lang: str) -> tuple[str, str]:
    """A jumble of numbers, units and the words around them, and the same with a few pieces changed."""
    pools = NUMBERS.split(), WORDS[lang].split()
    pieces = [dice.choice(dice.choice(pools)) + dice.choice(("", " ", " ")) for _ in range(dice.randint(1, 12))]
    changed = [piece if dice.random() < 0.75 else dice.choice(dice.choice(pools)) + " " for piece in pieces]
    return "".join(pieces), "".join(changed)


def damaged(dice: random.Random, raw: bytes) -> bytes:
    for _ in range(dice.randint(1, 3)):
        # Whole values are replaced as often as single bytes, since that gets past the syntax.
        spans = [found.span() for found in re.finditer(rb'"[^"\n]*"|[\w.]+|\[[^][]*\]|\{[^{}]*\}', raw)]
        start = dice.randrange(len(raw) + 1)
        start, end = dice.choice(spans) if spans and dice.random() < 0.6 else (start, start + dice.choice((0, 1, 20)))
        piece = dice.choice([b"", raw[start:end] * 2, *dice.sample(SPLINTERS, 6)])
        raw = raw[:start] + piece + (raw[end:] if dice.random() < 0.95 else b"")
    return raw
