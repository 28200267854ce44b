"""The paper's features, the accent models, and their fitting."""

import json

import numpy as np
import pytest
from click.testing import CliRunner
from hypothesis import given, strategies as st

from festoon.cli.accent import command
from festoon.cli.contrast import command as contrast_command
from festoon_core.errors import FestoonError, UsageError
from festoon_core.overwrite import OutputKind, guard_overwrite
from frontend.pipeline import FrontEnd
from frontend.prominence.accent import BAGGED_CART_PATH, AccentPredictor, select_levels
from frontend.prominence.bagged_trees import BaggedTreeClassifier, fit_forest, stack_context
from frontend.prominence.contrast.model import CONTRAST_MODEL_PATH, ContrastModel
from frontend.prominence.evaluation import score_accents
from frontend.prominence.features import DEPENDENCY_PATHS, compute_features, word_features
from frontend.prominence.information import CACHE_SIZE, GivennessCache, hash_words
from frontend.prominence.labelled import LabelledToken, build_labelled_text, parse_labelled_tokens
from frontend.syntax.stage import parse
from frontend.text.document import read_utterance

TEXTS = [
    "The old dog chased a cat.",
    "Yes",
    "No",
    "A young cat bit the dog.",
    "She didn't know, and he wouldn't say. Why not?",
    "The cat saw a dog and " * 40,
]


def parse_texts(*texts):
    utterances = [read_utterance(text) for text in texts]
    parse(utterances)
    return utterances


def get_predictions(utterance):
    return utterance.word_features.tobytes(), [
        (w.tag, w.head, w.deprel, w.accent_probability, w.uncertainty, w.break_probability)
        for w in utterance.words
    ]


def test_information_reflects_frequency_and_context():
    features = compute_features(parse_texts("Of course the zebra saw a xylophrax."))
    _, course, the, zebra, *_, unknown = features.information
    assert the < course < zebra <= unknown
    assert features.relative_information[1] < course - 3
    assert features.inverse_information[0] < features.information[0] - 3


def test_concept_information_is_higher_for_specific_concepts():
    the, cat, *_, animal = compute_features(
        parse_texts("The cat is an animal.")
    ).concept_information
    assert np.isnan(the)
    assert cat > animal


def test_path_feature_counts_arcs_to_next_word():
    features = compute_features(parse_texts("The dog chased a cat. It ran."))
    paths = ["U1D0", "U1D0", "U0D2", "U1D0", "none", "U1D0", "none"]
    assert [DEPENDENCY_PATHS[path] for path in features.path] == paths
    assert features.path_length.tolist() == [1, 1, 2, 1, 0, 1, 0]


def test_cached_information_spans_utterances_only_with_cache():
    utterances = parse_texts("A zebra came.", "The zebra left.")
    corpus = compute_features(utterances).cached_information
    assert corpus[1] == corpus[4]
    predictor, givenness = AccentPredictor(), GivennessCache()
    for utterance in utterances:
        predictor.predict([utterance], givenness)
    document = word_features(utterances).cached_information
    assert document[4] < document[1] - 5


@given(st.lists(st.text("abc", max_size=300), max_size=5))
def test_givenness_cache_counts_are_independent_of_batching(batches):
    givenness, words = GivennessCache(), "".join(batches)
    counts = [count for batch in batches for count in givenness.add_words(hash_words(batch))]
    assert counts == [words[:i][-CACHE_SIZE:].count(word) for i, word in enumerate(words)]


@pytest.mark.parametrize("model", ["network", "bagged-cart"])
def test_predictor_accents_content_words(model):
    [utterance] = parse_texts("The captain of the ship was asleep.")
    AccentPredictor(model).predict([utterance])
    assert [word.text for word in utterance.words if word.accent] == ["captain", "ship", "asleep"]
    for word in utterance.words:
        assert word.accent == (word.prominence > 0) == (word.accent_probability > 0.55)
        assert 0 <= word.uncertainty <= 1


@pytest.mark.parametrize("model", ["network", "bagged-cart"])
def test_predictor_results_are_independent_of_batch(model):
    predictor = AccentPredictor(model)
    batch = parse_texts(*TEXTS * 3)
    predictor.predict(batch)
    for text, utterance in zip(TEXTS, batch, strict=False):
        single = parse_texts(text)
        predictor.predict(single)
        assert get_predictions(single[0]) == get_predictions(utterance)


def test_bagged_trees_match_scikit_learn():
    features = compute_features(parse_texts(*TEXTS))
    levels = np.random.default_rng(0).integers(3, size=len(features.pos))
    classifier = BaggedTreeClassifier.fit(features, levels, tree_count=5)
    table = stack_context(features, classifier.target_encoding).reshape(len(levels), -1)
    expected = fit_forest(table, levels, tree_count=5).predict_proba(table)
    assert classifier.predict(features)[0] == pytest.approx(expected, abs=1e-3)


def test_select_levels_maximizes_both_accuracies():
    probabilities = [[0.49, 0.51, 0], [0.51, 0.49, 0], [0.46, 0.27, 0.27], [0.4, 0.25, 0.35]]
    assert select_levels(np.array(probabilities)).tolist() == [1, 0, 0, 2]


def test_score_accents_ignores_unlabelled_words():
    reference, levels = np.array([0, 1, 2, 2, -1]), np.array([0, 2, 2, 0, 1])
    scores = score_accents(reference, levels, np.array([0.25, 0.9, 1, 0.25, 0.5]))
    assert scores == pytest.approx((4, 0.75, 0.5, (0.5 + 0.1) / 4))


def test_network_reaches_helsinki_accuracy(data):
    path = data / "text" / "helsinki-prosody" / "dev.txt"
    text = build_labelled_text(parse_labelled_tokens(path.read_text("utf-8"), path)[::10])
    FrontEnd(contrast=False).annotate_utterances(text.utterances)
    accents = np.array([word.accent for u in text.utterances for word in u.words])
    assert np.mean(accents == (text.prominence > 0)) > 0.823


SENTENCES = [
    [LabelledToken("Well", 2, 2), LabelledToken(",", -1, -1), LabelledToken("no", 1, 0)],
    [LabelledToken("Go", 0, 1)],
]


@pytest.mark.parametrize(
    "text",
    [
        "<file>\ta\nWell\t2\t2\t1.5\t2.0\n,\tNA\tNA\tNA\tNA\nno\t1\t0\n<file>\tb\nGo\t0\t1\n",
        'My labels\nword,prominence,boundary\nWell,2,2\n",",,\nno,1,0\n,,\nGo,0.0,1\n',
        "Well;2;2\n,;na;na\nno;1;0\n;;\nGo;0;1",
        "# notes\nWell 2 2\n,\nno  1  0\n\n\nGo 0 1",
    ],
)
def test_parse_labelled_tokens_accepts_all_separators(text):
    assert parse_labelled_tokens(text, "f") == SENTENCES


@given(st.text())
def test_parse_labelled_tokens_returns_sentences_or_located_error(text):
    try:
        assert all(parse_labelled_tokens(text, "f"))
    except FestoonError as error:
        assert str(error).startswith("f:")


@pytest.mark.parametrize(
    ("text", "message"),
    [("a\t1\nb\t3", "f:2: expected"), ("a\t7\nb\t1", "f:1: expected"), ("a\tNA", "no labelled")],
)
def test_parse_labelled_tokens_rejects_invalid_labels(text, message):
    with pytest.raises(FestoonError, match=message):
        parse_labelled_tokens(text, "f")


def test_build_labelled_text_reports_unreadable_sentence():
    with pytest.raises(FestoonError, match="f: sentence 2: "):
        build_labelled_text([[LabelledToken("...", -1, -1)], [LabelledToken("你好", 1, 0)]], "f")


def test_build_labelled_text_aligns_labels_with_expanded_tokens():
    text = build_labelled_text(
        [[LabelledToken("25", 2, 1), LabelledToken(",", -1, -1), LabelledToken("cats", 1, 2)]]
    )
    assert (text.prominence.tolist(), text.boundary.tolist()) == ([2, -1, 1], [-1, 1, 2])


@pytest.fixture
def labelled_path(tmp_path):
    """A labelled file in which only articles are accented."""
    nouns = ["dog", "sailor", "window", "queen", "horse"]
    rows = (f"The 2\n{a} 0\nsaw 0\na 2\n{b} 0\n. NA\n" for a in nouns for b in nouns)
    path = tmp_path / "labelled.txt"
    path.write_text("\n".join(rows))
    return path


@pytest.mark.parametrize("options", [[], ["--paper-only"]])
def test_accent_fit_model_reproduces_its_labels(labelled_path, tmp_path, options):
    model = str(tmp_path / "articles.accent")
    result = CliRunner().invoke(
        command, ["fit", str(labelled_path), "-o", model, "--json", *options]
    )
    scores = json.loads(result.stdout)
    assert scores["fitted"]["three_way"] == 1 > 0.5 > scores["network"]["two_way"]
    result = CliRunner().invoke(command, ["evaluate", str(labelled_path), "-m", model])
    assert result.stdout.splitlines()[1].split()[1:3] == ["125", "100.0%"]
    words = FrontEnd(accent_model=model).utterance("The farmer saw a goat.").words
    assert [word.prominence for word in words] == [2, 0, 0, 2, 0]


def test_accent_fit_rejects_input_as_output(labelled_path):
    before = labelled_path.read_text()
    result = CliRunner().invoke(command, ["fit", str(labelled_path), "-o", str(labelled_path)])
    assert (result.exit_code, labelled_path.read_text()) == (2, before)


def test_accent_fit_overwrites_unmanaged_file_only_with_force(labelled_path, tmp_path):
    notes = tmp_path / "notes"
    notes.write_text("mine")
    arguments = ["fit", str(labelled_path), "-o", str(notes)]
    assert (CliRunner().invoke(command, arguments).exit_code, notes.read_text()) == (1, "mine")
    assert CliRunner().invoke(command, [*arguments, "--force"]).exit_code == 0
    assert CliRunner().invoke(command, arguments).exit_code == 0


def test_predictor_rejects_invalid_models(tmp_path):
    with pytest.raises(UsageError, match="no accent model 'bagged'"):
        AccentPredictor("bagged")
    path = tmp_path / "bad.accent"
    path.write_bytes(BAGGED_CART_PATH.read_bytes()[:5000])
    with pytest.raises(FestoonError, match="not a valid accent model"):
        AccentPredictor(path)
    classifier = BaggedTreeClassifier.load(BAGGED_CART_PATH)
    classifier._replace(children=classifier.children + 1).save(path, force=True)
    with pytest.raises(FestoonError, match="not a valid accent model"):
        AccentPredictor(path)


@pytest.mark.parametrize("load_model", [BaggedTreeClassifier.load, ContrastModel.load])
def test_model_save_replaces_only_same_kind_without_force(load_model, labelled_path, tmp_path):
    is_accent = load_model == BaggedTreeClassifier.load
    model = load_model(BAGGED_CART_PATH if is_accent else CONTRAST_MODEL_PATH)
    voice_path = tmp_path / "my.htsvoice"
    with guard_overwrite({OutputKind.VOICE: voice_path}):
        voice_path.write_text("a trained voice")
    fit_command = command if is_accent else contrast_command
    result = CliRunner().invoke(fit_command, ["fit", str(labelled_path), "-o", str(voice_path)])
    assert (result.exit_code, "another kind" in result.stderr) == (1, True)
    for path in voice_path, labelled_path:
        with pytest.raises(FestoonError, match="--force"):
            model.save(path)
    assert voice_path.read_text() == "a trained voice"
    model.save(voice_path, force=True)
    model.save(voice_path)


@pytest.mark.parametrize(
    "text",
    [
        "Word,Boundary,Prominence\nOh,2,1\n,,\nNo,0,2\n",
        "My labels\nnote\tprominence\tword\tboundary\nsure\t1\tOh\t2\n\n\t2\tNo\t0\n",
    ],
)
def test_labelled_columns_follow_header(text):
    expected = [[LabelledToken("Oh", 1, 2)], [LabelledToken("No", 2, 0)]]
    assert parse_labelled_tokens(text, "labels") == expected
