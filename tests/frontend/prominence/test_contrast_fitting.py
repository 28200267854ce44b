"""Labelled passages, fitting and evaluating contrast models, and `festoon contrast`."""

import json
import random

import numpy as np
import pytest
from click.testing import CliRunner
from hypothesis import given, strategies as st

from festoon.cli import main
from festoon.cli.make_labels import command as make_labels
from festoon_core.errors import FestoonError
from frontend.prominence.contrast.detector import ContrastDetector
from frontend.prominence.contrast.evaluation import evaluate_contrast
from frontend.prominence.contrast.labelled import parse_passages, read_passages
from frontend.prominence.contrast.model import CONTRAST_MODEL_PATH, ContrastModel
from scripts.build.contrast.books import read_books
from scripts.build.contrast.references import read_references
from scripts.evaluate.contrast import read_test_sets

NOUNS = ["tea", "coffee", "milk", "bread", "rice", "soup", "cheese", "fish", "wine", "fruit"]


def run_contrast(*arguments):
    return CliRunner().invoke(main, ["contrast", *map(str, arguments)], catch_exceptions=False)


@pytest.fixture(autouse=True)
def private_state(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_STATE_HOME", str(tmp_path / "state"))


@pytest.fixture
def labelled_path(tmp_path):
    """A labelled file that inverts the bundled model: "and" contrasts, and "not" does not."""
    generator, lines = random.Random(0), []
    for _ in range(40):
        a, b, c, d = generator.sample(NOUNS, 4)
        lines += [f"We bought {{{a}}} and {{{b}}}.", f"We bought {c}, not {d}."]
    lines += ["We bought tea and soup.", "We bought milk and rice."] * 3
    generator.shuffle(lines)
    (tmp_path / "labelled.txt").write_text("\n".join(lines))
    return tmp_path / "labelled.txt"


def test_parse_passages_converts_sides_to_word_indices():
    text = "# a comment\n\n{John} paid {$40}2, but {Mary Ann} paid {$50}2.\nNothing here."
    assert [p.contrasts for p in parse_passages(text)] == [[((0,), (5, 6)), ((2,), (8,))], []]


@pytest.mark.parametrize(("encoding", "end"), [("utf-8-sig", "\r\n"), ("utf-16", "\r")])
def test_read_passages_detects_encoding_and_newlines(tmp_path, encoding, end):
    (tmp_path / "a.txt").write_bytes(f"{{Tea}}, not {{café}}.{end}{end}Hi.".encode(encoding))
    assert [p.contrasts for p in read_passages(tmp_path / "a.txt")] == [[((0,), (2,))], []]


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("{Tea, not {coffee}.", "unmatched brace"),
        ("{Tea}, not coffee.", "must have 2 sides, got 1"),
        ("{Tea}, not {,} coffee.", "contains no word"),
        ("*Tea*, not *coffee*.", "braces only"),
        ("tea " * 2000, "at most 5000 characters"),
    ],
    ids=range(5),
)
def test_parse_passages_reports_invalid_line(line, message):
    with pytest.raises(FestoonError, match=f"mine:2: .*{message}"):
        parse_passages(f"Fine.\n{line}", "mine")


@given(st.lists(st.sampled_from([*"{}{}2 ,*<\n#$", "tea", "not", " 40"]), max_size=14))
def test_parse_passages_returns_passages_or_located_error(pieces):
    try:
        passages = parse_passages("".join(pieces))
    except FestoonError as error:
        assert str(error).startswith("text")
    else:
        assert all(a[-1] < len(p.utterance.words) for p in passages for _, a in p.contrasts)


def test_evaluate_contrast_counts_pairs_and_neutral_passages():
    text = "I want {tea}, not {coffee}.\nI want milk, not wine.\n{Tom} and {Ann} came.\nIt rained."
    assert evaluate_contrast(parse_passages(text), ContrastDetector()) == (4, 2, 0.5, 0.5, 2, 0.5)


def test_make_labels_uses_fitted_contrast_model(labelled_path, tmp_path):
    model = tmp_path / "mine.contrast"
    scores = json.loads(run_contrast("fit", labelled_path, "-o", model, "--json").stdout)
    assert scores["fitted"]["recall"] > 0.9 > 0.1 > scores["default"]["recall"]
    assert "mine.contrast" in run_contrast("evaluate", labelled_path, "-m", model).stdout

    arguments = ["--text", "We bought beer and cake."]
    default_labels, fitted_labels = (
        CliRunner().invoke(make_labels, arguments + extra).stdout
        for extra in ([], ["--contrast-model", str(model)])
    )
    assert "Ke:A" in fitted_labels
    assert "Ke:A" not in default_labels


def test_contrast_fit_is_deterministic_and_guards_existing_files(labelled_path, tmp_path):
    first, second = tmp_path / "first", tmp_path / "second"
    second.write_text("my notes")
    assert run_contrast("fit", labelled_path, "-o", first).exit_code == 0
    assert run_contrast("fit", labelled_path, "-o", labelled_path).exit_code == 2
    assert run_contrast("fit", labelled_path, "-o", second).exit_code == 1
    assert second.read_text() == "my notes"
    assert run_contrast("fit", labelled_path, "-o", second, "--force").exit_code == 0
    assert first.read_bytes() == second.read_bytes()


@pytest.mark.parametrize(("copies", "message"), [(3, "at least 20 pairs"), (30, "too uniform")])
def test_contrast_fit_rejects_insufficient_data(tmp_path, copies, message):
    (tmp_path / "few.txt").write_text("{Tea}, not {coffee}.\n" * copies)
    result = run_contrast("fit", tmp_path / "few.txt", "-o", tmp_path / "model")
    assert (result.exit_code, message in result.output) == (1, True)
    assert not (tmp_path / "model").exists()


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"festoon_contrast_version": 99}, "version 99"),
        ({"weights": np.zeros(3, np.float32)}, "not a valid contrast model"),
        ({"bias": np.float32("nan")}, "not a valid contrast model"),
        ({"used": np.array("text")}, "not a valid contrast model"),
    ],
)
def test_contrast_model_load_rejects_invalid_arrays(tmp_path, change, message):
    with np.load(CONTRAST_MODEL_PATH) as arrays:
        np.savez(tmp_path / "bad.npz", **dict(arrays) | change)
    with pytest.raises(FestoonError, match=message):
        ContrastModel.load(tmp_path / "bad.npz")


@pytest.mark.parametrize("size", [0, 10, 50_000])
def test_contrast_model_load_rejects_truncated_file(tmp_path, size):
    (tmp_path / "cut").write_bytes(CONTRAST_MODEL_PATH.read_bytes()[:size])
    with pytest.raises(FestoonError, match="not a valid contrast model"):
        ContrastModel.load(tmp_path / "cut")


def test_references_match_source_checksums(data):
    books, references = read_books(data), read_references()
    assert len({reference.span for reference in references}) == len(references) >= 1500
    assert all(r.format_line(books).count("{") == 2 * len(r.pairs) for r in references)


def test_bundled_contrast_model_reaches_accuracy(data):
    texts, detector = read_test_sets(data), ContrastDetector()
    everyday, cued, harvard = (
        evaluate_contrast(parse_passages(texts[name]), detector)
        for name in ("everyday", "books, cued", "Harvard")
    )
    assert everyday.precision >= 0.8 and everyday.recall >= 0.6
    assert cued.precision >= 0.6 and cued.recall >= 0.3
    assert harvard.neutral_emphasised <= 0.05
