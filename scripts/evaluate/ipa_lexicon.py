"""Measure the conversion of an IPA dictionary without stress marks.

`agreement DICTIONARY` compares one in the Montreal Forced Aligner's format with the built-in
lexicon. `stress DATA` removes Britfone's stress marks, and compares the inferred stress with them.
"""

import argparse
import re
from pathlib import Path

from festoon_core.text import read_text
from frontend.en.language import EN_US
from frontend.pronunciation.lexicon_file import parse_lexicon, read_lexicon
from frontend.pronunciation.notation import parse_ipa
from frontend.utterance import Pronunciation, find_strongest_syllable


def list_phones(syllables: Pronunciation) -> list[str]:
    return [phone for phones, _ in syllables for phone in phones]


def merge_weak_vowels(syllables: Pronunciation) -> list[str]:
    weak = ("ih", "iy", "ax")
    return ["ax" if p in weak and not stress else p for phones, stress in syllables for p in phones]


def list_consonants(syllables: Pronunciation) -> list[str]:
    return [phone for phone in list_phones(syllables) if phone not in EN_US.phone_set.vowels]


def measure_agreement(path: Path) -> None:
    entries = read_lexicon(path)
    listed = {word: v for word in entries if (v := EN_US.lexicon.list_pronunciations(word))}
    print(f"{len(entries):,} words, {len(listed):,} of them in the built-in lexicon")
    for name, project in [
        ("phones", list_phones),
        ("phones, with unstressed ih, iy and ax as one", merge_weak_vowels),
        ("consonants", list_consonants),
        ("primary stress", find_strongest_syllable),
    ]:
        count = sum(project(entries[w]) in map(project, v) for w, v in listed.items())
        print(f"{count / len(listed):6.1%}  {name}")


def measure_stress(data: Path) -> None:
    [path] = (data / "text/britfone").glob("britfone.main*.csv")
    rows = dict(line.split(", ") for line in read_text(path).splitlines() if "(" not in line)
    entries = parse_lexicon(
        "\n".join(re.sub("[ˈˌ]", "", f"{w} {p}") for w, p in rows.items()), path
    )
    results: dict[bool, list[bool]] = {True: [], False: []}
    for word, ipa in rows.items():
        if len(expected := parse_ipa(ipa, EN_US.phone_set)) > 1 and word in entries:
            is_correct = find_strongest_syllable(entries[word]) == find_strongest_syllable(expected)
            results[word in EN_US.lexicon].append(is_correct)
    for is_listed, flags in results.items():
        kind = "listed" if is_listed else "unlisted"
        print(f"{sum(flags) / len(flags):6.1%} of {len(flags):,} {kind} words of several syllables")


def main() -> None:
    measures = {"agreement": measure_agreement, "stress": measure_stress}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("measure", choices=measures)
    parser.add_argument("path", type=Path)
    arguments = parser.parse_args()
    measures[arguments.measure](arguments.path)


if __name__ == "__main__":
    main()
