"""Build the word-class table of the dialogue analysis from WordNet.

python -m scripts.build.word_classes /usr/share/wordnet
"""

import argparse
import gzip
from collections import Counter, defaultdict
from collections.abc import Iterator
from pathlib import Path

from festoon.story.dialogue.words import WORD_CLASSES_PATH, WordClass

PARTS_OF_SPEECH = {
    "noun": WordClass.NOUN,
    "verb": WordClass.VERB,
    "adj": WordClass.ADJECTIVE,
    "adv": WordClass.ADVERB,
}
SYNSET_TYPES = {"1": "noun", "2": "verb", "3": "adj", "4": "adv", "5": "adj"}
ANIMATE_CLASSES = {"05": WordClass.ANIMAL, "18": WordClass.PERSON}  # by lexicographer file
MIN_PART_OF_SPEECH_SHARE = 0.15


def read_rows(path: Path) -> Iterator[list[str]]:
    return (line.split() for line in path.read_text().splitlines() if not line.startswith(" "))


def read_senses(wordnet: Path, part_of_speech: str) -> dict[str, list[str]]:
    """Map each word to its senses' lexicographer files, by frequency, without proper names."""
    synsets = {
        row[0]: (row[1], {word.split("(")[0] for word in row[4 : 4 + 2 * int(row[3], 16) : 2]})
        for row in read_rows(wordnet / f"data.{part_of_speech}")
    }
    senses = {
        row[0]: [synsets[key][0] for key in row[-int(row[2]) :] if row[0] in synsets[key][1]]
        for row in read_rows(wordnet / f"index.{part_of_speech}")
        if row[0].replace("-", "").isalpha()
    }
    return {word: files for word, files in senses.items() if files}


def classify_words(wordnet: Path) -> dict[str, WordClass]:
    """Map each word to its classes, omitting its rare parts of speech."""
    counts: dict[str, Counter[str]] = defaultdict(Counter)
    for key, _, count in read_rows(wordnet / "cntlist.rev"):
        word, sense = key.split("%")
        counts[word][SYNSET_TYPES[sense[0]]] += int(count)
    classes: dict[str, WordClass] = defaultdict(lambda: WordClass(0))
    for part_of_speech, word_class in PARTS_OF_SPEECH.items():
        for word, files in read_senses(wordnet, part_of_speech).items():
            if part_of_speech == "verb":
                classes[word.removesuffix("e") + "ed"] |= WordClass.PAST
            if counts[word][part_of_speech] + 1 >= MIN_PART_OF_SPEECH_SHARE * counts[word].total():
                classes[word] |= word_class | ANIMATE_CLASSES.get(files[0], WordClass(0))
    for form, *_ in read_rows(wordnet / "verb.exc"):
        if form.isalpha() and not form.endswith(("ing", "s")):
            classes[form] |= WordClass.PAST
    return classes


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("wordnet", type=Path, help="the directory of WordNet 3's database files")
    words = defaultdict(list)
    for word, word_class in sorted(classify_words(parser.parse_args().wordnet).items()):
        words[word_class.value].append(word)
    table = "".join(f"{flags} {' '.join(words[flags])}\n" for flags in sorted(words))
    WORD_CLASSES_PATH.write_bytes(gzip.compress(table.encode(), mtime=0))


if __name__ == "__main__":
    main()
