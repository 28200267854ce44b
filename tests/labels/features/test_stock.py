"""The stock fields against Festival's and Merlin's own labels."""

import pytest

import festoon
from festoon.festival import quote_scheme_string
from labels.formats.utt import format_utt, read_utt
from labels.label import read_labels
from labels.layout_factory import layout
from labels.table import tabulate

TEXTS = [
    "Hello, world.",
    "Did the new neighbours bring extra biscuits, or did they forget? I never asked.",
    "It was John's, not Max's. The cat's.",  # phrases that end in a word with no syllable
    "“Don’t,” she said — café 😀 naïve.",  # bytes that Festival parses as words
    "é. Hello there. é",
    'A -- b; c: "d" e? "What? No!" he said.',
    "I paid $5.20 on the 3rd of May, and then walked all the way home again without any hurry.",
]
FESTIVAL_LAYOUT = layout("festival", plain=True)


def list_contexts(labels):
    return [label.context for label in labels]


def test_contexts_match_festival_on_its_utterances(label_with_festival):
    directory = label_with_festival(TEXTS)
    table = tabulate([read_utt(directory / f"{n}.utt") for n in range(len(TEXTS))], FESTIVAL_LAYOUT)
    for number in range(len(TEXTS)):
        assert list_contexts(table.labels(number)) == list_contexts(
            read_labels(directory / f"{number}.lab")
        )


def test_contexts_match_festival_with_doubled_pauses(data, run_festival, tmp_path):
    paths = sorted((data / "hts/demo/utts").glob("*.utt"))[:20]
    run_festival(
        *(
            f"(hts_dump_feats (utt.load nil {quote_scheme_string(path)}) nil"
            f" {quote_scheme_string(tmp_path / path.name)})"
            for path in paths
        )
    )
    table = tabulate([read_utt(path) for path in paths], FESTIVAL_LAYOUT)
    assert any("-pau+pau=" in context for context in table.contexts)
    for number, path in enumerate(paths):
        assert list_contexts(table.labels(number)) == list_contexts(
            read_labels(tmp_path / path.name)
        )


@pytest.mark.parametrize("name", ["testutt_001", "testutt_002", "testutt_003"])
def test_labels_match_merlin_examples_with_times(data, name):
    utterance = read_utt(data / f"hts/merlin/utts/{name}.utt")
    expected = read_labels(data / f"hts/merlin/labels/full/{name}.lab")
    assert tabulate([utterance], layout("hts", plain=True)).labels(0) == expected


def test_festival_derives_same_contexts_from_written_utt(run_festival, tmp_path):
    text = 'He said "*the* end; (really)" to Zoë, did he not? A back\\slash.'
    utterance = festoon.FrontEnd().utterance(text)
    (tmp_path / "a.utt").write_text(format_utt(utterance))
    run_festival(
        f"(hts_dump_feats (utt.load nil {quote_scheme_string(tmp_path / 'a.utt')}) nil"
        f" {quote_scheme_string(tmp_path / 'a.lab')})"
    )
    assert (
        list_contexts(read_labels(tmp_path / "a.lab"))
        == tabulate([utterance], FESTIVAL_LAYOUT).contexts
    )
