"""The n-best evaluation, against scikit-learn, brute force and real listeners' ratings."""

import itertools
import json
from dataclasses import replace

import numpy as np
import pytest
from sklearn.naive_bayes import CategoricalNB

from festoon import voices
from festoon.voices.ranking.evaluation import compute_accuracy_curve, count_ranks
from scripts.evaluate.voice_ranker import read_raters, select_speakers, write_ratings

VOICE_COUNT, RATER_COUNT = 20, 6


@pytest.fixture
def table():
    """(voices, raters, 4) noisy ratings from 1 to 5."""
    rng = np.random.default_rng(0)
    ratings = rng.normal(3, 1, (VOICE_COUNT, 1, 4)) + rng.normal(
        0, 1, (VOICE_COUNT, RATER_COUNT, 4)
    )
    return ratings.round().clip(1, 5).astype(int)


@pytest.fixture
def ratings_path(table, text_file):
    lines = [
        f"v{v:02},r{r},{['male', 'female'][v % 2]},{['neutral', 'in-character'][v < 9]},"
        + ",".join(map(str, table[v, r]))
        for v in range(VOICE_COUNT)
        for r in range(RATER_COUNT)
    ]
    return text_file("\n".join(["voice,rater,sex,text,a,b,c,d", *lines]))


def test_plain_evaluation_equals_scikit_learn(ratings_path, table):
    sexes = np.broadcast_to(
        np.arange(VOICE_COUNT)[:, None, None] % 2, (VOICE_COUNT, RATER_COUNT, 1)
    )
    features, hits = np.concatenate([sexes, table - 1], axis=2), []
    for rater in range(RATER_COUNT):
        training = np.delete(features, rater, axis=1).reshape(-1, 5)
        model = CategoricalNB(alpha=1).fit(training, np.repeat(range(VOICE_COUNT), RATER_COUNT - 1))
        for voice, scores in enumerate(model.predict_log_proba(features[:, rater])):
            higher_count, is_tied = (
                np.sum(scores > scores[voice] + 1e-9),
                np.isclose(scores, scores[voice]),
            )
            hits.append(((np.arange(1, 11) - higher_count) / is_tied.sum()).clip(0, 1))
    top = voices.evaluate(ratings_path, "rater", voices.LikelihoodOptions.plain(smoothing=1)).top
    assert top == pytest.approx(np.mean(hits, axis=0))


def test_count_ranks_equals_ranker(ratings_path):
    ratings = voices.read_ratings(ratings_path)
    ratings = replace(ratings, attributes=ratings.attributes[2:], codes=ratings.codes[:, 2:])
    is_test, expected = ratings.rater_indices == 0, np.zeros(VOICE_COUNT)
    ranker = voices.Ranker(ratings=ratings.select_rows(~is_test))
    for voice, codes in zip(ratings.voice_indices[is_test], ratings.codes[is_test], strict=True):
        ranking = ranker.rank(dict(zip("abcd", codes + 1, strict=True)))
        expected[[name for name, _ in ranking].index(ratings.voices[voice])] += 1
    histograms = count_ranks(ratings, is_test, {"": [0, 1, 2, 3]}, voices.LikelihoodOptions())
    assert histograms[""] == pytest.approx(expected)


def test_uninformative_ratings_score_at_chance(text_file):
    lines = [f"v{voice},r{rater},3" for voice in range(VOICE_COUNT) for rater in range(3)]
    result = voices.evaluate(text_file("\n".join(["voice,rater,pitch", *lines])), "rater")
    assert result.top == pytest.approx(result.chance)


def test_accuracy_curve_equals_mean_over_all_sets():
    sets = list(itertools.combinations(range(8), 3))  # five of eight distractors rank higher
    expected = [
        np.mean([sum(distractor < 5 for distractor in s) < n for s in sets]) for n in range(1, 11)
    ]
    assert compute_accuracy_curve(np.eye(9)[5], set_size=4) == pytest.approx(expected)


def test_evaluate_command_reports_curves_shares_and_covariance(voices_command, ratings_path, table):
    result = json.loads(voices_command("evaluate ratings.csv --json --plot out.png").stdout)
    assert [*result["top"]] == [str(n) for n in range(1, 11)]
    assert (result["folds"], result["chance"]["5"]) == (10, 0.25)
    assert result["top"]["5"] > result["parts"]["sex"]["top"]["5"] > 0.25
    assert 0 < result["parts"]["sex"]["share"] < 1
    assert result["parts"]["the rest"]["columns"] == [*"abcd"]
    assert result["attributes"] == ["sex=female", "text=neutral", *"abcd"]
    covariance = np.array(result["covariance"])[2:, 2:]
    assert covariance == pytest.approx(np.cov(table.reshape(-1, 4).T), abs=1e-4)
    assert ratings_path.with_name("out.png").read_bytes().startswith(b"\x89PNG")
    assert "Share of the gain over chance: sex" in voices_command("evaluate ratings.csv").stdout


def test_evaluate_command_rejects_holding_out_only_rater(voices_command, text_file):
    text_file("voice,rater,pitch\na,x,1\nb,x,2\n")
    assert "at least 2 raters" in voices_command("evaluate ratings.csv --hold-out rater", 1).stderr


def test_accuracy_on_libritts_p(data, tmp_path):
    raters, rng = read_raters(data), np.random.default_rng(1)
    speakers = select_speakers(raters, "test")
    files = (
        write_ratings(tmp_path / "set.csv", raters, rng.choice(speakers, 31, replace=False))
        for _ in range(40)
    )
    top = np.mean([voices.evaluate(file, "rater").top for file in files], axis=0)
    assert top[4] >= 0.52
    assert top[9] >= 0.78
