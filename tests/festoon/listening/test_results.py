"""The statistics of the listening tests."""

import re
from contextlib import suppress

import pytest
from hypothesis import given, strategies as st

from festoon import FestoonError, voices
from festoon.listening.reports import format_results
from festoon.voices.blinding import blind_name, reveal_name

PREFERENCE_HEADER = "test,rater,item,a,b,choice\n"
PROMINENCE_HEADER = "test,rater,voice,item,target,word,accents,choice\n"
CAST_HEADER = "test,rater,story,scene,cast,question,character,voice,group,rating\n"
PREFERENCE_ROW = "preference v1,ann,one,old,new,a\n"


def compute_single_result(*paths):
    (result,) = voices.listening_results(*paths)["tests"]
    return result


def test_preference_results_match_badino_table_1(text_file, voices_command):
    answers = ["emph,std,a"] * 121 + ["std,emph,b"] * 100 + ["std,emph,a"] * 180
    answers += ["emph,std,neither"] * 199
    rows = (f"preference v1,r{n % 30},s{n},{answer}\n" for n, answer in enumerate(answers))
    result = compute_single_result(text_file(PREFERENCE_HEADER + "".join(rows), "table.csv"))
    assert (result["preferred"], result["no_preference"]) == ({"emph": 221, "std": 180}, 199)
    assert 0.04 < result["p_excluding_ties"] < 0.05
    assert round(result["p_splitting_ties"], 3) == 0.094
    report = voices_command("results table.csv").stdout
    assert "30 listeners" in report
    assert report.split()[-5:] == ["221", "180", "199", "0.046", "0.094"]


def test_prominence_results_identify_words_only_above_chance(text_file):
    choices_by_item = {"found": [2] * 10, "missed": [1] * 10, "unclear": [2, 1] * 5}
    rows = (
        f"prominence v1,r{n},slt,{item},2,word,2,{choice}\n"
        for item, choices in choices_by_item.items()
        for n, choice in enumerate(choices)
    )
    result = compute_single_result(text_file(PROMINENCE_HEADER + "".join(rows)))
    assert [s["p"] for s in result["sentences"]] == pytest.approx([2 / 1024, 2 / 1024, 1])
    assert [s["identified"] for s in result["sentences"]] == [True, False, False]


def test_cast_results_compare_with_control_per_listener(text_file):
    rows = (
        f"cast v1,r{n},Tale,1,{cast},fit,Wolf,{voice},{['child', 'adult'][n % 2]},{rating}\n"
        for n in range(6)
        for cast, voice, rating in [("chosen", "wolf", 4 + n % 2), ("random", "boy", 2)]
    )
    result = compute_single_result(text_file(CAST_HEADER + "".join(rows)))
    assert result["questions"]["fit"] == {
        "mean": {"chosen": 4.5, "random": 2}, "better": 6, "worse": 0, "p": pytest.approx(2 / 64),
        "listeners_better": 6, "listeners_worse": 0, "p_over_scenes": pytest.approx(2 / 64),
    }  # fmt: skip
    assert result["characters"] == [{"name": "Wolf", "voice": "wolf", "fit": 4.5, "answers": 6}]
    assert result["groups"]["child"]["questions"]["fit"]["mean"]["chosen"] == 4


def test_results_count_duplicate_answer_once(text_file, voices_command):
    first = text_file(PREFERENCE_HEADER + PREFERENCE_ROW, "1.csv")
    second = text_file(PREFERENCE_HEADER + PREFERENCE_ROW.replace(",a\n", ",b\n"), "2.csv")
    assert compute_single_result(first, first)["preferred"] == {"new": 0, "old": 1}
    assert compute_single_result(first, second)["preferred"] == {"new": 1, "old": 0}
    assert "the later file counts" in voices_command("results 1.csv 2.csv").stderr


def test_results_prefer_later_download_under_either_spelling(text_file):
    first = text_file(PREFERENCE_HEADER + PREFERENCE_ROW.replace("ann", "Ann"), "ann.csv")
    second = text_file(PREFERENCE_HEADER + PREFERENCE_ROW.replace(",a\n", ",b\n"), "ann (1).csv")
    assert compute_single_result(second, first)["preferred"] == {"new": 1, "old": 0}


def test_preference_p_value_counts_each_listener_once(text_file):
    choices = {"ann": "a" * 40, "bo": "aab", "cy": "b", "di": "ab"}
    rows = (
        f"preference v1,{rater},s{n},new,old,{choice}\n"
        for rater in choices
        for n, choice in enumerate(choices[rater])
    )
    result = compute_single_result(text_file(PREFERENCE_HEADER + "".join(rows)))
    assert (result["listeners_preferring"], result["p"]) == ({"new": 2, "old": 1}, 1)
    assert result["p_excluding_ties"] < 0.001


def test_cast_p_value_counts_each_listener_once(text_file):
    rows = (
        f"cast v1,ann,Tale,{scene},{cast},together,,,,{rating}\n"
        for scene in range(1, 9)
        for cast, rating in [("chosen", 5), ("random", 1)]
    )
    result = compute_single_result(text_file(CAST_HEADER + "".join(rows)))["questions"]["together"]
    assert (result["p"], result["p_over_scenes"]) == pytest.approx((1, 2 / 256))


def test_results_separate_preference_tests_and_reveal_names(text_file, voices_command):
    for voice, choice in ("slt", "a"), ("bdl", "b"):
        names = ",".join(blind_name(name, voice) for name in ("new", "old", voice))
        row = f"preference v2,t-{voice},ann,one,{names},{choice}\n"
        text_file(f"test,id,rater,item,a,b,voice,choice\n{row}", f"{voice}.csv")
    tests = voices.listening_results("slt.csv", "bdl.csv")["tests"]
    assert {test["voice"]: test["preferred"]["new"] for test in tests} == {"slt": 1, "bdl": 0}
    assert "Preference, bdl: 1 listener" in voices_command("results slt.csv bdl.csv").stdout


def test_results_separate_casts_of_version_1(text_file):
    sessions = [("ann", "wolf", 5), ("ann", "giant", 2), ("bo", "wolf", 4)]
    row = "\ufeff" + CAST_HEADER + "cast v1,{},Tale,1,chosen,fit,Wolf,{},,{}\n"
    results = voices.listening_results(text_file("".join(row.format(*s) for s in sessions)))
    fits = [[(c["voice"], c["fit"]) for c in test["characters"]] for test in results["tests"]]
    assert fits == [[("wolf", 4.5)], [("giant", 2)]]
    assert "The cast of Tale: 1 listener (test 2)" in format_results(results)


@given(st.text(st.characters(codec="utf-8", min_codepoint=1)), st.text())
def test_blind_name_round_trips(name, salt):
    assert reveal_name(blind_name(name, salt)) == name
    assert blind_name(name, salt) != blind_name(name, f"{salt}.")


def test_results_accept_spreadsheet_export(text_file):
    exported = (
        f"Results\n\n{PREFERENCE_HEADER.title()}{PREFERENCE_ROW.replace(',a', ',A')}".replace(
            ",", ";"
        )
    )
    expected = compute_single_result(text_file(PREFERENCE_HEADER + PREFERENCE_ROW))
    assert (
        compute_single_result(text_file(exported.replace("\n", "\r\n"), encoding="utf-16"))
        == expected
    )


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (
            PREFERENCE_HEADER + PREFERENCE_ROW.replace(",a\n", ",c\n"),
            ":2: choice must be a, b or neither, got 'c'",
        ),
        (
            PREFERENCE_HEADER + PREFERENCE_ROW.replace("v1", "v3"),
            ":2: unknown test 'preference v3'",
        ),
        (PREFERENCE_HEADER + PREFERENCE_ROW.replace("ann", ""), ":2: rater is empty"),
        (PREFERENCE_HEADER + "preference v1,ann\n", ":2: 2 cells, but the header has 6"),
        (
            PREFERENCE_HEADER + PREFERENCE_ROW.replace("preference", "cast"),
            ":2: the cast test requires the column",
        ),
        (
            PROMINENCE_HEADER + "prominence v1,ann,slt,Go on,1,Go,0,1\n",
            ":2: accents must be a positive integer, got '0'",
        ),
        (PREFERENCE_HEADER, "contains no answers"),
        ("voice,rater,sex\nslt,ann,male\n", "ratings of voices go to `festoon voices evaluate`"),
    ],
)
def test_results_report_location_of_invalid_answer(text_file, text, message):
    with pytest.raises(FestoonError, match=re.escape(message)):
        voices.listening_results(text_file(text))


VALID_FILES = [
    PREFERENCE_HEADER + PREFERENCE_ROW,
    PROMINENCE_HEADER + "prominence v1,ann,slt,Go on,1,Go,2,1\n",
    CAST_HEADER + "cast v1,ann,Tale,1,random,together,,,,3\n",
]


@given(st.sampled_from(VALID_FILES), st.integers(0, 110), st.text(',"\n01a-', max_size=3))
def test_results_accept_or_reject_corrupt_file(tmp_path_factory, text, offset, replacement):
    path = tmp_path_factory.getbasetemp() / "answers.csv"
    path.write_text(text[:offset] + replacement + text[offset + len(replacement) :])
    with suppress(FestoonError):
        assert "1 listener" in format_results(voices.listening_results(path))
