"""The lines that a book becomes."""

from festoon.story.books.book import Book, OmittedText, Paragraph, Replacement
from festoon.story.books.plain import parse_plain_text
from festoon.story.script.builder import build_script
from festoon.story.script.file_format import format_script, parse_script


def list_texts(script):
    return [line.text for line in script.lines]


def test_omitted_text_is_listed_and_one_edit_restores_it():
    omitted = (OmittedText(5, "caption", "A hill"), OmittedText(10, "caption", "A tree"))
    book = Book("One.\n\nTwo.", (Paragraph(0, 4), Paragraph(6, 10)), omitted=omitted)
    text = format_script(build_script(book))
    assert list_texts(parse_script(text)) == ["One.", "Two."]
    restored = parse_script(text.replace(" [left out: caption]", "", 1))
    assert list_texts(restored) == ["One.", "A hill", "Two."]
    assert all(line.starts_paragraph for line in restored.lines)
    restored = parse_script(text.replace("title:", "restore: caption\ntitle:"))
    assert list_texts(restored) == ["One.", "A hill", "Two.", "A tree"]


def test_verse_has_a_line_for_each_line_feed():
    text = 'The cat sat down,\nAnd said, "I frown\nAt all the town."'
    script = build_script(Book(text, (Paragraph(0, len(text), is_verse=True),)))
    for lines in (script.lines, parse_script(format_script(script)).lines):
        assert [line.text for line in lines if line.starts_verse_line] == [
            "And said,", 'At all the town."',
        ]  # fmt: skip


def test_record_has_source_text_and_line_has_read_text():
    book = Book("A consid-\nerable hill.", (Paragraph(0, 22),), replacements=(Replacement(8, 10),))
    script = build_script(book)
    assert list_texts(script) == ["A considerable hill."]
    assert next(script.iter_line_records())["text"] == book.text


def test_split_gives_lines_of_alias_their_own_role():
    turns = '"Hello," said Ann Reed.', '"Hi," said Tom.', '"Sit," said Ann.', '"No," said Tom.'
    text = format_script(build_script(parse_plain_text("\n\n".join(turns))))
    role = next(role for name, role in parse_script(text).cast.items() if "Ann" in name)
    script = parse_script(text.replace("  also:", f"  split: {role.aliases[0]}\n  also:"))
    speakers = [line.speaker for line in script.lines if line.speaker != "narrator"]
    assert speakers == ["Ann Reed", "Tom", "Ann", "Tom"]
    assert script.cast[role.aliases[0]].attributes["sex"] == "female"
