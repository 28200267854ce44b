"""Statistics of the listening tests. Every p-value is from an exact two-sided binomial test.

One listener's answers are correlated, so each listener is one trial of the p-value named "p".
"""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain
from pathlib import Path
from statistics import fmean
from typing import Any

from festoon.listening.answers import (
    CAST_QUESTIONS,
    CHOSEN,
    CONTROL,
    FIT,
    NEITHER,
    Answer,
    read_answers,
)

SIGNIFICANCE_LEVEL = 0.01  # at which Badino et al. count a word as identified
SIGN_TEST_KEYS = ("listeners_better", "listeners_worse", "p", "better", "worse", "p_over_scenes")

type Statistics = dict[str, Any]


def listening_results(*paths: Path | str) -> Statistics:
    """Compute the statistics of listeners' answers.

    Args:
        paths: CSV files saved from preference, similarity, prominence or cast tests.

    Returns:
        What `festoon voices results --json` prints: "tests" has an entry for each test, and
        "changed_answers" counts the conflicting duplicates.

    Raises:
        FestoonError: A file is not a valid answer file.
    """
    answers_by_schema, conflict_count = read_answers(paths)
    analyses = {"prominence": _analyze_prominence, "cast": _analyze_casts}
    tests = [
        {"test": schema.name, "id": test_id, **statistics}
        for schema, answers in answers_by_schema.items()
        for (test_id,), group in _group_answers(answers, "id").items()
        for statistics in analyses.get(schema.name, _analyze_preferences)(group)
    ]
    return {"tests": tests, "changed_answers": conflict_count}


def _compute_p_value(successes: int, trial_count: int, probability: float = 0.5) -> float:
    from scipy.stats import binomtest

    return float(binomtest(successes, trial_count, probability).pvalue) if trial_count else 1.0


def _run_sign_test(differences: Iterable[float]) -> tuple[int, int, float]:
    """Return the counts of positive and of negative `differences`, and their p-value."""
    signs = Counter(difference > 0 for difference in differences if abs(difference) > 1e-9)
    return signs[True], signs[False], _compute_p_value(signs[True], signs.total())


def _group_answers(answers: Iterable[Answer], *columns: str) -> dict[tuple[str, ...], list[Answer]]:
    groups = defaultdict(list)
    for answer in answers:
        groups[tuple(answer[column] for column in columns)].append(answer)
    return dict(sorted(groups.items()))


def _count_listeners(answers: Iterable[Answer]) -> int:
    return len({answer["rater"] for answer in answers})


def _analyze_preferences(answers: Sequence[Answer]) -> Iterator[Statistics]:
    """Yield a sign test over listeners, and Table 1 of Badino et al., for each pair."""
    keyed = ({**a, "first": min(a["a"], a["b"]), "second": max(a["a"], a["b"])} for a in answers)
    for (voice, *systems), group in _group_answers(keyed, "voice", "first", "second").items():
        votes = _count_votes(group)
        tallies = map(_count_votes, _group_answers(group, "rater").values())
        *listener_counts, p_value = _run_sign_test(t[systems[0]] - t[systems[1]] for t in tallies)
        max_votes = max(votes[system] for system in systems)
        tie_count = len(group) - votes.total()
        yield {
            "voice": voice,
            "listeners": _count_listeners(group),
            "listeners_preferring": dict(zip(systems, listener_counts, strict=True)),
            "p": p_value,
            "preferred": {system: votes[system] for system in systems},
            "no_preference": tie_count,
            "p_excluding_ties": _compute_p_value(max_votes, votes.total()),
            # As in the paper, an odd tie counts for the preferred system.
            "p_splitting_ties": _compute_p_value(max_votes + (tie_count + 1) // 2, len(group)),
        }


def _count_votes(answers: Iterable[Answer]) -> Counter[str]:
    return Counter(answer[answer["choice"]] for answer in answers if answer["choice"] != NEITHER)


def _analyze_prominence(answers: Sequence[Answer]) -> Iterator[Statistics]:
    for (voice,), group in _group_answers(answers, "voice").items():
        by_sentence = _group_answers(group, "item", "target", "accents")
        sentences = list(map(_analyze_sentence, by_sentence.values()))
        yield {
            "voice": voice,
            "listeners": _count_listeners(group),
            "identified": sum(sentence["identified"] for sentence in sentences),
            "sentences": sentences,
        }


def _analyze_sentence(answers: Sequence[Answer]) -> Statistics:
    """Test against a uniform choice among the accented words, the emphatic one included."""
    correct_count = sum(answer["choice"] == answer["target"] for answer in answers)
    probability = 1 / int(answers[0]["accents"])
    p_value = _compute_p_value(correct_count, len(answers), probability)
    return {
        "item": answers[0]["item"],
        "word": answers[0]["word"],
        "right": correct_count,
        "answers": len(answers),
        "chance": probability,
        "p": p_value,
        "identified": p_value < SIGNIFICANCE_LEVEL and correct_count > probability * len(answers),
    }


def _analyze_casts(answers: Sequence[Answer]) -> Iterator[Statistics]:
    for (story,), group in _group_answers(answers, "story").items():
        fit_answers = (a for a in group if a["question"] == FIT and a["cast"] == CHOSEN)
        by_listener_group = _group_answers((a for a in group if a["group"]), "group")
        yield {
            "story": story,
            **_summarize_cast(group),
            "characters": [
                {"name": name, "voice": voice, "fit": _average_ratings(rows), "answers": len(rows)}
                for (name, voice), rows in _group_answers(fit_answers, "character", "voice").items()
            ],
            "groups": {name: _summarize_cast(rows) for (name,), rows in by_listener_group.items()},
        }


def _summarize_cast(answers: Sequence[Answer]) -> Statistics:
    by_question = _group_answers(answers, "question")
    return {
        "listeners": _count_listeners(answers),
        "questions": {
            question: _compare_with_control(by_question[question,])
            for question in CAST_QUESTIONS
            if (question,) in by_question
        },
    }


def _compare_with_control(answers: Sequence[Answer]) -> Statistics:
    """Return each cast's mean, and sign tests on the scenes that a listener rated in both."""
    differences = defaultdict(list)
    for (rater, _), group in _group_answers(answers, "rater", "scene").items():
        if len(means := _average_by_cast(group)) > 1:
            differences[rater].append(means[CHOSEN] - means[CONTROL])
    statistics: Statistics = {"mean": _average_by_cast(answers)}
    if differences:
        by_listener = _run_sign_test(map(sum, differences.values()))
        by_scene = _run_sign_test(chain.from_iterable(differences.values()))
        statistics |= zip(SIGN_TEST_KEYS, by_listener + by_scene, strict=True)
    return statistics


def _average_by_cast(answers: Iterable[Answer]) -> dict[str, float]:
    by_cast = _group_answers(answers, "cast")
    return {cast: _average_ratings(group) for (cast,), group in by_cast.items()}


def _average_ratings(answers: Iterable[Answer]) -> float:
    return fmean(int(answer["rating"]) for answer in answers)
