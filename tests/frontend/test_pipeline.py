"""`FrontEnd`: emphasis values, nuclear accents, documents, languages and fingerprints."""

from dataclasses import replace

import pytest

from festoon_core.errors import FestoonError
from frontend.en.language import EN_US
from frontend.language import Stage
from frontend.metrical import build_metrical_tree
from frontend.pipeline import FrontEnd
from frontend.plot import plot_utterance
from frontend.prominence.accent import BAGGED_CART_PATH
from frontend.prominence.bagged_trees import BaggedTreeClassifier
from frontend.prominence.features import word_features

FRONT_END = FrontEnd(contrast=False)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Take *one* now.", "0A0"),
        ("*One* or _two_ or *three* or *four*.", "A0B0A0B"),
        ("*New York*, not *old Rome*.", "AA0BB"),
        ("*One* two. *Three* and *four*.", "A0A0B"),
    ],
)
def test_emphasis_alternates_within_sentence(text, expected):
    words = FRONT_END.utterance(text).words
    assert "".join(word.emphasis for word in words) == expected
    assert all(word.accent for word in words if word.emphasis != "0")


def test_emphatic_word_is_nuclear_and_highest_in_grid():
    utterance = FRONT_END.utterance("The *cat* drank milk.")
    assert [word.nuclear for word in utterance.words] == [False, True, False, False]
    tree, grid = build_metrical_tree(utterance)
    assert tree.peak == 1 and grid[1] > max(grid[:1] + grid[2:])


def test_givenness_spans_document_but_not_utterances():
    text = "A walrus slept."
    first, second = FRONT_END.document(f"{text} {text}")
    single = FRONT_END.utterance(text)
    cached = [word_features([u]).cached_information[1] for u in (first, second, single)]
    assert cached[1] < cached[0] == cached[2]


def test_annotate_document_is_lazy_and_releases_previous_sentences():
    def generate_sentences():
        while True:
            yield from FRONT_END.document("On and on.")

    sentences = FRONT_END.annotate_document(generate_sentences())
    assert all(next(sentences).previous is None for _ in range(5))


def test_front_end_accepts_lexicon_path(tmp_path):
    (tmp_path / "my.dict").write_text("cat D AO1 G\n")
    word = FrontEnd(str(tmp_path / "my.dict")).utterance("cat").words[0]
    assert word.syllables[0].phones == ("d", "ao", "g")


def test_front_end_runs_only_stages_of_language():
    language = replace(EN_US, stages=(Stage.PRONUNCIATION,))
    words = FrontEnd(language=language).utterance("Tea, not coffee.").words
    assert all(word.syllables and not (word.pos or word.accent or word.boundary) for word in words)


def test_front_end_uses_tone_rule_of_language():
    language = replace(EN_US, has_rising_tone=lambda clause: True)
    assert FrontEnd(language=language).utterance("It rained.").words[-1].tone == "H-H%"


def test_fingerprint_depends_on_every_setting():
    syllables = FRONT_END.utterance("dog").words[0].syllables
    front_ends = [
        FrontEnd(),
        FrontEnd({"cat": syllables}),
        FrontEnd({"cat": syllables * 2}),
        FrontEnd(contrast=False),
        FrontEnd(accent_model="bagged-cart"),
        FrontEnd(language=replace(EN_US, name="en-GB")),
    ]
    assert len({front_end.compute_fingerprint() for front_end in front_ends}) == len(front_ends)


def test_fingerprint_and_predictions_follow_model_file_content(tmp_path):
    path, classifier = tmp_path / "model.accent", BaggedTreeClassifier.load(BAGGED_CART_PATH)
    path.write_bytes(BAGGED_CART_PATH.read_bytes())
    front_end = FrontEnd(accent_model=path)
    fingerprint, before = front_end.compute_fingerprint(), front_end.utterance("The cat.").words[0]
    assert fingerprint == FrontEnd(accent_model="bagged-cart").compute_fingerprint()
    classifier._replace(probabilities=classifier.probabilities[:, ::-1]).save(path, force=True)
    assert front_end.compute_fingerprint() != fingerprint
    assert front_end.utterance("The cat.").words[0].accent_probability != before.accent_probability


def test_plot_utterance_replaces_foreign_file_only_with_force(tmp_path):
    path, utterance = tmp_path / "drawing.svg", FrontEnd().utterance("Hi.")
    path.write_text("mine")
    with pytest.raises(FestoonError, match="--force"):
        plot_utterance(utterance, path)
    plot_utterance(utterance, path, force=True)
    assert "<svg" in path.read_text()
