"""Naive Bayes, its smoothing and its priors, against values computed from the formulas."""

import json

import numpy as np
import pytest
from scipy.optimize import minimize

from festoon import FestoonError, voices
from festoon.voices.ranking.priors import fit_prior

RATINGS = """voice,rater,sex,pitch,silliness
ogre,a,male,1,5
ogre,b,male,1,3
ogre,c,male,2,3
ogre,d,male,2,3
clown,a,male,1,1
clown,b,male,4,1
clown,c,male,4,5
clown,d,male,4,5
queen,a,female,1,5
queen,b,female,3,5
queen,c,female,3,5
queen,d,female,3,5
"""


@pytest.fixture
def build_ranker(text_file):
    ratings = voices.read_ratings(text_file(RATINGS))
    return lambda options, priors=(): voices.Ranker((), ratings, options, priors)


def approx_normalized(**weights):
    return pytest.approx({name: w / sum(weights.values()) for name, w in weights.items()}, abs=1e-6)


def test_plain_ranking_multiplies_relative_counts(build_ranker):
    ranking = build_ranker(voices.LikelihoodOptions.plain()).rank({"pitch": 1, "silliness": 5})
    assert dict(ranking) == approx_normalized(ogre=2 * 1, clown=1 * 2, queen=1 * 4)
    assert ranking[0].name == "queen"


def test_smoothing_adds_to_every_count(build_ranker):
    ranking = build_ranker(voices.LikelihoodOptions.plain(smoothing=1)).rank(
        {"pitch": 4, "silliness": 3}
    )
    assert dict(ranking) == approx_normalized(ogre=1 * 4, clown=4 * 1, queen=1 * 1)


def test_drop_threes_ignores_midpoints(build_ranker):
    ranker = build_ranker(voices.LikelihoodOptions.plain(drop_threes=True))
    assert dict(ranker.rank({"pitch": 1, "silliness": 3})) == approx_normalized(
        ogre=2, clown=1, queen=1
    )


def test_ordinal_smoothing_weights_adjacent_values(build_ranker):
    assert dict(
        build_ranker(voices.LikelihoodOptions.plain()).rank({"pitch": 5})
    ) == approx_normalized(ogre=1, clown=1, queen=1)
    ranking = build_ranker(voices.LikelihoodOptions(pooling=False)).rank({"pitch": 5})
    assert [name for name, _ in ranking] == ["clown", "queen", "ogre"]
    assert ranking[0].score > 0.7


def test_rank_puts_wrong_sex_last(build_ranker):
    assert build_ranker(None).rank({"sex": "male", "pitch": 3, "silliness": 5})[-1] == ("queen", 0)


def test_explain_returns_likelihood_ratios(build_ranker):
    ranker, query = build_ranker(voices.LikelihoodOptions.plain()), {"pitch": 1, "silliness": 5}
    assert list(ranker.explain(query, "queen", "ogre").items()) == [
        ("silliness", pytest.approx(4)),
        ("pitch", pytest.approx(1 / 2)),
    ]
    assert ranker.explain(query, "ogre") == pytest.approx({"pitch": 3 / 2, "silliness": 3 / 7})


def test_prior_weights_ranking(build_ranker):
    ranker = build_ranker(voices.LikelihoodOptions.plain(), ["sex=female:20%"])
    assert dict(ranker.rank({})) == approx_normalized(ogre=2, clown=2, queen=1)
    assert dict(ranker.rank({"pitch": 1})) == approx_normalized(ogre=4, clown=2, queen=1)


def test_fit_prior_maximizes_entropy():
    masks = np.random.default_rng(0).random((3, 12)) < 0.5
    shares = [0.3, 0.6, 0.45]
    prior = fit_prior(12, {str(n): (masks[n], shares[n]) for n in range(3)})
    constraints = {"type": "eq", "fun": lambda p: [*(masks @ p - shares), p.sum() - 1]}
    best = minimize(
        lambda p: p @ np.log(p), np.full(12, 1 / 12), bounds=[(1e-9, 1)] * 12,
        constraints=constraints, tol=1e-12,
    )  # fmt: skip
    assert prior == pytest.approx(best.x, abs=1e-4)


@pytest.mark.parametrize(
    ("priors", "message"),
    [
        (["sex=female:0.6", "sex=male:0.6"], "no prior satisfies all of"),
        (["pitch=5:0.5"], "no remaining voice matches"),
        (["sex=female"], "expected ATTRIBUTE=VALUES:SHARE"),
        (["voice=king:0.5"], "expected clown, ogre or queen"),
    ],
)
def test_ranker_rejects_invalid_prior(build_ranker, priors, message):
    with pytest.raises(FestoonError, match=message):
        build_ranker(None, priors)


def test_rank_command_ranks_whole_bank(voices_command):
    ranking = json.loads(voices_command("rank sex=male age=old evilness=1 --json").stdout)
    scores, best = [voice["score"] for voice in ranking], ranking[0]["attributes"]
    assert len(ranking) == len(voices.list_voices())
    assert scores == sorted(scores, reverse=True)
    assert sum(scores) == pytest.approx(1)
    assert (best["sex"], best["age"], best["evilness"]) == ("male", "old", 1)


def test_rank_command_reports_reasons_and_ignored_words(voices_command):
    result = voices_command("rank a purple robot")
    assert "robot" in result.stdout.splitlines()[2]
    assert "naturalness ×" in result.stdout
    assert "purple" in result.stderr


@pytest.mark.parametrize(
    ("query", "message"),
    [
        ("evilnes=1", "did you mean evilness?); expected sex, age, intelligence"),
        ("age=ancient", "age must be kid, teen, middle-aged or old"),
        ("pitch=0", "pitch must be 1 (deep) to 5 (high pitched)"),
        ("age=old age=kid", "given as both old and kid"),
        ("purple", "no attribute recognized"),
        ("old --smoothing -1", "smoothing must be finite and at least 0"),
    ],
)
def test_rank_command_lists_valid_values_for_invalid_query(voices_command, query, message):
    assert message in voices_command(f"rank {query}", status=2).stderr
