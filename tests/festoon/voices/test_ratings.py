"""Reading listeners' ratings, and importing them into the bank."""

import json
import os
import re
from contextlib import suppress

import pytest
from hypothesis import given, strategies as st

from festoon import FestoonError, voices
from festoon.voices.blinding import blind_name
from festoon.voices.ranking.ratings import MISSING

VALID_CSV = (
    "voice,rater,sex,pitch,mood\nslt,zoë,female,4,calm\nbdl,zoë,male,,sad\nbdl,bo,male,2,calm\n"
)


def decode_rows(ratings):
    return [
        (
            ratings.voices[voice],
            ratings.raters[rater],
            *(
                None if code == MISSING else attribute.values[code]
                for attribute, code in zip(ratings.attributes, codes, strict=True)
            ),
        )
        for voice, rater, codes in zip(
            ratings.voice_indices, ratings.rater_indices, ratings.codes, strict=True
        )
    ]


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        (VALID_CSV, "utf-8"),
        (VALID_CSV.replace("\n", "\r\n"), "utf-8-sig"),
        (VALID_CSV.replace(",", ";").replace("4", "4,0"), "cp1252"),
        (VALID_CSV.replace(",", "\t"), "utf-16"),
        (VALID_CSV.replace("ë", "e\u0308", 1).replace("4", "4.0E+00"), "utf-8"),
        ("Listening study\n\n" + VALID_CSV.replace("\n", "\n,,,,\n"), "utf-8"),
        (
            VALID_CSV.replace("sex", " Gender").replace("female", "F").replace(",,", ",N/A,"),
            "utf-8",
        ),
        (VALID_CSV + "Total,,,6,\n", "utf-8"),
        (VALID_CSV.replace("\n", ",Remarks\n"), "utf-8"),
        (VALID_CSV.replace("bdl,bo", "\ufeffvoice,rater,sex,pitch,mood\nBDL,bo"), "utf-8"),
    ],
)
def test_read_ratings_accepts_format_and_encoding_variants(text_file, text, encoding):
    assert decode_rows(voices.read_ratings(text_file(text, encoding=encoding))) == [
        ("slt", "zoë", "female", 4, "calm"),
        ("bdl", "zoë", "male", None, "sad"),
        ("bdl", "bo", "male", 2, "calm"),
    ]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (
            VALID_CSV + "slt,bo,female,7,calm\n",
            ":5: pitch must be 1 (deep) to 5 (high pitched), got '7'",
        ),
        (VALID_CSV + "slt,bo,robot,3,calm\n", ":5: sex must be male or female, got 'robot'"),
        (VALID_CSV + "slt,bo,female\n", ":5: 3 cells, but the header has 5"),
        (VALID_CSV + ",bo,female,3,calm\n", ":5: the cells voice and rater must not be empty"),
        ("voice,rater,warmth\na,x,1\nb,x,2.5\n", ":3: warmth must be an integer, got '2.5'"),
        ("voice,rater,warmth\na,x,1\nb,x,900\n", ":3: warmth ranges from 1 to 900"),
        ("voice,rater,sex,Sex\na,x,male,male\n", ":1: duplicate column sex"),
        ("voice,sex\na,male\n", ":1: the header must have voice, rater and at least one attribute"),
        ("voice,rater,sex\n", "no ratings"),
        ("", "the header must have"),
    ],
)
def test_read_ratings_reports_location_and_valid_values(text_file, text, message):
    with pytest.raises(FestoonError, match=re.escape(message)):
        voices.read_ratings(text_file(text))


def test_read_ratings_counts_repeated_row_once(text_file):
    early = text_file("voice,rater,pitch\nslt,ann,4\n", "early.csv")
    late = text_file("voice,rater,pitch\nslt,ann,4\nslt,ann,4\nbdl,ann,1\n", "late.csv")
    assert sorted(decode_rows(voices.read_ratings(early, late))) == sorted(
        decode_rows(voices.read_ratings(late))
    )
    assert len(decode_rows(voices.read_ratings(late))) == 3


HEADER = "voice,rater,pitch,text\n"
FIRST_SAVE = f"{HEADER}slt,Ann,1,neutral\nslt,Ann,2,in-character\nslt,Bo,1,neutral\n"


@pytest.mark.parametrize(
    "files",
    [
        {"b.csv": FIRST_SAVE, "a.csv": f"{HEADER}slt,Ann,5,neutral\n"},
        {"a (1).csv": f"{HEADER}SLT,ann,5,neutral\n", "a.csv": FIRST_SAVE},
        {"a.csv": f"{FIRST_SAVE}slt,ann,5,neutral\n"},
        {"a.csv": f"{FIRST_SAVE}text,pitch,rater,voice\nneutral,5,Ann,slt\n"},
    ],
)
def test_read_ratings_counts_corrected_rating_once(text_file, files):
    ratings = voices.read_ratings(*(text_file(text, name) for name, text in files.items()))
    assert [row[1:3] for row in decode_rows(ratings)] == [("Ann", 5), ("Ann", 2), ("Bo", 1)]


def test_read_ratings_identifies_clips_by_opaque_id(text_file):
    first, second = (f"{blind_name('slt', clip)},ann,{{}},neutral\n" for clip in "12")
    early = text_file(HEADER + first.format(1) + second.format(2), "early.csv")
    ratings = voices.read_ratings(early, text_file(HEADER + second.format(4)))
    assert [row[:3] for row in decode_rows(ratings)] == [("slt", "ann", 1), ("slt", "ann", 4)]


def test_later_import_replaces_earlier_rating(text_file):
    for pitch, name in (5, "z.csv"), (1, "a.csv"), (3, "m.csv"), (5, "z.csv"):
        voices.import_ratings(text_file(f"{HEADER}slt,ann,{pitch},neutral\n", name))
        assert voices.load_ranker().get_attributes("slt")["pitch"] == pitch


def test_import_ratings_reads_pipe_once():
    reader, writer = os.pipe()
    os.write(writer, FIRST_SAVE.encode())
    os.close(writer)
    (copy_path,) = voices.import_ratings(f"/dev/fd/{reader}")
    os.close(reader)
    assert copy_path.read_text() == FIRST_SAVE


@given(
    st.lists(
        st.tuples(st.sampled_from("abc"), st.sampled_from("xy"), st.integers(-3, 3)), min_size=1
    )
)
def test_read_ratings_round_trips(tmp_path_factory, table):
    path = tmp_path_factory.getbasetemp() / "table.csv"
    path.write_text("voice,rater,warmth\n" + "".join(f"{v},{r},{n}\n" for v, r, n in table))
    assert decode_rows(voices.read_ratings(path)) == table


@given(st.lists(st.sampled_from([*',,,;\n\n"\t', "a", "b", "1", "-4", "male", "1e9", "\0", "٣"])))
def test_evaluate_raises_only_festoon_error_on_corrupt_file(tmp_path_factory, fragments):
    path = tmp_path_factory.getbasetemp() / "damaged.csv"
    path.write_text(VALID_CSV + "".join(fragments), "utf-8")
    with suppress(FestoonError):
        assert 0 <= voices.evaluate(path, "rater").top[0] <= 1


def get_listed_attributes(voices_command, name):
    records = json.loads(voices_command("list --json").stdout)
    return next(voice["attributes"] for voice in records if voice["name"] == name)


def test_imported_rating_outweighs_estimate(voices_command, text_file):
    text_file("voice,rater,evilness,text\nslt,ann,1,neutral\n")
    assert get_listed_attributes(voices_command, "slt")["evilness"] == 5
    old_score = dict(voices.rank(evilness=1))["slt"]
    copy_path = voices_command("import ratings.csv").stdout.split(":")[0]
    assert get_listed_attributes(voices_command, "slt")["evilness"] == 1
    assert dict(voices.rank(evilness=1))["slt"] > 10 * old_score
    assert "text" not in voices.load_ranker().attributes
    assert voices_command("import ratings.csv").stdout.startswith(copy_path)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("voice,rater,pitch\nnobody,ann,1\n", "no voice 'nobody'"),
        ("voice,rater,warmth\nslt,ann,1\n", "no attribute 'warmth'; use sex, age"),
        ("voice,rater,pitch\nslt,ann,6\nslt,bo,7\nbdl,bo,7\n", "bad.csv:2: pitch must be 1"),
    ],
)
def test_import_copies_nothing_if_any_file_is_invalid(
    voices_command, text_file, tmp_path, text, message
):
    text_file("voice,rater,pitch\nslt,ann,1\n")
    text_file(text, "bad.csv")
    assert message in voices_command("import ratings.csv bad.csv", status=1).stderr
    assert not (tmp_path / "private-bank").exists()


@pytest.mark.parametrize("other_rows", ["", "slt,ann,1\n"])
def test_stored_ratings_ignore_removed_voice(text_file, tmp_path, other_rows):
    (tmp_path / "private-bank" / "ratings").mkdir(parents=True)
    text_file(f"voice,rater,pitch\ngone,ann,5\n{other_rows}", "private-bank/ratings/old.csv")
    assert "gone" not in voices.load_ranker().voices
    ranker = voices.load_ranker([text_file("voice,rater,pitch\nguest,bo,2\n")])
    assert ranker.get_attributes("guest") == {"pitch": 2}
    assert (ranker.get_attributes("slt")["pitch"] == 1) == bool(other_rows)
