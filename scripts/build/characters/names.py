"""Build the table of given names by sex, and of the endings of unknown names, from Faker's lists.

python -m scripts.build.characters.names
"""

import gzip
import importlib
from collections import Counter, defaultdict
from pathlib import Path

from festoon.story.dialogue.words import get_given_name_sex
from festoon.story.script.cues import MAX_NAME_SUFFIX_LENGTH, NAMES_PATH, remove_accents

ENGLISH_LOCALES = "en_US en_GB en_IE en_NZ"
OTHER_LOCALES = "en en_IN en_KE en_NG es_ES es_MX fr_FR de_DE it_IT pt_BR sv_SE no_NO tr_TR"
ENGLISH_WEIGHT, MODEL_LABELLED_WEIGHT = 3, 10
MIN_MAJORITY, MIN_SUFFIX_COUNT = 0.75, 8


def count_votes() -> dict[str, Counter[str]]:
    """Return each name's weighted count of lists, by sex."""
    votes: dict[str, Counter[str]] = defaultdict(Counter)
    for locale in (*ENGLISH_LOCALES.split(), *OTHER_LOCALES.split()):
        provider = importlib.import_module(f"faker.providers.person.{locale}").Provider
        for sex in ("female", "male"):
            for name in {
                remove_accents(n.lower()) for n in getattr(provider, f"first_names_{sex}")
            }:
                if name.isalpha():
                    votes[name][sex] += ENGLISH_WEIGHT if locale in ENGLISH_LOCALES.split() else 1
    for row in (Path(__file__).parent / "data" / "names.txt").read_text("utf-8").splitlines()[1:]:
        sex, *names = row.split()
        for name in names:
            votes[name][sex] += MODEL_LABELLED_WEIGHT
    for name, counts in votes.items():
        if sex := get_given_name_sex(name):
            counts[sex] += 2 * ENGLISH_WEIGHT
    return votes


def find_majority(counts: Counter[str]) -> str:
    sex, count = counts.most_common(1)[0]
    return sex if count >= MIN_MAJORITY * counts.total() else "unisex"


def main() -> None:
    rows, suffixes = defaultdict(list), defaultdict(Counter)
    for name, counts in sorted(count_votes().items()):
        rows[f"{(sex := find_majority(counts))} name"].append(name)
        for length in range(1, min(len(name), MAX_NAME_SUFFIX_LENGTH + 1)):
            suffixes[f"-{name[-length:]}"][sex] += 1
    for suffix, counts in sorted(suffixes.items()):
        if counts.total() >= MIN_SUFFIX_COUNT:
            rows[f"{find_majority(counts)} suffix"].append(suffix)
    text = "\n".join(f"{label}: {' '.join(names)}" for label, names in sorted(rows.items()))
    NAMES_PATH.write_bytes(gzip.compress(text.encode(), mtime=0))
    print({label: len(names) for label, names in rows.items()})


if __name__ == "__main__":
    main()
