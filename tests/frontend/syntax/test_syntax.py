"""The tagger and parser, on spoken words."""

import numpy as np
import pytest
from hypothesis import given, strategies as st

from frontend.syntax.batching import MAX_SEQUENCE_TOKENS, split_span
from frontend.syntax.stage import parse
from frontend.syntax.trees import break_cycles, count_path_arcs, find_rooted_nodes
from frontend.text.document import read_utterance
from frontend.utterance import Utterance, Word


def parse_text(text):
    utterance = read_utterance(text)
    parse([utterance])
    return utterance.words


def get_arcs(text):
    words = parse_text(text)
    return {w.text: (w.deprel, words[w.head].text if w.head >= 0 else None) for w in words}


def assert_one_tree_per_sentence(words):
    heads = np.array([i if word.head < 0 else word.head for i, word in enumerate(words)])
    assert find_rooted_nodes(heads).all()
    assert [words[head].sentence for head in heads] == [word.sentence for word in words]
    assert [w.sentence for w in words if w.head < 0] == sorted({w.sentence for w in words})
    assert [word.deprel == "root" for word in words] == [word.head < 0 for word in words]


def test_parse_builds_tree_of_simple_sentence():
    assert get_arcs("The old dog chased a cat.") == {
        "The": ("det", "dog"),
        "old": ("amod", "dog"),
        "dog": ("nsubj", "chased"),
        "chased": ("root", None),
        "a": ("det", "cat"),
        "cat": ("obj", "chased"),
    }


def test_parse_tags_by_context():
    words = parse_text("They record a new record.")
    assert [(w.pos, w.tag) for w in words[1::3]] == [("VERB", "VBP"), ("NOUN", "NN")]


def test_parse_gives_contraction_host_tags_and_top_token_arc():
    assert get_arcs("I don't like John's hat.")["don't"] == ("aux", "like")
    assert get_arcs("I don't like John's hat.")["John's"] == ("nmod:poss", "hat")
    there = parse_text("There's a dog in the garden.")[0]
    assert (there.pos, there.deprel) == ("PRON", "root")


def test_parse_handles_expanded_numbers():
    words = parse_text("She bought 25 apples.")
    assert [word.pos for word in words if word.text in ("twenty", "five")] == ["NUM"] * 2
    assert (words[-2].deprel, words[-2].head) == ("nummod", len(words) - 1)


@pytest.mark.parametrize("separator", [" ", ", ", ". "])
def test_parse_handles_two_thousand_words(separator):
    words = parse_text(separator.join(["The cat saw a dog"] * 400))
    assert len(words) == 2000
    assert_one_tree_per_sentence(words)


@given(
    st.lists(
        st.builds(
            Word,
            st.text(min_size=1, max_size=8) | st.sampled_from(["the", "don't", "it's", "ran"]),
            opening=st.sampled_from(["", "", '"', "(["]),
            punctuation=st.sampled_from(["", "", ",", '?"', "...", "!" * 300]),
        ),
        min_size=1,
        max_size=40,
    )
)
def test_parse_builds_tree_for_any_words(words):
    parse([Utterance("", words)])
    assert_one_tree_per_sentence(words)


def test_parse_keeps_existing_tags_and_trees():
    utterance = read_utterance("Dogs bark. Cats sleep.")
    dogs, bark, cats, _ = utterance.words
    dogs.deprel, bark.head, bark.deprel, bark.pos = "root", 0, "flat", "NOUN"
    parse([utterance])
    assert (dogs.head, bark.head, bark.deprel, bark.pos) == (-1, 0, "flat", "NOUN")
    assert (cats.head, cats.deprel) == (3, "nsubj")


def test_break_cycles_minimizes_score_loss():
    scores = np.array([[9, 0, 0, 0], [1, 0, 9, 0], [8, 9, 0, 0], [9, 0, 9.5, 0]])
    assert break_cycles(np.array([0, 2, 1, 2]), scores).tolist() == [0, 2, 0, 2]


def test_count_path_arcs_returns_up_and_down_counts():
    heads = np.array([1, 2, 2, 4, 2])  # The dog chased a cat
    up, down = count_path_arcs(heads, np.arange(4), np.arange(1, 5))
    assert (up.tolist(), down.tolist()) == ([1, 1, 0, 1], [0, 0, 2, 0])


@given(st.integers(1, 1000), st.integers(1, 200))
def test_split_span_covers_sentence_within_limit(length, period):
    spans = list(split_span((0, length), np.arange(length) % period == 0))
    assert [i for start, end in spans for i in range(start, end)] == list(range(length))
    assert all(0 < end - start <= MAX_SEQUENCE_TOKENS for start, end in spans)
