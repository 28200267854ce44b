"""Measure the voices that the main characters of the labelled books get.

python -m scripts.evaluate.casting DATA [--split train] [--errors]
"""

import argparse
import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from functools import cache
from itertools import pairwise
from pathlib import Path
from statistics import mean

from festoon.story.script.cues import AGE_CLASSES
from festoon.story.script.loading import make_script
from festoon.story.script.model import NARRATOR, Role, Script
from festoon.voices.ranking.ranker import load_ranker
from scripts.build.characters.dataset import (
    LabelledBook,
    LabelledCharacter,
    count_tagged_speakers,
    read_labelled_books,
)

MIN_SECOND_VOICE_SHARE = 0.1
"""A character is split if other voices read this share of its tagged quotations."""
CALIBRATION_BOUNDS = 0, 0.7, 0.9, 1
_load_ranker = cache(load_ranker)


def match_roles(labelled: LabelledBook, script: Script) -> list[list[tuple[Role, int]]]:
    """Return each character's roles with their quotation counts, the most frequent first."""
    speech = [(s.start, s.end, s.speaker) for s in script.lines if s.speaker != NARRATOR]
    matches = []
    for character, counts in zip(
        labelled.characters, count_tagged_speakers(labelled, speech), strict=True
    ):
        if not counts:  # its tags are all pronouns
            pattern = rf"(?:(?:the|his|her|their) )?(?:{'|'.join(map(re.escape, character.names))})"
            for role in script.cast.values():
                if any(re.fullmatch(pattern, name, re.I) for name in (role.name, *role.aliases)):
                    counts[role.name] = 1
                    break
        matches.append([(script.resolve_role(name), n) for name, n in counts.most_common()])
    return matches


def check_voice(
    character: LabelledCharacter, roles: list[tuple[Role, int]]
) -> Iterator[tuple[str, bool]]:
    """Yield each measure that applies to `character`, and whether its voice satisfies it."""
    ranker, voices = _load_ranker(), Counter[str]()
    for role, count in roles:
        voices[role.voice or ""] += count
    yield "has a role", bool(voices)
    if not voices:
        return
    voice, count = voices.most_common(1)[0]
    attributes = ranker.get_attributes(voice)
    is_young = attributes["age"] in ("kid", "teen")
    if character.sex:
        yield "right sex", attributes["sex"] == character.sex
    if character.age == "child":
        yield "child has a young voice", is_young
    elif character.age in ("adult", "old"):
        yield "adult has an adult voice", not is_young
    if character.age == "old":
        yield "old character has an old voice", attributes["age"] == "old"
    if "villain" in character.traits:
        yield "villain has an evil voice", int(attributes["evilness"]) <= 2
    if not character.traits:
        profile = ranker.profiles[ranker.get_voice_index(voice)]
        yield "plain character has a plain voice", not profile.is_caricature
    yield "one voice", 1 - count / voices.total() < MIN_SECOND_VOICE_SHARE


def check_probabilities(character: LabelledCharacter, role: Role) -> Iterator[tuple[float, bool]]:
    """Yield each probability of sex, age or villainy in `role`, and whether its value is right."""
    ages = {"adult", "old"} if character.age == "grown" else {character.age}
    for name, probability in role.probabilities.items():
        value = role.attributes[name]
        if name == "sex" and character.sex:
            yield probability, value == character.sex
        elif name == "age":
            yield probability, AGE_CLASSES[str(value)] in ages
        elif name == "evilness" and "ambiguous" not in character.traits:
            yield probability, "villain" in character.traits


def print_calibration(outcomes: list[tuple[float, bool]]) -> None:
    for low, high in pairwise(CALIBRATION_BOUNDS):
        if selected := [outcome for outcome in outcomes if low < outcome[0] <= high]:
            stated, observed = (mean(column) for column in zip(*selected, strict=True))
            print(f"stated {stated:.0%}, right {observed:.0%} of {len(selected)}")


def print_results(results: dict[str, dict[str, list[bool]]]) -> None:
    """Print a row for each measure of `results[measure][source]`."""
    for measure, by_source in sorted(results.items()):
        total = [result for values in by_source.values() for result in values]
        parts = ", ".join(f"{name} {sum(v)}/{len(v)}" for name, v in by_source.items())
        print(f"{measure:35}{sum(total) / len(total):6.1%} {sum(total)}/{len(total)}  ({parts})")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--split", choices=("train", "test"), default="test")
    parser.add_argument("--source", default="", help="a prefix of the books' names")
    parser.add_argument("--errors", action="store_true", help="print each failure")
    arguments = parser.parse_args()
    results: dict[str, dict[str, list[bool]]] = defaultdict(lambda: defaultdict(list))
    outcomes: list[tuple[float, bool]] = []
    for labelled in read_labelled_books(arguments.data, arguments.split, arguments.source):
        matches = match_roles(labelled, make_script(labelled.book))
        for character, roles in zip(labelled.characters, matches, strict=True):
            outcomes += check_probabilities(character, roles[0][0]) if roles else ()
            for measure, is_satisfied in check_voice(character, roles):
                results[measure][labelled.name.split(":")[0]].append(is_satisfied)
                if arguments.errors and not is_satisfied:
                    cast = [(role.name, role.voice, count) for role, count in roles]
                    print(measure, labelled.name, character.names[0], cast, sep="\t")
    print_results(results)
    print_calibration(outcomes)


if __name__ == "__main__":
    main()
