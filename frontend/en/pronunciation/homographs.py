"""The homographs and their readings."""

from functools import cache
from pathlib import Path
from typing import NamedTuple

from frontend.en.pronunciation.morphology import get_s_allomorph
from frontend.pronunciation.syllables import Phones

HOMOGRAPHS_PATH = Path(__file__).with_name("data") / "homographs.tsv"
_ROLES_BY_TAG = {
    **dict.fromkeys(("VBD", "VBN"), ("past", "verb")),
    "VB": ("verb", "present", "guide", "injury"),
    "NN": ("noun", "present", "injury"),
    "JJ": ("adjective", "noun"),
}


class HomographReading(NamedTuple):
    stem: str
    """The singular form, whose classifier the plural shares."""
    role: str
    """A part of speech, such as "verb", or a sense, such as "metal"."""
    phones: Phones
    cues: frozenset[str]
    """Context words that indicate this reading."""


@cache
def load_homographs() -> dict[str, str]:
    """Return the unparsed line of `HOMOGRAPHS_PATH` for each homograph."""
    lines = {}
    for line in HOMOGRAPHS_PATH.read_text("utf-8").splitlines():
        if not line.startswith("#"):
            heading = line.partition("\t")[0]
            lines[heading.removesuffix("(s)")] = lines[heading.replace("(s)", "s")] = line
    return lines


@cache
def list_readings(spelling: str) -> tuple[HomographReading, ...]:
    """Return the readings of the homograph `spelling`, the most frequent first."""
    heading, *cells = load_homographs()[spelling].split("\t")
    stem = heading.removesuffix("(s)")
    readings = []
    for cell in cells:
        role, transcription, *cues = cell.split(": ")
        phones = tuple(transcription.split())
        suffix = () if spelling == stem else get_s_allomorph(phones)
        forms = (cue + plural for cue in "".join(cues).split() for plural in ("", "s"))
        readings.append(HomographReading(stem, role, phones + suffix, frozenset(forms)))
    return tuple(readings)


def find_reading_by_tag(spelling: str, tag: str) -> HomographReading | None:
    """Return the reading that `tag`, a value of `Word.role`, identifies, if there is one."""
    readings = list_readings(spelling)
    if tag in ("DEFAULT", "SENSE_1"):
        return readings[tag == "SENSE_1"]
    for role in _ROLES_BY_TAG.get(tag) or _ROLES_BY_TAG.get(tag[:2], ()):
        if matches := [reading for reading in readings if reading.role == role]:
            return matches[0]
    return None
