"""A script of carrier sentences, for recording real emphasis.

The three templates are those of the corpus that Badino, Clark and Wester trained on (section 3.2).
"""

import random
from itertools import chain, count, islice

TEMPLATES = (
    "It was *{first}* who did it.",
    "No, it was *{second}* who did it!",
    "It was *{second}*, not *{first}*.",
)
NAMES = """
    Abigail Adele Alice Amanda Andrew Angus Ann Arthur Audrey Barbara Bernard Beth Bob Brooke Bruce
    Caroline Charles Chester Chloe Claire Clyde Craig Daphne Dave Denise Diane Doug Dwight Earl
    Edith Elaine Elizabeth Eugene Eve Fiona Floyd Frank Fred Garth George Gloria Grace Guy Hank
    Heather Hope Howard Hugh Ian Irene Isaac Jacques James Jennifer Joan John Joyce Judy Kate Keith
    Kirk Laura Leroy Louise Luke Madge Mark Matthew Michelle Mike Mitch Nathan Neil Nicole Oliver
    Oscar Owen Patricia Paul Pearl Peggy Philip Quentin Rachel Ralph Rebecca Roy Ruth Samantha Scott
    Sharon Shirley Simon Steve Susan Thelma Theodore Tom Troy Vanessa Victor Vivian Walter Wendy
    Woody Yolanda Yvonne Zach Zoe
""".split()  # noqa: SIM905
"""Together they have every phone, and stress on the first, second and last syllable."""


def format_script(sentence_count: int, festvox: bool = False) -> str:
    """Return the lines of a metadata.csv or, with `festvox`, of a txt.done.data.

    Every name is used once before any is repeated.
    """
    rng = random.Random(0)
    names = chain.from_iterable(rng.sample(NAMES, len(NAMES)) for _ in count())
    pairs = (pair for pair in zip(names, names, strict=True) if pair[0] != pair[1])
    texts = (template.format(first=a, second=b) for a, b in pairs for template in TEMPLATES)
    line = '( carrier_{:04} "{}" )\n' if festvox else "carrier_{:04}|{}\n"
    return "".join(line.format(*pair) for pair in enumerate(islice(texts, sentence_count), 1))
