"""Readers for the speaker annotations of PDNC and LitBank."""

import ast
import csv
import re
from bisect import bisect_right
from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from festoon.story.books.book import Book
from festoon.story.books.plain import parse_plain_text
from festoon.story.books.reader import read_book
from festoon.story.dialogue.analysis import Story
from festoon.story.dialogue.character_list import normalize_name
from festoon.story.dialogue.forms import get_form_key
from festoon.story.dialogue.turns import Turn

TEST_NOVELS = (
    "Persuasion",
    "TheAgeOfInnocence",
    "TheAwakening",
    "TheManWhoWasThursday",
    "TheSportOfTheGods",
)
"""Held out for the reported figures: do not inspect their errors."""
DEVELOPMENT_NOVELS = ("NorthangerAbbey", "TheGambler", "TheInvisibleMan", "ThePictureOfDorianGray")
# The Project Gutenberg numbers of the LitBank excerpts from novels in any release of PDNC.
PDNC_GUTENBERG_IDS = {11, 45, 105, 158, 160, 174, 208, 541, 730, 1245, 1342, 1695, 2641, 2891, 5230}

NARRATOR_LABEL, UNKNOWN_LABEL = "_narrator", "_unknown"
"""A speaker that starts with an underscore is no character, as in PDNC."""

type TokenPosition = tuple[int, int]
"""(sentence index, token index)"""


class AnnotatedQuotation(NamedTuple):
    spans: list[tuple[int, int]]
    speaker: str
    is_explicit: bool = False


@dataclass
class AnnotatedBook:
    name: str
    book: Book
    quotations: list[AnnotatedQuotation]
    aliases: dict[str, str]
    """The annotated character for each normalized name."""
    major_character_sexes: dict[str, str]
    referents: dict[int, str]
    """The annotated character for the end offset of each mention."""
    genre: str = "adult novel"


def read_pdnc(directory: Path) -> AnnotatedBook:
    # Sorted by importance, so that a shared alias goes to the more important character.
    characters = sorted(
        _read_csv(directory / "character_info.csv"),
        key=lambda row: (
            row["Gender"] != "X",
            row["Category"] != "minor",
            row["Category"] == "major",
        ),
    )
    aliases = {
        normalize_name(alias): row["Main Name"]
        for row in characters
        for alias in (row["Main Name"], *ast.literal_eval(row["Aliases"]))
    }
    quotations = [
        AnnotatedQuotation(
            ast.literal_eval(row["quoteByteSpans"]),
            aliases.get(normalize_name(row["speaker"]), row["speaker"]),
            row["quoteType"] == "Explicit",
        )
        for row in _read_csv(directory / "quotation_info.csv")
    ]
    sexes = {
        row["Main Name"]: {"M": "male", "F": "female"}[row["Gender"]]
        for row in characters
        if row["Category"] == "major" and row["Gender"] in "MF"
    }
    book = read_book(directory / "novel_text.txt")
    return AnnotatedBook(directory.name, book, quotations, aliases, sexes, {})


def _read_csv(path: Path) -> list[dict[str, str]]:
    with path.open(encoding="utf-8", newline="") as file:
        return list(csv.DictReader(file))


def read_litbank(directory: Path) -> Iterator[AnnotatedBook]:
    """Yield the excerpts that are not from a PDNC novel."""
    for path in sorted(directory.glob("quotations/tsv/*_brat.ann")):
        if int(path.name.split("_")[0]) not in PDNC_GUTENBERG_IDS:
            yield _read_excerpt(path, directory / "coref" / "tsv" / path.name)


def _read_excerpt(quotation_path: Path, coreference_path: Path) -> AnnotatedBook:
    rows = [
        line.split("\t")
        for path in (quotation_path, coreference_path)
        for line in path.read_text(encoding="utf-8").splitlines()
    ]
    entities = {row[1]: row[2] for row in rows if row[0] in ("ATTRIB", "COREF")}
    quotes, mentions = (
        [
            ((int(row[2]), int(row[3])), (int(row[4]), int(row[5])), entities[row[1]])
            for row in rows
            if row[0] == kind and row[1] in entities
        ]
        for kind in ("QUOTE", "MENTION")
    )
    lines = quotation_path.with_suffix(".txt").read_text(encoding="utf-8").splitlines()
    text, ends = _detokenize([line.split(" ") for line in lines], sorted(quotes))
    quotations = [AnnotatedQuotation([(ends[a], ends[b])], entity) for a, b, entity in quotes]
    referents = {ends[last]: entity for _, last, entity in mentions if last in ends}
    return AnnotatedBook(quotation_path.stem, parse_plain_text(text), quotations, {}, {}, referents)


def _detokenize(
    sentences: list[list[str]], quotations: list[tuple[TokenPosition, TokenPosition, str]]
) -> tuple[str, dict[TokenPosition, int]]:
    """Return the joined text, and the end offset of each token.

    LitBank has no paragraphs, so a break is inserted around each change of speaker.
    """
    openings = {first: speaker for first, _, speaker in quotations}
    closings = {last for _, last, _ in quotations}
    text, ends = "", {}
    speaker, is_quoted, omit_space, narration_count = None, False, True, 0
    for sentence_index, tokens in enumerate(sentences):
        next_speaker = openings.get((sentence_index, 0))
        starts_turn = next_speaker and (next_speaker != speaker or text.endswith("”"))
        if not is_quoted and (narration_count > 2 or starts_turn):
            text, omit_space, narration_count = text + "\n\n", True, 0
        narration_count += 1
        for token_index, token in enumerate(tokens):
            position = sentence_index, token_index
            is_mark = token in "\"'“”‘’``"
            opens, closes = position in openings and is_mark, position in closings and is_mark
            is_suffix = closes or re.match(r"[.,;:!?)]|--|n['’]t$|['’](s|d|m|ll|re|ve)?$", token)
            text += "" if omit_space or (is_suffix and not opens) else " "
            text += "“" if opens else "”" if closes else token
            ends[position] = len(text)
            omit_space = opens or token in ("(", "--")
            speaker = openings.get(position, speaker)
            is_quoted = (is_quoted or position in openings) and position not in closings
            narration_count *= not is_quoted
    return text, ends


def match_characters(reference: AnnotatedBook, story: Story) -> list[str | None]:
    """Return the annotated character for each of `story.characters`, or None."""
    votes: dict[int | None, Counter[str]] = defaultdict(Counter)
    for mention in story.mentions:
        entity = reference.referents.get(mention.end) or reference.aliases.get(
            get_form_key(mention)
        )
        if entity:
            votes[mention.explicit_referent][entity] += 1
    for quotation, turn in align_quotations(reference, story):
        if turn and turn.tag and turn.tag.subject.key == "i":
            votes[turn.tag.subject.referent][quotation.speaker] += 1
    return [
        reference.aliases.get(normalize_name(character.name))
        or max(votes[index], key=votes[index].__getitem__, default=None)
        for index, character in enumerate(story.characters)
    ]


def align_quotations(
    reference: AnnotatedBook, story: Story
) -> Iterator[tuple[AnnotatedQuotation, Turn | None]]:
    """Yield, for each span of each annotated quotation, the turn that covers its midpoint."""
    detected = [(quotation, turn) for turn in story.turns for quotation in turn.quotations]
    starts = [quotation.start for quotation, _ in detected]
    for annotated in reference.quotations:
        for midpoint in ((start + end) // 2 for start, end in annotated.spans):
            index = bisect_right(starts, midpoint) - 1
            is_covered = index >= 0 and detected[index][0].end > midpoint
            yield annotated, detected[index][1] if is_covered else None
