from itertools import groupby

import pytest

from festoon_core.errors import FestoonError
from frontend.pipeline import FrontEnd
from frontend.utterance import LexicalSyllable, Word
from labels.conversion import convert_labels
from labels.enrich import enrich
from labels.label import Label
from labels.layout import split_label
from labels.layout_factory import layout
from labels.table import tabulate

FRONT_END = FrontEnd(contrast=False)


def tabulate_text(text, label_layout):
    return tabulate([FRONT_END.utterance(text)], label_layout).labels(0)


def list_emphatic_spans(labels):
    """Return the Ke value and the phones of each emphatic span."""
    runs = groupby(labels, lambda label: split_label(label.context)["Ke"])
    return [(value, " ".join(x.phone for x in run)) for value, run in runs if value != "0"]


@pytest.mark.parametrize("dialect", ["hts", "festival", "hts-demo"])
@pytest.mark.parametrize("mono", [False, True])
def test_enrich_restores_stripped_fields(dialect, mono):
    text = "John wanted *Kate*, not *Paul*. Did the old dog's owner mind?"
    expected = tabulate_text(text, layout(dialect))
    stripped = convert_labels(expected, mono=mono, plain=True)
    assert enrich(stripped, FRONT_END.utterance(text), layout(dialect)) == expected


def test_enrich_keeps_merlin_fields_states_and_times():
    text = "Author of the *danger* trail, Philip Steels, *etc*."
    plain = tabulate_text(text.replace("*", ""), layout("merlin", plain=True))
    timed = [x._replace(start=n * 10**6, end=(n + 1) * 10**6) for n, x in enumerate(plain)]
    original = convert_labels(timed, level="state")
    enriched = enrich(original, FRONT_END.utterance(text))
    assert convert_labels(enriched, plain=True) == original
    assert list_emphatic_spans(enriched[::5]) == [("A", "d ey n jh er"), ("B", "eh t s eh t er ax")]
    assert all(
        label.context.endswith(f"/Z:-{split_label(label.context)['j3']}") for label in enriched
    )


def test_enrich_joins_festival_clitic_to_its_word():
    utterance = FRONT_END.utterance("Lord, but I'm glad to see you again, Phil.")
    # Festival makes a separate word of the clitic.
    utterance.words[2:3] = [
        Word("I", syllables=(LexicalSyllable(("ay",), 1),)),
        Word("'m", syllables=(LexicalSyllable(("m",), 0),)),
    ]
    original = tabulate([utterance], layout(plain=True)).labels(0)
    enriched = enrich(original, FRONT_END.utterance("Lord, but *I'm* glad to see you again, Phil."))
    assert list_emphatic_spans(enriched) == [("A", "ay m")]


def test_enrich_keeps_other_pronunciations_pauses_and_omissions():
    phones = "sil AY1 DH ER0 T AH0 M AA1 sp T OW0 IH1 Z F AY1 N sil"
    original = [Label(name, 10**6 * n, 10**6 * (n + 1)) for n, name in enumerate(phones.split())]
    enriched = enrich(original, FRONT_END.utterance("Either *tomato* is, uh, fine."))
    assert " ".join(x.phone for x in enriched) == "pau ay dh er t ax m aa pau t ow ih z f ay n pau"
    assert [label[1:] for label in enriched] == [label[1:] for label in original]
    assert list_emphatic_spans(enriched) == [("A", "t ax m aa"), ("A", "t ow")]
    assert split_label(enriched[1].context)["j3"] == "2"


def test_enrich_replaces_builtin_fields_and_keeps_unknown_ones():
    generated = tabulate_text("A *red* car.", layout())
    original = [x._replace(context=x.context.replace("/Z:", "/User:7/Z:")) for x in generated]
    enriched = enrich(original, FRONT_END.utterance("A red *car*."))
    assert list_emphatic_spans(enriched) == [("A", "k aa r")]
    assert all(x.context.count("/Ke:") == x.context.count("/User:7/") == 1 for x in enriched)


@pytest.mark.parametrize(
    ("phones", "message"),
    [
        ("pau g uh d m ao r n ih ng pau", "not those of the text"),
        ("pau qq pau", "label 2: 'qq' is not in"),
        ("pau spn pau", "not those of the text"),
        ("pau pau", "only pauses"),
    ],
)
def test_enrich_rejects_mismatched_labels(phones, message):
    with pytest.raises(FestoonError, match=message):
        enrich(list(map(Label, phones.split())), FRONT_END.utterance("The cat is asleep."))


@pytest.mark.parametrize("level", ["phone", "state"])
@pytest.mark.parametrize(
    ("text", "phones", "expected"),
    [
        ("The cat at home.", "dh ax k ae t spn hh ow m", "dh ax k ae t ae t hh ow m"),
        ("Meet Bob Smith.", "sil m iy t spn SPN_S sil", "pau m iy t b aa b s m ih th pau"),
        ("Meet 21.", "m iy t spn", "m iy t t w eh n t iy w ah n"),
        ("Meet me.", "spn m iy t spn m iy spn", "pau m iy t pau m iy pau"),
    ],
)
def test_enrich_replaces_spn_with_its_word_or_a_pause(text, phones, expected, level):
    original = [Label(name, 10**7 * n, 10**7 * (n + 1)) for n, name in enumerate(phones.split())]
    enriched = enrich(convert_labels(original, level=level), FRONT_END.utterance(text))
    enriched = convert_labels(enriched, level="phone")
    assert " ".join(label.phone for label in enriched) == expected
    assert {label.end for label in original} <= {label.end for label in enriched}
