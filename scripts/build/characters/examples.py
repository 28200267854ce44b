"""Training examples: the evidence that Festoon finds for each labelled character."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import groupby
from typing import NamedTuple

from festoon.story.dialogue.attribution import attribute_book
from festoon.story.script.channels import Evidence
from festoon.story.script.evidence import collect_evidence
from scripts.build.characters.dataset import LabelledBook, LabelledCharacter, count_tagged_speakers

MAX_NOVEL_LENGTH, PART_LENGTH = 200_000, 100_000
"""In characters. The start of a novel is cut into parts, each of which gives its own examples."""


class Example(NamedTuple):
    book: str
    character: LabelledCharacter
    evidence: Evidence


def collect_examples(labelled: LabelledBook) -> Iterator[Example]:
    paragraphs = labelled.book.paragraphs
    origin = paragraphs[0].start
    start = [paragraph for paragraph in paragraphs if paragraph.start - origin < MAX_NOVEL_LENGTH]
    for _, part in groupby(start, lambda paragraph: (paragraph.start - origin) // PART_LENGTH):
        stories = attribute_book(replace(labelled.book, paragraphs=tuple(part)))
        evidence = [collect_evidence(story) for story in stories]
        quotations = (
            (quotation.start, quotation.end, (number, turn.speaker))
            for number, story in enumerate(stories)
            for turn in story.turns
            for quotation in turn.quotations
        )
        speakers = count_tagged_speakers(labelled, quotations)
        for character, counts in zip(labelled.characters, speakers, strict=True):
            for (number, index), _ in counts.most_common(1):
                yield Example(labelled.name, character, dict(evidence[number][index]))
