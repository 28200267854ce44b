"""The PDF reader, on a book that Chromium prints and on the lines of picture books."""

import io
import subprocess

import pytest
from PIL import Image

from festoon.story.books.cover import read_cover
from festoon.story.books.pdf_layout import TextLine, TextPage, build_blocks
from festoon.story.books.reader import read_book
from festoon_core.errors import FestoonError

SENTENCE = (
    "The fluffy officer had a con\xadsid\xader\xadable dif\xadfi\xadcul\xadty with the rabbit-hole."
)
LONG_PARAGRAPH = " ".join([SENTENCE] * 14)
STYLE = """
@page { size: 110mm 150mm; margin: 18mm 12mm;
  @top-center { content: "A Wet Year"; font-size: 8pt } @bottom-center { content: counter(page) } }
body { font: 11pt/1.3 "DejaVu Serif" } h2 { break-before: page }
p { margin: 0; text-indent: 1.5em; text-align: justify } .stanza { margin: 1em 2em; text-indent: 0 }
.initial { text-indent: 0 } .initial::first-letter { float: left; font-size: 28pt; line-height: 1 }
.note { font-size: 8pt; margin-top: 2em }
"""
BODY = f"""<img src="cover.png" style="width: 80mm; height: 105mm">
<h2>Chapter 1<br>Rain</h2><p class="initial">{LONG_PARAGRAPH}</p>
<p>“It is <i>very, very</i> wet,” said Ann.</p><p>“Yes,” said Bo.</p>
<h2>Chapter 2<br>Sun</h2><p>It cleared in 1912.<sup>1</sup> They sang:</p>
<p class="stanza">The sun is up,<br>The rain is done.<br>So fill the cup<br>For everyone.</p>
<p>Then they slept.</p><p class="note"><sup>1</sup> A leap year.</p>"""
SPREAD_PDF = """%PDF-1.4
1 0 obj <</Type/Catalog/Pages 2 0 R>> endobj
2 0 obj <</Type/Pages/Kids[3 0 R]/Count 1>> endobj
3 0 obj <</Type/Page/Parent 2 0 R/MediaBox[0 0 800 400]/Contents 4 0 R
/Resources<</Font<</F<</Type/Font/Subtype/Type1/BaseFont/Helvetica>>>>>>>> endobj
4 0 obj <<>> stream
BT /F 20 Tf CONTENT ET
endstream endobj
trailer <</Root 1 0 R>>
"""
ENCRYPTED_PDF = b"""%PDF-1.4
1 0 obj <</Type/Catalog/Pages 2 0 R>> endobj
2 0 obj <</Type/Pages/Kids[]/Count 0>> endobj
trailer <</Root 1 0 R/ID[(a)(a)]/Encrypt<</Filter/Standard/V 1/R 2/P -4/O(KEY)/U(KEY)>>>>
""".replace(b"KEY", b"x" * 32)


@pytest.fixture(scope="module")
def printed_pdf(tmp_path_factory, program):
    directory = tmp_path_factory.mktemp("pdf")
    Image.new("RGB", (80, 105), "red").save(directory / "cover.png")
    header = f'<meta charset="utf-8"><title>A Wet Year</title><style>{STYLE}</style>'
    (directory / "book.html").write_text(header + BODY)
    options = ["--headless", "--no-sandbox", "--no-pdf-header-footer", "--print-to-pdf=book.pdf"]
    options += ["--disable-background-networking", f"--user-data-dir={directory}/profile"]
    command = [program("chromium"), *options, "book.html"]
    subprocess.run(command, cwd=directory, check=True, capture_output=True, timeout=300)
    return directory / "book.pdf"


def test_read_pdf_rebuilds_paragraphs_headings_and_verse(printed_pdf):
    book = read_book(printed_pdf)
    texts = [
        text if p.is_verse else "# " * p.is_heading + " ".join(text.split())
        for p, text in zip(book.paragraphs, map(book.get_text, book.paragraphs), strict=True)
    ]
    assert texts == [
        "# Chapter 1. Rain",
        LONG_PARAGRAPH.replace("\xad", ""),
        "“It is _very, very_ wet,” said Ann.",
        "“Yes,” said Bo.",
        "# Chapter 2. Sun",
        "It cleared in 1912. They sang:",
        "The sun is up,\nThe rain is done.\nSo fill the cup\nFor everyone.",
        "Then they slept.",
    ]
    assert book.title == "A Wet Year"
    assert {"running head", "page number", "note mark", "note"} == {o.reason for o in book.omitted}


@pytest.mark.parametrize(
    "story",
    [
        [(18, "No, Moss!"), (18, "Moss ate the hat."), (18, "No, Moss!"), (18, "Good dog.")],
        [(18, "1 red apple"), (18, "2 green pears"), (18, "3 ripe plums")],
        [(18, "A mouse lived here."), (14, "She was lonely."), (28, "CRASH"), (18, "A cat came.")],
    ],
)
def test_build_blocks_reads_story_in_margin_of_picture_book(story):
    pages = []
    for number, (size, text) in enumerate(story, 1):
        lines = [TextLine(text, 200, 400, 75, size, False)]
        lines += [TextLine(str(number), 560, 565, 20, 9, False)] * (number % 2)
        pages.append(TextPage(600, 600, lines, [(50, 100, 550, 550)]))
    blocks = [block for block in build_blocks(pages) if not block.reason]
    assert [block.text for block in blocks] == [text for _, text in story]
    assert not any(block.is_heading for block in blocks)


@pytest.mark.parametrize(
    ("content", "expected"),
    [
        ("1 0 0 1 450 350 Tm (Down.) Tj 1 0 0 1 40 60 Tm (Up.) Tj", "Up.|Down."),
        (".87 .5 -.5 .87 40 100 Tm (Whoosh went the wind) Tj", "Whoosh went the wind"),
        (
            "40 99 Td (It was ) Tj /F 14 Tf 6 Ts (a ) Tj /F 20 Tf 0 Ts (big owl.) Tj",
            "It was a big owl.",
        ),
        ("40 150 Td (How many ducks?) Tj 0 -120 Td (10) Tj", "How many ducks?|10"),
        ("40 300 Td (BO: Up we go) Tj 0 -24 Td (ANN: Down.) Tj", "BO: Up we go|ANN: Down."),
    ],
)
def test_read_pdf_reads_free_layout_in_order(tmp_path, content, expected):
    (tmp_path / "book.pdf").write_text(SPREAD_PDF.replace("CONTENT", content))
    assert read_book(tmp_path / "book.pdf").text == expected.replace("|", "\n\n")


def test_read_cover_renders_first_page_of_pdf(printed_pdf):
    assert read_book(printed_pdf).cover == str(printed_pdf)
    image = Image.open(io.BytesIO(read_cover(printed_pdf)))
    assert image.getpixel((image.width // 2, image.height // 2)) == pytest.approx(
        (255, 0, 0), abs=5
    )


def test_read_pdf_rejects_scanned_encrypted_and_truncated_files(tmp_path, printed_pdf):
    scan = io.BytesIO()
    Image.new("L", (60, 80)).save(scan, "PDF")
    truncated = printed_pdf.read_bytes()[:2000]
    cases = {"scanned": scan.getvalue(), "is encrypted": ENCRYPTED_PDF, "truncated": truncated}
    for message, content in cases.items():
        (tmp_path / "book.pdf").write_bytes(content)
        with pytest.raises(FestoonError, match=message):
            read_book(tmp_path / "book.pdf")
