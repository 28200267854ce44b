"""The stages that all formats share, on plain text and on HTML without semantics."""

import re
from collections import Counter

import pytest
from hypothesis import given, strategies as st

from festoon.story.books.html import parse_html
from festoon.story.books.plain import parse_plain_text

PROSE = "The rain fell on the town all through the night, and nobody in the tall house could sleep."
FULL_PAGE = "~ ~ ~ ~"


def parse_as_html(text):
    parts = text.split("\n\n")
    return parse_html(["".join(f"<p>{p.replace('\n', '<br>')}</p>" for p in parts)], "page")


def summarize(book):
    texts = [("# " * p.is_heading) + " ".join(book.get_text(p).split()) for p in book.paragraphs]
    return "|".join(texts).replace(PROSE, "~")


@pytest.mark.parametrize("parse", [parse_plain_text, parse_as_html])
@pytest.mark.parametrize(
    ("source", "expected"),
    [
        ("Contents|I. Rain|II. Sun|I. Rain|~|II. Sun|~", "# I. Rain|~|# II. Sun|~"),
        ("CONTENTS|Rain 1\nSun 9|Rain|~|Sun|~", "# Rain|~|# Sun|~"),
        (
            "Contents|Chapter 1|It rains.|Chapter 2|It stops.|Chapter 1|~|Chapter 2|~",
            "# Chapter 1|~|# Chapter 2|~",
        ),
        ("1. Rain|2. Sun|3. Fog|1. Rain|~|2. Sun|~|3. Fog|~", "# 1. Rain|~|# 2. Sun|~|# 3. Fog|~"),
        ("Rain ..... 1|Sun ..... 5|Fog ..... 9|~", "~"),
        (
            "Contents|Chapter 1|Chapter 2|Chapter 1|Go.|Chapter 2|No.",
            "# Chapter 1|Go.|# Chapter 2|No.",
        ),
        ("IV The Dale|~|V The Hill|~", "# IV. The Dale|~|# V. The Hill|~"),
        ("I Go Home|~|II We Eat|~", "# I. Go Home|~|# II. We Eat|~"),
        ("~|Fit the fourth|~", "~|# Fit the fourth|~"),
        ("Night One|~|Night Two|~", "# Night One|~|# Night Two|~"),
        ("~|Henry the Eighth|~", "~|Henry the Eighth|~"),
        ("~|1. Eggs|2. Flour|3. Milk|~", "~|1. Eggs|2. Flour|3. Milk|~"),
        ("~|One.|Two.|Three.|~", "~|One.|Two.|Three.|~"),
        ("1|~|2|~", "# 1|~|# 2|~"),
        (
            "Chapter 1|~|KEEP OUT|Chapter 2|~|THE END",
            "# Chapter 1|~|KEEP OUT|# Chapter 2|~|THE END",
        ),
        ("~|- 4 -|~", "~|~"),
        (f"She ran to the|12|door.|{FULL_PAGE}|13|~", f"She ran to the door.|{FULL_PAGE}|~"),
        ("She ran to the|- 4 -|door and hid.", "She ran to the door and hid."),
        ("~|- 1 -|RAIN|~ ~|- 2 -|RAIN|~ ~|- 3 -|RAIN|~", "~|~ ~|~ ~|~"),
        ("Copyright © 2020 A. Writer|ISBN 978-0-00-000000-2|~", "~"),
        ("~|Published by Tom, it sold well.|~", "~|Published by Tom, it sold well.|~"),
        ("Transcriber's Note|Spelling is kept.|~|~", "~|~"),
        ("~|~|~|Transcriber’s Notes:|One is here.|Two is here.", "~|~|~"),
        ("[Illustration: A cat|on a mat]|~", "~"),
        ("He ran.[1] She [Illustration] hid.|[1] Fast.|~", "He ran. She hid.|~"),
        ("He ran.[A]|[Footnote A: Fast [sic].]|~", "He ran.|~"),
        (
            "Tom ran.|The ISBN 978-0-00-000000-2 was on it.",
            "Tom ran.|The ISBN 978-0-00-000000-2 was on it.",
        ),
        ("I Rain 1|II Sun 9|I Rain|~|II Sun|~", "# I. Rain|~|# II. Sun|~"),
        ("Chapter 1|~|Chapter 2|~|THE EPILOGUE|~", "# Chapter 1|~|# Chapter 2|~|# THE EPILOGUE|~"),
        ("~|CRASH|~", "~|CRASH|~"),
        ("[He points.]|~", "[He points.]|~"),
        ("Page 1|No, Moss!|Page 2|No, Moss!|Page 3|No, Moss!", "No, Moss!|No, Moss!|No, Moss!"),
        ("Pages 2-3|[Art note: a hen]|Hen woke.|SPREAD 2:|Hen ate.", "Hen woke.|Hen ate."),
        ("Page 1: Hen woke.|Page 2: Hen ate.", "Hen woke.|Hen ate."),
        ("Sleep tight,\nGood night.\n© 2021 Ann Lee", "Sleep tight, Good night."),
        ("~|Printed in China|Published by Owl Books Ltd.", "~"),
        (
            "Contents|Rain|Sun|~|Rain|Drip Drop|and|Drip Drop|Sun|~",
            "~|# Rain|Drip Drop|and|Drip Drop|# Sun|~",
        ),
    ],
)
def test_build_book_separates_story_and_finds_headings(parse, source, expected):
    assert summarize(parse(source.replace("~", PROSE).replace("|", "\n\n"))) == expected


@pytest.mark.parametrize("parse", [parse_plain_text, parse_as_html])
@pytest.mark.parametrize(
    "source",
    [
        "1|little duck|2|little frogs|3|little fish",
        "He counted all the way to|100|and fell asleep.",
        "Snow fell.|Printed in the snow were tiny paws.|Who was it?",
        "Author: I wrote this.|Reader: Did you?|Author: Yes, I did.",
        "Cups.|Plates.|Spoons.",
        "The jar had a label.|Contents:|Frogs and worms.|She opened it.",
        "A|an ant|B|a bear|C|a cat|L|a lion|V. Van|Letter X",
        "He stamped.|I. AM. NOT. TIRED.|Love from Gran|XXX|She smiled.",
        "It fell.|CRASH|It rolled.|BANG|It sank.|SPLOSH|It was gone.",
        "One more time,\n1, 2, 3, 4, 5\nHow many fish? 10\nAll of them alive.",
    ],
)
def test_build_book_keeps_short_pages_of_picture_book_as_plain_text(parse, source):
    assert summarize(parse(source.replace("|", "\n\n"))) == source.replace("\n", " ")


def test_build_book_unmarks_title_page_and_reads_its_names():
    page = "<h1>Rain</h1><h2>A Tale</h2><h3>by Ann Lee</h3><h4>London</h4><p>For my mother.</p>"
    book = parse_html([f"{page}<h2>I</h2><p>{PROSE}</p><h2>II</h2><p>{PROSE}</p>"], "page")
    assert summarize(book) == "Rain|A Tale|by Ann Lee|London|For my mother.|# I|~|# II|~"
    assert (book.title, book.author) == ("Rain", "Ann Lee")


@pytest.mark.parametrize(
    ("divided", "expected"),
    [
        ("consid-\nerable", "considerable"),
        ("Snarfle-\n  wump", "Snarflewump"),
        ("rabbit-\nhole", "rabbit-hole"),
        ("half-\nPrussian", "half-Prussian"),
        ("to-day, and to-\nday", "to-day, and to-day"),
        ("pre-\nand post-war", "pre-\nand post-war"),
    ],
)
def test_build_book_joins_divided_words_and_keeps_source(divided, expected):
    text = f"It was, as everybody in the town said, a {divided} thing to find in a garden."
    book = parse_plain_text(text)
    assert (book.text, book.get_text(book.paragraphs[0])) == (text, text.replace(divided, expected))


def test_build_book_marks_verse_and_omits_line_numbers():
    stanza = "The owl sat up,\nThe cat sat down,\nAnd both of them      5\nWent into town."
    book = parse_plain_text(f"{PROSE.replace(' tall', '\ntall')}\n\n{stanza}")
    assert [paragraph.is_verse for paragraph in book.paragraphs] == [False, True]
    assert book.get_text(book.paragraphs[1]) == stanza.replace("      5", "")


FRAGMENTS = [
    "Page 2: Go.", "© 2020 Ann", "[Art: hen]", "C", "Plates",
    "Contents", "Chapter 1", "II", "I. Rain", "3", "- 4 -", "[Illustration: cat", "mat]", "RAIN",
    "It rained.[1]", "[1] Often.", "she ran to the", "Transcriber's Note", "Ann: Hi.", "Footnotes",
]  # fmt: skip


@given(st.lists(st.tuples(st.sampled_from(FRAGMENTS), st.sampled_from([" ", "\n", "\n\n"]))))
@pytest.mark.parametrize("parse", [parse_plain_text, parse_as_html])
def test_build_book_reads_or_lists_every_word_once(parse, parts):
    text = "".join(fragment + space for fragment, space in parts)
    book = parse(text)
    texts = [*map(book.get_text, book.paragraphs), *(item.text for item in book.omitted)]
    assert Counter(re.findall(r"\w+", " ".join(texts))) == Counter(re.findall(r"\w+", text))


def test_parse_plain_text_splits_label_and_page_number_from_adjacent_lines():
    book = parse_plain_text("CHAPTER 1\nThe rain fell, and it was a consid-\n- 4 -\nerable storm.")
    assert summarize(book) == "# CHAPTER 1|The rain fell, and it was a considerable storm."
