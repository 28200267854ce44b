import zipfile

import pytest

from festoon.story.books.book import MAX_BOOK_BYTES
from festoon.story.books.reader import read_book
from festoon_core.errors import FestoonError

NAMESPACE = 'xmlns:w="http://schemas.openxmlformats.org/wordprocessingml/2006/main"'
RELATIONSHIPS = """<Relationships xmlns="http://schemas.openxmlformats.org/package/2006/relationships">
<Relationship Id="r" Target="word/document.xml"
Type="http://schemas.openxmlformats.org/officeDocument/2006/relationships/officeDocument"/>
</Relationships>"""
STYLES = {"Heading1": "heading 1", "TOC1": "toc 1", "Caption": "caption", "Title": "Title"}
CUSTOM_STYLE = """<w:style w:type="paragraph" w:styleId="Mine"><w:name w:val="Mine"/>
<w:pPr><w:outlineLvl w:val="0"/></w:pPr></w:style>"""
NUMBERING = "".join(
    f'<w:abstractNum w:abstractNumId="{n}"><w:lvl w:ilvl="0"><w:lvlText w:val="{text}"/></w:lvl>'
    f'</w:abstractNum><w:num w:numId="{n}"><w:abstractNumId w:val="{n}"/></w:num>'
    for n, text in enumerate(["Chapter %1", "-", "•"], 1)
)


def format_run(text, properties=""):
    return f'<w:r><w:rPr>{properties}</w:rPr><w:t xml:space="preserve">{text}</w:t></w:r>'


def format_paragraph(*runs, style="Normal"):
    content = "".join(run if run.startswith("<") else format_run(run) for run in runs)
    return f'<w:p><w:pPr><w:pStyle w:val="{style}"/></w:pPr>{content}</w:p>'


def write_docx(path, *paragraphs):
    styles = "".join(
        f'<w:style w:type="paragraph" w:styleId="{key}"><w:name w:val="{name}"/></w:style>'
        for key, name in STYLES.items()
    )
    parts = {
        "document": f"<w:body>{''.join(paragraphs)}</w:body>",
        "styles": styles + CUSTOM_STYLE,
        "numbering": NUMBERING,
        "footnotes": f'<w:footnote w:id="2">{format_paragraph("A note.")}</w:footnote>',
    }
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("_rels/.rels", RELATIONSHIPS)
        for name, content in parts.items():
            archive.writestr(f"word/{name}.xml", f"<w:{name} {NAMESPACE}>{content}</w:{name}>")
    return path


def list_headings(book):
    return [book.get_text(paragraph) for paragraph in book.paragraphs if paragraph.is_heading]


def test_read_docx_reads_styles_notes_and_tracked_changes(tmp_path):
    path = write_docx(
        tmp_path / "book.docx",
        format_paragraph("Weather", style="Title"),
        format_paragraph("Rain 1", style="TOC1"),
        format_paragraph("Rain", style="Heading1"),
        format_paragraph(
            "It was ",
            format_run("s", "<w:i/>"),
            format_run("o ", "<w:i/>"),
            "<w:del><w:r><w:delText>dry</w:delText></w:r></w:del>",
            f"<w:ins>{format_run('wet')}</w:ins><w:moveFrom>{format_run(' then')}</w:moveFrom>",
            format_run(" secret", "<w:vanish/>"),
            ".",
            '<w:r><w:footnoteReference w:id="2"/></w:r>',
        ),
        format_paragraph("A cloud", style="Caption"),
        format_paragraph("Sun", style="Mine"),
        format_paragraph(
            f"<w:moveTo>{format_run('Then ')}</w:moveTo>",
            f"<w:fldSimple>{format_run('May')}</w:fldSimple>",
            " came.",
        ),
    )
    book = read_book(path)
    assert book.text == "Weather\n\nRain\n\nIt was _so_ wet.\n\nSun\n\nThen May came."
    assert (book.title, list_headings(book)) == ("Weather", ["Rain", "Sun"])
    reasons = ["contents", "hidden", "note mark", "caption", "note"]
    assert [item.reason for item in book.omitted] == reasons
    assert book.omitted[-1].text == "A note."


def test_read_docx_reads_text_boxes_and_drop_capitals_once(tmp_path):
    def format_box(text, fallback):
        namespace = 'xmlns="http://schemas.openxmlformats.org/markup-compatibility/2006"'
        choice = f"<w:drawing><w:txbxContent>{format_paragraph(text)}</w:txbxContent></w:drawing>"
        content = f"<Choice>{choice}</Choice><Fallback>{fallback}</Fallback>"
        return f"<w:r><AlternateContent {namespace}>{content}</AlternateContent></w:r>"

    copy = f"<w:pict><w:txbxContent>{format_paragraph('Hen woke.')}</w:txbxContent></w:pict>"
    boxes = format_paragraph(format_box("Hen woke.", copy), format_box("Hen ate.", "<w:drawing/>"))
    initial = f'<w:p><w:pPr><w:framePr w:dropCap="drop"/></w:pPr>{format_run("S")}</w:p>'
    path = write_docx(tmp_path / "book.docx", boxes, initial, format_paragraph("he slept."))
    assert read_book(path).text == "Hen woke.\n\nHen ate.\n\nShe slept."


def test_read_docx_generates_chapter_numbers_and_dashes_of_lists(tmp_path):
    paragraphs = (
        f'<w:p><w:pPr><w:numPr><w:ilvl w:val="0"/><w:numId w:val="{list_id}"/></w:numPr></w:pPr>'
        f"{format_run(text)}</w:p>"
        for list_id, text in [(1, ""), (2, "Who is it? asked Ann."), (1, ""), (3, "It was Bo.")]
    )
    book = read_book(write_docx(tmp_path / "book.docx", *paragraphs))
    assert book.text == "Chapter 1\n\n- Who is it? asked Ann.\n\nChapter 2\n\nIt was Bo."
    assert list_headings(book) == ["Chapter 1", "Chapter 2"]


def test_read_docx_infers_headings_without_styles(tmp_path):
    paragraphs = [format_run("The Storm", "<w:b/>"), "It rained.", "Chapter 2", "It cleared."]
    book = read_book(write_docx(tmp_path / "book", *map(format_paragraph, paragraphs)))
    assert list_headings(book)[-1] == "Chapter 2"
    assert book.title == "The Storm"


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("<w:p>", "invalid DOCX"),
        ('<w:p><w:r><w:footnoteReference w:id="9"/></w:r></w:p>', "invalid DOCX"),
        ("", "empty"),
        (None, "exceeds the limit"),
    ],
)
def test_read_docx_rejects_invalid_document(tmp_path, content, message):
    path = write_docx(tmp_path / "book.docx", " " * MAX_BOOK_BYTES if content is None else content)
    with pytest.raises(FestoonError, match=message):
        read_book(path)
