"""A linear classifier that chooses a homograph's reading from its context.

A score sums reading-specific weights and weights shared by all readings with the same role, so "to
desert them" is a verb even if no training sentence has that verb.
"""

import json
import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import cache
from itertools import repeat
from pathlib import Path
from typing import NamedTuple

from frontend.en.pronunciation.homographs import HomographReading, list_readings
from frontend.pronunciation.hash_table import HashTable
from frontend.utterance import Word

WEIGHTS_PATH = Path(__file__).with_name("data") / "homographs.table"
SHARED_ROLES = frozenset({"noun", "verb", "adjective", "name"})
CONTEXT_WORDS = 10  # on each side
NEAR_CONTEXT_WORDS = 3
BOUNDARY_WORD = Word("|", tag="|", pos="|")
AUXILIARY = re.compile(
    r"(?P<perfect>(have|has|had)(n't)?|having|.+'ve)"
    r"|(?P<be>(is|are|was|were)(n't)?|am|be|been|being|.+'(m|re))"
    r"|(?P<bare>(do|does|did|could|would|should|might|must)(n't)?|will|shall|may|can|cannot|let"
    r"|please|(ca|wo|sha)n't|.+'ll)"
    r"|(?P<to>to)"
)

type WeightLookup = Callable[[str], Mapping[str, float]]
"""Returns the feature weights of one weight group."""


class HomographContext(NamedTuple):
    grammar: list[str]
    """Features whose weights can be shared between homographs."""
    neighbors: list[str]
    """The words within `CONTEXT_WORDS`, whose weights are specific to the homograph."""
    near_neighbors: list[str]


@cache
def _load_weight_table() -> HashTable:
    return HashTable(WEIGHTS_PATH)


@cache
def _load_bundled_weights(group: str) -> dict[str, float]:
    return json.loads(_load_weight_table().get(group) or "{}")


def choose_reading(
    spelling: str, context: HomographContext, get_weights: WeightLookup = _load_bundled_weights
) -> HomographReading:
    def compute_score(reading: HomographReading) -> float:
        return sum(
            sum(map(get_weights(group).get, features, repeat(0)))
            for group, features in group_features(reading, context)
        )

    return max(list_readings(spelling), key=compute_score)


def group_features(
    reading: HomographReading, context: HomographContext
) -> Iterator[tuple[str, list[str]]]:
    """Yield (weight group, active features) for `reading` in `context`."""
    if reading.role != list_readings(reading.stem)[0].role:  # the first reading is the baseline
        yield f"{reading.stem} {reading.role}", context.grammar + context.neighbors
    if reading.role in SHARED_ROLES:
        yield reading.role, context.grammar
    if cues := reading.cues.intersection(context.neighbors):
        is_near = not cues.isdisjoint(context.near_neighbors)
        yield "cues", ["far", "several"][: len(cues)] + ["near"] * is_near


def extract_context(words: Sequence[Word], index: int) -> HomographContext:
    word = words[index]
    left = words[max(0, index - CONTEXT_WORDS) : index]
    right = words[index + 1 : index + 1 + CONTEXT_WORDS]
    left = [other for other in left if other.sentence == word.sentence]
    right = [other for other in right if other.sentence == word.sentence]
    neighbors = [other.text.lower() for other in left + right]
    grammar = _extract_sequence_features(left, word, right) + _extract_tense_features(left, right)
    for child in (other for other in left + right if other.head == index):
        grammar += [f"child={child.deprel}", f"childword={child.text.lower()}"]
    if word.head >= 0:
        head = words[word.head]
        grammar += [f"head={word.deprel} {head.tag}", f"headword={head.text.lower()}"]
    near = neighbors[max(0, len(left) - NEAR_CONTEXT_WORDS) : len(left) + NEAR_CONTEXT_WORDS]
    return HomographContext(list(dict.fromkeys(grammar)), list(dict.fromkeys(neighbors)), near)


def _extract_sequence_features(left: list[Word], word: Word, right: list[Word]) -> list[str]:
    """Use `word` and two words on each side; punctuation replaces the word beyond it."""
    second_last, last = [BOUNDARY_WORD, BOUNDARY_WORD, *left][-2:]
    following, second_next = [*right, BOUNDARY_WORD, BOUNDARY_WORD][:2]
    opening = (last.punctuation + word.opening)[-1:]
    closing = (word.punctuation + following.opening)[:1]
    before, before_tag = opening or last.text.lower(), opening or last.tag
    after, after_tag = closing or following.text.lower(), closing or following.tag
    is_initial = opening or last is BOUNDARY_WORD
    case = "lower" if word.text.islower() else "opens" if is_initial else "capital"
    return [
        "=",
        f"word={word.text.lower()} {word.pos}",
        f"case={case}",
        f"pos={word.pos}",
        f"tag={word.tag}",
        f"quoted={word.quoted} {word.tag}",
        f"deprel={word.deprel}",
        f"-1={before}",
        f"+1={after}",
        f"-2={second_last.text.lower()}",
        f"+2={second_next.text.lower()}",
        f"-2-1={second_last.text.lower()} {before}",
        f"-1+1={before} {after}",
        f"-1tag={before_tag}",
        f"+1tag={after_tag}",
        f"-1pos={opening or last.pos} {word.pos}",
        f"+1pos={word.pos} {closing or following.pos}",
        f"-2-1tag={second_last.tag} {before_tag}",
        f"-1+1tag={before_tag} {after_tag}",
        f"+1+2tag={after_tag} {second_next.tag}",
        f"+1case={case} {not closing and following.text[:1].isupper()}",
    ]


def _extract_tense_features(left: list[Word], right: list[Word]) -> list[str]:
    """Use the nearest verbs, whose tense "read" tends to share."""
    verbs_before = (word for word in reversed(left) if word.tag.startswith(("VB", "MD")))
    earlier = next(verbs_before, BOUNDARY_WORD)
    later = next((word for word in right if word.tag in ("VBD", "VBP", "VBZ", "MD")), BOUNDARY_WORD)
    return [
        f"-verb={earlier.tag}",
        f"-verbword={earlier.text.lower()}",
        f"+verb={later.tag}",
        f"auxiliary={_classify_auxiliary(left)}",
    ]


def _classify_auxiliary(left: list[Word]) -> str:
    """Return the class of the governing auxiliary: "have you ever read" is "perfect"."""
    for word in reversed(left):
        if word.punctuation:
            break
        if match := AUXILIARY.fullmatch(word.text.lower()):
            return match.lastgroup or ""
        if word.tag not in ("RB", "PRP", "NNP") and word.text not in ("all", "both", "just"):
            break
    return "none"
