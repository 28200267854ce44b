"""CoNLL-U completion, and utterances with external trees."""

import numpy as np
import pytest
from hypothesis import given, strategies as st

from festoon_core.errors import FestoonError
from frontend.pipeline import FrontEnd
from frontend.prominence.features import word_features
from frontend.syntax.conllu import complete_conllu, parse_conllu_utterances
from frontend.syntax.tagsets import UNIVERSAL_RELATIONS
from frontend.syntax.trees import find_rooted_nodes


def format_conllu(*lines):
    """Return a sentence from comments and from space-separated rows, padded with blanks."""
    rows = (x if x.startswith("#") else "\t".join([*x.split(), *"_" * 10][:10]) for x in lines)
    return "\n".join(rows) + "\n\n"


def parse_rows(text):
    return [line.split("\t") for line in text.splitlines() if line.split("\t")[0].isdigit()]


def test_complete_conllu_fills_only_blank_cells():
    lines = ["# sent_id = a", "1 Dogs _ PROPN", "2-3 didn't", "2 did", "3 n't", "3.1 ever"]
    assert complete_conllu(
        format_conllu(*lines, "4 bark _ _ _ F=1 _ _ _ SpaceAfter=No", "5 ."), "f"
    ) == format_conllu(
        "# sent_id = a",
        "1 Dogs dog PROPN NNS _ 4 nsubj",
        "2-3 didn't",
        "2 did do AUX VBD _ 4 aux",
        "3 n't not PART RB _ 4 advmod",
        "3.1 ever",
        "4 bark bark VERB VB F=1 0 root _ SpaceAfter=No",
        "5 . . PUNCT . _ 4 punct",
    )


@given(st.data())
def test_complete_conllu_builds_tree_around_fixed_heads(data):
    forms = data.draw(st.lists(st.sampled_from(["the", "dog", "ran", ",", "_", "é"]), min_size=1))
    order = data.draw(st.permutations(range(1, len(forms) + 1)))
    tree = {n: data.draw(st.sampled_from(order[:i] or [0])) for i, n in enumerate(order)}
    fixed_heads = {n: head for n, head in tree.items() if data.draw(st.booleans())}
    lines = [f"{n} {form} _ _ _ _ {fixed_heads.get(n, '_')}" for n, form in enumerate(forms, 1)]
    completed = complete_conllu(format_conllu(*lines), "f")
    heads = [int(row[6]) for row in parse_rows(completed)]
    assert all(heads[n - 1] == head for n, head in fixed_heads.items())
    assert heads.count(0) == 1
    assert [row[7] == "root" for row in parse_rows(completed)] == [head == 0 for head in heads]
    head_indices = [head - 1 if head else i for i, head in enumerate(heads)]
    assert find_rooted_nodes(np.array(head_indices)).all()
    assert complete_conllu(completed, "f") == completed


def test_complete_conllu_ignores_whitespace_variants():
    expected = complete_conllu(format_conllu("1 Dogs", "2 bark"), "f")
    assert complete_conllu("\r\n1  Dogs\r\n2\tbark\t\t \r\n", "f") == expected


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "f: no CoNLL-U tokens"),
        ("Dogs bark.", "f:1: expected a token ID"),
        (format_conllu("1 a", "3 b"), "f:2: expected token ID 2, got 3"),
        (format_conllu("1 a _ _ _ _ x"), "f:1: HEAD must be"),
        (format_conllu("1 a _ _ _ _ 7"), "f:1: token 1 has HEAD 7, expected 0 to 1"),
        (format_conllu("1 a _ _ _ _ 1"), "its own head"),
        (format_conllu("1 a _ _ _ _ 2", "2 b _ _ _ _ 1"), "cycle"),
        (
            format_conllu(*(f"{n} a" for n in range(1, 5002))),
            "f:5001: a sentence must have at most",
        ),
    ],
    ids=range(8),
)
def test_complete_conllu_reports_error_locations(text, message):
    with pytest.raises(FestoonError, match=message):
        complete_conllu(text, "f")


def test_external_tree_determines_word_features():
    text = format_conllu(
        "# sent_id = odd",
        "# text = It's $25, Ann.",
        "1-2 It's",
        "1 It _ PRON _ _ 3 dislocated",
        "2 's _ AUX _ _ 3 cop",
        "3 $ _ SYM _ _ 6 orphan",
        "4 25 _ NUM _ _ 3 nummod",
        "5 , _ PUNCT _ _ 6 punct",
        "6 Ann _ INTJ _ _ 0 root",
        "7 . _ PUNCT _ _ 6 punct",
    )
    [(_, _, utterance)] = parse_conllu_utterances(text, "f")
    FrontEnd().annotate_utterances([utterance])
    assert (utterance.id, utterance.text) == ("odd", "It's $25, Ann.")
    assert [(w.text, w.pos, w.head, w.deprel) for w in utterance.words] == [
        ("It's", "PRON", 3, "dislocated"),
        ("twenty", "NUM", 3, "compound"),
        ("five", "NUM", 3, "compound"),
        ("dollars", "SYM", 4, "orphan"),
        ("Ann", "INTJ", -1, "root"),
    ]
    assert UNIVERSAL_RELATIONS[word_features([utterance]).deprel[0]] == "dislocated"


@pytest.fixture(scope="module")
def treebank(data):
    text = (data / "text" / "ud-ewt" / "en_ewt-ud-dev.conllu").read_text("utf-8")
    return text, parse_rows(text)


def test_complete_conllu_preserves_treebank_trees(treebank):
    text, reference = treebank
    assert [row[3:] for row in parse_rows(complete_conllu(text, "dev"))] == [
        row[3:] for row in reference
    ]


def test_parser_reaches_treebank_accuracy(treebank):
    _, reference = treebank
    bare = "".join(f"{chr(10) * (row[0] == '1')}{row[0]}\t{row[1]}\n" for row in reference)
    is_correct = np.array(reference) == np.array(parse_rows(complete_conllu(bare, "dev")))
    assert is_correct[:, 3].mean() > 0.955
    assert (is_correct[:, 6] & is_correct[:, 7]).mean() > 0.84
