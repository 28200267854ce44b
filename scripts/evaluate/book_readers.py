"""Measure the book readers on Standard Ebooks: python -m scripts.evaluate.book_readers DATA [NAME]

The reference is the markup of each book's chapters. The EPUB is read whole. Its first chapters are
also read as hard-wrapped plain text and as a PDF that Chromium prints, where the markup is gone.
"""

import re
import subprocess
import sys
import tempfile
import textwrap
import zipfile
from collections import Counter
from pathlib import Path

from lxml import etree, html

from festoon.story.books.reader import read_book
from festoon.story.rendering.chapters import list_chapters
from festoon.story.script.model import Line, Script

CHAPTER_COUNT = 3
PAGE_STYLE = """
@page { size: A5; margin: 20mm 16mm; @bottom-center { content: counter(page) } }
@page :left { @top-center { content: "The Running Head"; font-size: 8pt } }
body { font: 10pt/1.35 "DejaVu Serif" } section { break-before: page } hgroup { text-align: center }
hgroup p { font-size: 13pt } p { margin: 0; text-indent: 1.2em } figure { display: none }
blockquote p { margin: .8em 0; text-indent: 0 }
"""


def read_chapters(directory: Path) -> list[html.HtmlElement]:
    """Return the chapters in spine order, without figures and note marks."""
    package = etree.parse(directory / "content.opf")
    chapters = []
    for reference in package.iterfind(".//{*}itemref"):
        source = (directory / "text" / reference.get("idref")).read_text().partition("?>")[2]
        body = html.fromstring(source).body
        for element in list(body.iter("figure", "a")):
            if element.tag == "figure" or element.get("epub:type") == "noteref":
                element.drop_tree()
        chapters += (s for s in body.iter("section") if "chapter" in s.get("epub:type", ""))
    return chapters


def list_paragraphs(chapter: html.HtmlElement) -> list[str]:
    return [p.text_content() for p in chapter.iter("p") if p.getparent().tag != "hgroup"]


def split_words(text: str) -> tuple[str, ...]:
    return tuple(re.findall(r"[^\W_]+", text.replace("\u2060", "")))


def write_plain_text(chapters: list[html.HtmlElement], path: Path) -> None:
    blocks = []
    for chapter in chapters:
        for element in chapter.iter("h2", "h3", "p", "cite", "td"):
            has_breaks = element.find("br") is not None
            lines = element.text_content().split("\n") if has_breaks else [element.text_content()]
            wrapped = (textwrap.fill(line.strip(), 72) for line in lines if line.strip())
            blocks.append("\n\n" * element.tag.startswith("h") + "\n".join(wrapped))
    path.write_text("\n\n".join(blocks))


def write_pdf(chapters: list[html.HtmlElement], path: Path) -> None:
    body = "".join(html.tostring(chapter, encoding="unicode") for chapter in chapters)
    page = path.with_suffix(".html")
    page.write_text(f'<meta charset="utf-8"><style>{PAGE_STYLE}</style>{body}')
    options = ["--headless", "--no-sandbox", "--disable-background-networking"]
    options += ["--no-pdf-header-footer", f"--user-data-dir={path.parent}/profile"]
    subprocess.run(["chromium", *options, f"--print-to-pdf={path}", page], capture_output=True)


def score_book(path: Path, chapters: list[html.HtmlElement]) -> Counter[str]:
    book = read_book(path)
    lines = [Line("", book.get_text(p), heading=p.is_heading) for p in book.paragraphs]
    numbers = {chapter.number for chapter in list_chapters(Script("", "", {}, lines))} - {0}
    actual = Counter(word for line in lines for word in split_words(line.text))
    expected = Counter(word for chapter in chapters for word in split_words(chapter.text_content()))
    paragraphs = Counter(split_words(text) for c in chapters for text in list_paragraphs(c))
    return Counter({
        "words": expected.total(),
        "lost": (expected - actual).total(),
        "added": (actual - expected).total(),
        "paragraphs": paragraphs.total(),
        "exact": (paragraphs & Counter(split_words(line.text) for line in lines)).total(),
        "books": 1,
        "rightly numbered": numbers == set(range(1, len(chapters) + 1)),
    })  # fmt: skip


def main(data: Path, name_pattern: str, directory: Path) -> None:
    totals = {suffix: Counter[str]() for suffix in (".epub", ".txt", ".pdf")}
    for source in sorted(data.glob("text/standard-ebooks/*/src")):
        if not re.search(name_pattern, source.parent.name):
            continue
        chapters, stem = read_chapters(source / "epub"), directory / source.parent.name
        with zipfile.ZipFile(stem.with_suffix(".epub"), "w") as archive:
            for path in source.rglob("*"):
                archive.write(path, path.relative_to(source))
        write_plain_text(chapters[:CHAPTER_COUNT], stem.with_suffix(".txt"))
        write_pdf(chapters[:CHAPTER_COUNT], stem.with_suffix(".pdf"))
        for suffix, total in totals.items():
            reference = chapters if suffix == ".epub" else chapters[:CHAPTER_COUNT]
            total.update(score := score_book(stem.with_suffix(suffix), reference))
            print(stem.name[-24:], suffix, dict(score))
    for suffix, total in totals.items():
        print("total", suffix, dict(total))


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as temporary_directory:
        main(Path(sys.argv[1]), "".join(sys.argv[2:3]), Path(temporary_directory))
