import re
import zipfile

import pytest
from hypothesis import given, strategies as st

from festoon.story.books.book import MAX_BOOK_BYTES
from festoon.story.books.html import parse_html
from festoon.story.books.plain import parse_plain_text
from festoon.story.books.reader import read_book
from festoon_core.errors import FestoonError, SourceLocation

CONTAINER_XML = """<container xmlns="urn:oasis:names:tc:opendocument:xmlns:container"><rootfiles>
<rootfile full-path="text/book.opf"/></rootfiles></container>"""
PACKAGE_XML = """<package xmlns="http://www.idpf.org/2007/opf" xmlns:dc="http://purl.org/dc/elements/1.1/">
<metadata><dc:title>Two Parts</dc:title><dc:creator>A. Writer</dc:creator></metadata>
<manifest><item id="b" href="a.xhtml" media-type="application/xhtml+xml"/>
<item id="a" href="the%20start.xhtml" media-type="application/xhtml+xml"/></manifest>
<spine><itemref idref="a"/><itemref idref="b"/></spine></package>"""
ENCRYPTION_XML = """<encryption xmlns:e="http://www.w3.org/2001/04/xmlenc#"><e:EncryptedData><e:CipherData>
<e:CipherReference URI="{}"/></e:CipherData></e:EncryptedData></encryption>"""


def format_paragraphs(book):
    return [("# " * p.is_heading) + " ".join(book.get_text(p).split()) for p in book.paragraphs]


def write_epub(path, overrides=None):
    members = {
        "META-INF/container.xml": CONTAINER_XML,
        "text/book.opf": PACKAGE_XML,
        "text/the start.xhtml": "<html><head><title/></head><body><h1>One</h1><p>First.</p></body>",
        "text/a.xhtml": "<html><body><p>Then <em>this</em>.</p></body></html>",
    } | (overrides or {})
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in members.items():
            if content is not None:
                archive.writestr(name, content)
    return path


def test_parse_plain_text_strips_gutenberg_boilerplate():
    book = parse_plain_text(
        "The Project Gutenberg EBook\n\nTitle: Rain\n\nAuthor: A. Writer\n\n"
        "*** START OF THE PROJECT GUTENBERG EBOOK RAIN ***\n\nProduced by a volunteer\n\n"
        "CHAPTER I.\nClouds\n\nIt rained all\nday long.\n\n[Illustration: rain]\n\n"
        "End of Project Gutenberg's Rain\n\n*** END OF THE PROJECT GUTENBERG EBOOK ***\n\nLicence."
    )
    assert format_paragraphs(book) == ["# CHAPTER I. Clouds", "It rained all day long."]
    assert (book.title, book.author) == ("Rain", "A. Writer")


@pytest.mark.parametrize(
    "text",
    [
        'The rain fell on the town all\nthrough the night.\n\n"Wet," said Ann.\n',
        'The rain fell on the town all through the night.\n"Wet," said Ann.\n',
    ],
)
def test_parse_plain_text_finds_wrapped_and_unwrapped_paragraphs(text):
    expected = ["The rain fell on the town all through the night.", '"Wet," said Ann.']
    assert format_paragraphs(parse_plain_text(text)) == expected


def test_parse_plain_text_splits_wrapped_text_without_blank_lines():
    paragraph = "The rain fell on the town, and on the hills round\nit, all night.\n"
    assert len(parse_plain_text(paragraph * 20).paragraphs) == 20


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_read_book_removes_bom_and_carriage_returns(tmp_path, encoding):
    text = "“Café?”\n\nShe nodded.\n"
    (tmp_path / "book.txt").write_bytes(text.replace("\n", "\r\n").encode(encoding))
    assert read_book(tmp_path / "book.txt").text == text


@pytest.mark.parametrize(
    ("declaration", "encoding", "text"),
    [
        ('<meta charset="windows-1250">', "cp1250", "Łukasz met Dvořák."),
        ('<meta charset="macintosh">', "mac-roman", "“It’s a café.”"),
        ("<meta charset=ISO-8859-1>", "cp1252", "“It’s £5.”"),
        ('<meta http-equiv="Content-Type" content="text/html; charset=gbk">', "gbk", "“Hi, 李明.”"),
        ('<?xml version="1.0" encoding="ISO-8859-15"?>', "iso8859-15", "It costs €5."),
        ('<meta charset="iso-8859-1">', "utf-8-sig", "It’s Zoë."),
    ],
)
def test_read_book_applies_declared_charset(tmp_path, declaration, encoding, text):
    document = f"{declaration}<html><body><p>{text}</p></body></html>".encode(encoding)
    (tmp_path / "book.html").write_bytes(document)
    assert read_book(tmp_path / "book.html").text == text
    assert read_book(write_epub(tmp_path / "b.epub", {"text/a.xhtml": document})).text.endswith(
        text
    )


@pytest.mark.parametrize("name", ["book.txt", "book.md", "book.html"])
@pytest.mark.parametrize("header", ["", '<meta charset="utf-8">', '<meta charset="latin1">'])
def test_read_book_names_line_of_mixed_encoding(tmp_path, name, header):
    (tmp_path / name).write_bytes(f"{header}It’s here.\n\n".encode() + "A café.".encode("cp1252"))
    with pytest.raises(FestoonError, match="not valid UTF-8") as raised:
        read_book(tmp_path / name)
    assert raised.value.location == SourceLocation(tmp_path / name, 3)


@given(st.text('ab I.\n\n"_ '))
def test_parse_plain_text_preserves_words_in_order(text):
    book = parse_plain_text(text)
    assert [word for p in book.paragraphs for word in book.get_text(p).split()] == text.split()


def test_parse_html_extracts_headings_italics_and_title():
    book = parse_html(
        [
            "<title>Rain</title><style>p {}</style><nav>Menu</nav><h2>I<br>Clouds</h2>"
            "<p>It was <i>so </i>wet<span class='pagenum'>[7]</span> &amp; <i lang='fr'>triste</i>."
            "<script>go()</script><div><q>Yes</q><br><br>No</div>"
        ],
        "page",
    )
    assert format_paragraphs(book) == ["# I. Clouds", "It was _so_ wet & triste.", "“Yes”", "No"]
    assert book.title == "Rain"


@given(st.lists(st.sampled_from(["<p>", "</p>", "<em>", "</em>", "<h1>", "</h1>", "<br>", " x "])))
def test_parse_html_preserves_words_in_malformed_markup(fragments):
    book = parse_html(["".join(fragments)], "page")
    assert len(re.findall("x", book.text)) == fragments.count(" x ")


def test_parse_html_rejects_deep_nesting():
    with pytest.raises(FestoonError, match="exceeds the depth limit"):
        parse_html(["<div>" * 3000 + "word"], "page")


def test_read_book_parses_markdown_with_front_matter(tmp_path):
    path = tmp_path / "book.md"
    path.write_text(
        "--- \ntitle: Rain \n\n--- \n# One\n\nIt was *so*\nwet, [they](http://x) said.\n"
    )
    book = read_book(path)
    assert (book.title, format_paragraphs(book)) == (
        "Rain",
        ["# One", "It was _so_ wet, they said."],
    )


def test_read_book_follows_epub_spine_order(tmp_path):
    obfuscated_font = {"META-INF/encryption.xml": ENCRYPTION_XML.format("text/font.otf")}
    book = read_book(write_epub(tmp_path / "book.epub", obfuscated_font))
    assert format_paragraphs(book) == ["# One", "First.", "Then _this_."]
    assert (book.title, book.author) == ("Two Parts", "A. Writer")


@pytest.mark.parametrize(
    ("overrides", "message"),
    [
        ({"META-INF/encryption.xml": ENCRYPTION_XML.format("text/a.xhtml")}, "DRM"),
        ({"text/a.xhtml": None}, "a.xhtml is missing"),
        ({"text/book.opf": "<package"}, "invalid EPUB"),
    ],
)
def test_read_book_rejects_invalid_epub(tmp_path, overrides, message):
    with pytest.raises(FestoonError, match=message):
        read_book(write_epub(tmp_path / "book.epub", overrides))


def test_read_book_follows_fallback_to_dtbook(tmp_path):
    items = '<item id="b" href="b.bin" media-type="x/y" fallback="c"/><item id="c" href="c.xml"'
    package = re.sub(
        '<item id="b".*?/>', f'{items} media-type="application/x-dtbook+xml"/>', PACKAGE_XML
    )
    dtbook = (
        "<dtbook><head/><book><bodymatter><level1><pagenum>7</pagenum><h1>Two</h1>"
        "<p>Last<noteref>1</noteref>.</p><note><p>A note.</p></note>"
        "<linegroup><line>Up we go</line><line>and down</line></linegroup></level1></bodymatter>"
    )
    book = read_book(
        write_epub(tmp_path / "b.epub", {"text/book.opf": package, "text/c.xml": dtbook})
    )
    assert book.text == "One\n\nFirst.\n\nTwo\n\nLast.\n\nUp we go\nand down"


def test_read_book_finds_unflagged_and_percent_encoded_members(tmp_path):
    package = PACKAGE_XML.replace("a.xhtml", "café.xhtml")
    members = {"META-INF/container.xml": CONTAINER_XML.replace("book.opf", "my%20book.opf")}
    members |= {"text/my book.opf": package, "text/cafXX.xhtml": "<p>Tea.</p>"}
    path = write_epub(tmp_path / "book.epub", members)
    path.write_bytes(path.read_bytes().replace(b"cafXX", "café".encode()))
    assert format_paragraphs(read_book(path))[-1] == "Tea."


def test_read_book_applies_epub_style_sheet_and_lists_non_linear_items(tmp_path):
    item = '<item id="s" href="s.css" media-type="text/css"/></manifest>'
    package = PACKAGE_XML.replace("</manifest>", item).replace('idref="a"', 'idref="a" linear="no"')
    members = {
        "text/book.opf": package,
        "text/a.xhtml": "<p class='x'>No.</p><p class='y'>Yes.</p>",
    }
    members["text/s.css"] = "p.x { display: none } @media print { .y { display: none } }"
    book = read_book(write_epub(tmp_path / "book.epub", members))
    assert (book.text, [item.text for item in book.omitted]) == ("Yes.", ["One", "First.", "No."])


@pytest.mark.parametrize(
    "text",
    [
        "<I am coming> thought the dragon.",
        "She typed <title> and left.\n\n<script>\n\nThen she slept.",
        "A sign <!-- that nobody closed",
        "1. One duck swims.\n2. Two frogs jump.\n\n10. That is all.\n\n11.",
        "- Who is there? asked Ann.\n- Me, said Bo.",
        "[Ann]: Hello\n\n1912. It snowed.",
        "".join(f"{'  ' * depth}- level{depth}\n" for depth in range(12)),
    ],
)
def test_read_book_keeps_markdown_prose_that_resembles_markup(tmp_path, text):
    (tmp_path / "book.md").write_text(text)
    assert read_book(tmp_path / "book.md").text.split() == text.replace("- level", "level").split()


def test_read_book_reads_markdown_tags_notes_and_verse(tmp_path):
    (tmp_path / "book.md").write_text(
        "It was <em>so</em> wet.[^1]<!-- draft -->\n\n[^1]: Really\n\n![A cloud](a.png)\n\n"
        "Rain, rain, go away,\nCome again another day."
    )
    book = read_book(tmp_path / "book.md")
    assert book.text == "It was _so_ wet.\n\nRain, rain, go away,\nCome again another day."
    assert [paragraph.is_verse for paragraph in book.paragraphs] == [False, True]
    assert [item.text for item in book.omitted] == ["[^1]", "[^1]: Really", "A cloud"]


def test_read_book_rejects_markdown_above_nesting_limit(tmp_path):
    (tmp_path / "book.md").write_text("Start.\n\n" + ">" * 300 + " deep")
    with pytest.raises(FestoonError, match="near line 3 exceed the nesting limit"):
        read_book(tmp_path / "book.md")


def test_read_book_rejects_epub_above_size_limit(tmp_path):
    with pytest.raises(FestoonError, match="decompressed text exceeds the limit"):
        read_book(write_epub(tmp_path / "book.epub", {"text/a.xhtml": " " * MAX_BOOK_BYTES}))


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("book.txt", b"", "empty"),
        ("book.txt", b" \n* * *\n", "empty"),
        ("book.html", b"<html><body></body></html>", "empty"),
        ("book.epub", b"PK\3\4 cut short", "invalid EPUB"),
        ("book.pdf", b"%PDF-1.7", "invalid PDF"),
        ("book.docx", b"PK\3\4 cut short", "invalid DOCX"),
        ("book.docx", b"\xd0\xcf\x11\xe0\xa1\xb1", "encrypted with a password"),
        ("book.rtf", b"{\\rtf1 Rain}", "unsupported format RTF"),
    ],
)
def test_read_book_rejects_empty_corrupt_and_unsupported_files(tmp_path, name, content, message):
    (tmp_path / name).write_bytes(content)
    with pytest.raises(FestoonError, match=message) as raised:
        read_book(tmp_path / name)
    assert raised.value.location == SourceLocation(tmp_path / name)
