"""Compare the rate of authors' italics on detected contrasts with the rate on other words.

python -m scripts.evaluate.contrast_italics DATA

The detector reads the standard-ebooks without their italics. None of them is in its training set.
"""

import argparse
from collections import Counter
from collections.abc import Iterator
from itertools import pairwise
from pathlib import Path

from lxml import etree

from frontend.prominence.contrast.detector import ContrastDetector
from frontend.syntax.stage import parse
from frontend.text.document import read_sentences

CONTENT_POS = {"NOUN", "PROPN", "VERB", "ADJ", "ADV", "NUM"}
MARKUP_TO_SPACES = str.maketrans("*_<>", "    ")


def read_chapter(path: Path) -> tuple[str, list[bool]]:
    """Return the paragraphs as plain text, and a mask of the characters inside <em> elements."""
    text, italic_mask = "", []
    for paragraph in etree.parse(path).iter("{*}p"):
        for node in paragraph.xpath(".//text()"):
            element = node.getparent().getparent() if node.is_tail else node.getparent()
            is_italic = bool(element.xpath("ancestor-or-self::*[local-name()='em']"))
            text += node.translate(MARKUP_TO_SPACES)
            italic_mask += [is_italic] * len(node)
        text += "\n\n"
        italic_mask += [False, False]
    return text, italic_mask


def classify_words(path: Path, detector: ContrastDetector) -> Iterator[tuple[bool, bool, bool]]:
    """Yield (is_content, is_contrastive, is_italic) for each word of the chapter at `path`."""
    text, italic_mask = read_chapter(path)
    sentences = list(read_sentences(text))
    for previous, sentence in pairwise(sentences):
        sentence.previous = previous
    parse(sentences)
    detector.mark(sentences)
    for sentence in sentences:
        for word in sentence.words:
            yield word.pos in CONTENT_POS, word.span < 0, italic_mask[sentence.offset + word.start]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    chapters = parser.parse_args().data.glob("text/standard-ebooks/*/src/epub/text/chapter-*.xhtml")
    detector = ContrastDetector()
    counts = Counter(key for path in sorted(chapters) for key in classify_words(path, detector))
    groups = {
        "other content words": [(True, False)],
        "emphasised words": [(True, True), (False, True)],
        "emphasised content words": [(True, True)],
    }
    rates = {}
    for name, keys in groups.items():
        italic_count = sum(counts[*key, True] for key in keys)
        word_count = italic_count + sum(counts[*key, False] for key in keys)
        rates[name] = rate = italic_count / word_count
        ratio = rate / rates["other content words"]
        print(f"{name}: {italic_count} of {word_count} in italics, {rate:.2%}, {ratio:.1f} times")


if __name__ == "__main__":
    main()
