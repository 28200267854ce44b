import pytest

from festoon.story.books.html import parse_html
from festoon_core.errors import FestoonError


@pytest.mark.parametrize(
    ("markup", "expected"),
    [
        ('In 1912<a href="#n"><sup>3</sup></a> it fell.', "In 1912 it fell."),
        ("In 1912<a><sup>3</sup></a> it fell.", "In 1912 it fell."),
        ('At 10<sup><a href="#n">3</a></sup> it fell.', "At 10 it fell."),
        ("It cost $40.<sup>5</sup> Oh.", "It cost $40. Oh."),
        ("It cost $4<sup>99</sup>.", "It cost $4.99."),
        ("10<sup>6</sup> ants on 3 m<sup>2</sup>", "10⁶ ants on 3 m²"),
        ("1<sup>1</sup>⁄<sub>2</sub> cups", "1 1/2 cups"),
        ("the 1<sup>st</sup> H<sub>2</sub>O", "the 1st H2O"),
        ("<i>so <sup>2</sup>odd</i><sup>*</sup>", "_so odd_"),
        (
            "<i>extra</i>ordinary, what<i>ever</i>, un<i>be</i>lievable",
            "_extraordinary_, _whatever_, _unbelievable_",
        ),
        ('Turn to page <a href="#p">5</a>.', "Turn to page 5."),
        ('<p><img alt="T">he cat</p>', "The cat"),
        ('<img alt="T"><p>The cat</p>', "The cat"),
        (
            '<img alt="B"><p>is for ball</p><img alt="C"><p>The cat</p>',
            "B is for ball\n\nC The cat",
        ),
        ('<div class="index"><p>Owl flew.</p></div>', "Owl flew."),
        ('<p><img alt="I"> ran.</p>', "I ran."),
        ('<h2><img alt="The Hill"></h2><p>Up.</p>', "The Hill\n\nUp."),
        ("<center>a</center><center>b</center><address>c</address>", "a\n\nb\n\nc"),
        ("<details><summary>a</summary>b</details>", "a\n\nb"),
        ("<p>One <![CDATA[& <two>]]> three</p>", "One & <two> three"),
        ('<!DOCTYPE html [<!ENTITY h "Hob&#98;s">]><html><p>&h;&nbsp;ran</p></html>', "Hobbs ran"),
        ('<p>a<span class="pagenum" id="p2"/> b</p>', "a b"),
        (
            "<epub:switch><epub:case>x</epub:case><epub:default>y</epub:default></epub:switch>",
            "y",
        ),
        (
            '<table><tr><td epub:type="z3998:persona">Mia</td><td><p>Hi. <i epub:type='
            '"z3998:stage-direction">Waves.</i></p></td></tr><tr><td epub:type="z3998:persona">Bo'
            "</td><td>Oh.</td></tr></table>",
            "Mia: Hi. [Waves.]\n\nBo: Oh.",
        ),
    ],
)
def test_parse_html_extracts_text(markup, expected):
    assert parse_html([markup], "page").text == expected


@pytest.mark.parametrize(
    ("markup", "reason"),
    [
        ('<section epub:type="toc"><p>Extra</p></section>', "contents"),
        ('<div role="doc-toc">Extra</div>', "contents"),
        ("<figure><img><figcaption>Extra</figcaption></figure>", "caption"),
        ('<aside epub:type="footnote"><p>Extra</p></aside>', "note"),
        ('<p style="display: none">Extra</p>', "hidden"),
        ('<style>.a, #b { display:none }</style><p id="b">Extra</p>', "hidden"),
        ('<div class="transnote">Extra</div>', "transcriber's note"),
        ('<img alt="Extra">', "image"),
    ],
)
def test_parse_html_lists_omitted_text_in_position(markup, reason):
    book = parse_html([f"<p>It rained.</p>{markup}<p>It cleared.</p>"], "page")
    assert book.text == "It rained.\n\nIt cleared."
    ((offset, actual_reason, text),) = book.omitted
    assert (actual_reason, text) == (reason, "Extra")
    assert book.paragraphs[0].end <= offset < book.paragraphs[1].start


def test_parse_html_omits_linked_note_in_later_document():
    story = '<p id="p">It rained.<a id="r" href="n.html#n">1</a></p>'
    notes = '<p><a id="n" href="s.html#p">1</a> Often.</p><p id="p">The end came.</p>'
    assert parse_html([story, notes], "page").text == "It rained.\n\nThe end came."


@pytest.mark.parametrize(
    "markup",
    [
        '<p>Up the hill,<br/>Down the dale.<span class="linenum">5</span></p>',
        '<div class="stanza"><div>Up the hill,</div>\n<div>Down the dale.</div></div>',
        '<div class="poem"><p class=line>Up the hill,</p><p class=line>Down the dale.</p></div>',
        "<pre>Up the hill,\nDown the dale.</pre>",
    ],
)
def test_parse_html_keeps_lines_of_verse(markup):
    book = parse_html([markup], "page")
    assert (book.text, book.paragraphs[0].is_verse) == ("Up the hill,\nDown the dale.", True)


def test_parse_html_omits_unmarked_numbers_that_count_lines_of_verse():
    lines = [
        f"Up the hill, <span>{n}</span>" if n % 5 == 0 else "Up we go," for n in range(98, 107)
    ]
    book = parse_html([f"<p>{'<br>'.join(lines)}</p>"], "page")
    assert [item.text for item in book.omitted] == ["100", "105"]


@pytest.mark.parametrize(
    "page",
    [
        "<figure><figcaption>{}</figcaption></figure>",
        "<svg><text>{}</text></svg>",
        "<div hidden>{}</div>",
        "<h2>{}</h2>",
    ],
)
def test_parse_html_reads_story_whose_pages_have_other_roles(page):
    texts = [f"“Quack,” said {name}." for name in ("Ann", "Bo", "Cy")]
    book = parse_html([f"<h1>Ducks</h1>{''.join(map(page.format, texts))}<p>© Ann Lee</p>"], "page")
    assert [book.get_text(p) for p in book.paragraphs if not p.is_heading] == texts


def test_parse_html_rejects_exponential_entities():
    entities = "".join(f'<!ENTITY e{n + 1} "{f"&e{n};" * 10}">' for n in range(9))
    with pytest.raises(FestoonError, match="not valid XML"):
        parse_html([f'<!DOCTYPE p [<!ENTITY e0 "ha">{entities}]><p>&e9;</p>'], "page")
