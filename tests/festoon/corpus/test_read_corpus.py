"""Detection and parsing of corpus layouts and prompt lists."""

import csv

import pytest
from hypothesis import given, strategies as st

from festoon.corpus.registry import read_corpus
from festoon_core.errors import FestoonError

EXPECTED_PROMPTS = [("a.1", 'He said "no", (twice).'), ("a2", "Open C:\\new; now.")]


def write_corpus(directory, files):
    for name, text in files.items():
        (directory / name).parent.mkdir(parents=True, exist_ok=True)
        (directory / name).write_text(text)
    return read_corpus(directory)


def list_prompts(corpus):
    return [(entry.id, entry.text) for entry in corpus.entries]


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("etc/txt.done.data", '( a.1 "He said \\"no\\", (twice)." )\n(a2 "Open C:\\new; now.")\n'),
        (
            "txt.done.data",
            'Prompts\n; hi\n( a.1 "He said "no", (twice)." )\n\n( a2 "Open C:\\\\new; now." )',
        ),
        ("metadata.csv", 'a.1|He said "no", (twice).\r\n\r\na2|Open C:\\new; now.\r\n'),
        ("metadata.csv", 'a.1|He said|He said "no", (twice).\na2|Open C:\\new; now.|\n'),
        ("metadata.csv", 'a.1|He said "no", (twice).|ann\na2|Open C:\\new; now.|ann\n'),
        (
            "Metadata.CSV",
            "My corpus\n\nText,File_Name\n"
            '"He said ""no"", (twice).",wavs/a.1.wav\nOpen C:\\new; now.,a2\n',
        ),
        ("metadata.csv", 'a.1,He said "no", (twice).\na2,Open C:\\new; now.\n'),
        ("metadata.csv", 'a.1;"He said ""no"", (twice)."\n;\na2;"Open C:\\new; now."\n'),
        ("lines.txt", 'id\ttext\na.1\tHe said "no", (twice).\na2\tOpen C:\\new; now.\n'),
    ],
)
def test_read_corpus_gives_same_prompts_for_every_list_syntax(tmp_path, name, text):
    corpus = write_corpus(tmp_path, {name: text})
    assert (list_prompts(corpus), corpus.failures) == (EXPECTED_PROMPTS, [])


def test_read_corpus_numbers_lines_of_plain_list(tmp_path):
    (tmp_path / "my list.txt").write_text("Well, yes.\n\nOh, no (really).\n")
    assert list_prompts(read_corpus(tmp_path / "my list.txt")) == [
        ("my_list_00001", "Well, yes."),
        ("my_list_00002", "Oh, no (really)."),
    ]


def test_read_corpus_reports_bad_lines_and_ids_and_keeps_others(tmp_path):
    lines = ['( a "One." )', '( b "Two. )', '( a "Three." )', '( ../c "Four." )', '( d "Five." )']
    corpus = write_corpus(tmp_path, {"txt.done.data": "\n".join(lines)})
    assert list_prompts(corpus) == [("a", "One."), ("d", "Five.")]
    assert [(failure.id, failure.location.line) for failure in corpus.failures] == [
        ("b", 2),
        ("a", 3),
        ("../c", 4),
    ]


def test_read_corpus_pairs_transcripts_with_recordings_in_nested_directories(tmp_path):
    corpus = write_corpus(
        tmp_path,
        {
            "README.txt": "About this corpus.",
            **dict.fromkeys(["ann/1.wav", "bo/1.flac", "bo/x.y.WAV", "bo/lost.wav"], ""),
            "ann/1.txt": "Hers.\n",
            "bo/1.lab": "HIS",
            "bo/x.y.txt": "Dotted.",
            "times/x.y.lab": "0 50000 pau\n50000 90000 d\n",
        },
    )
    assert list_prompts(corpus) == [("ann_1", "Hers."), ("bo_1", "HIS"), ("x.y", "Dotted.")]
    assert [entry.recording.name for entry in corpus.entries] == ["1.wav", "1.flac", "x.y.WAV"]
    assert corpus.entries[2].alignment == tmp_path / "times/x.y.lab"
    assert [failure.id for failure in corpus.failures] == ["lost"]


def test_read_corpus_lists_recording_without_prompt(tmp_path):
    corpus = write_corpus(
        tmp_path, {"metadata.csv": "a|One.\n", "wavs/a.wav": "", "wavs/b.wav": ""}
    )
    assert (corpus.entries[0].recording.name, corpus.unlisted) == (
        "a.wav",
        [tmp_path / "wavs/b.wav"],
    )


def test_read_corpus_names_expected_layouts_for_empty_directory(tmp_path):
    with pytest.raises(FestoonError, match=r"expected etc/txt\.done\.data"):
        read_corpus(tmp_path)


PROMPT_TEXTS = st.text('ab ,;"\\()|é', min_size=1).map(lambda text: f"A{text}z")


@given(st.lists(PROMPT_TEXTS, min_size=1))
def test_read_corpus_unescapes_festvox_prompts(tmp_path_factory, texts):
    escaped = (text.replace("\\", "\\\\").replace('"', '\\"') for text in texts)
    path = tmp_path_factory.getbasetemp() / "txt.done.data"
    path.write_text("".join(f'( u{n} "{text}" )\n' for n, text in enumerate(escaped)))
    assert [entry.text for entry in read_corpus(path).entries] == texts


@given(st.sampled_from(["p.txt", "p.csv", "p.data"]), st.text('a1 ,;"\\()|\t\n/.'))
def test_read_corpus_gives_safe_ids_or_located_error(tmp_path_factory, name, text):
    path = tmp_path_factory.getbasetemp() / name
    path.write_text(text)
    try:
        assert all(entry.id and "/" not in entry.id for entry in read_corpus(path).entries)
    except FestoonError as error:
        assert name in str(error)


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("p.csv", "File Name,Transcription\nu1.wav,Go home.\nu2.wav,Stay here.\n"),
        ("p.csv", "speaker,clip,text\nann,u1,Go home.\nann,u2,Stay here.\n"),
        ("p.txt", "text|speaker|id\nGo home.|ann|u1\nStay here.|ann|u2\n"),
        ("p.txt", "u1.wav|ann|EN|Go home.\nu2.wav|ann|EN|Stay here.\n"),
        ("p.csv", "Go home.|Go home.|u1\nStay here.|Stay here.|u2\n"),
        ("p.csv", "u1|Go home.|Go home.|ok\nu2|Stay here.|Stay here.|\n"),
    ],
)
def test_read_corpus_finds_id_and_text_among_other_columns(tmp_path, name, text):
    corpus = write_corpus(tmp_path, {name: text})
    assert (list_prompts(corpus), corpus.failures) == (
        [("u1", "Go home."), ("u2", "Stay here.")],
        [],
    )


@pytest.mark.parametrize(
    "text",
    [
        "Well, yes.\nNo, thanks.\n",
        'text\n"Well, yes."\n"No, thanks."\n',
        'speaker,text\nann,"Well, yes."\nann,"No, thanks."\n',
    ],
)
def test_read_corpus_numbers_table_without_ids(tmp_path, text):
    actual = list_prompts(write_corpus(tmp_path, {"p.csv": text}))
    assert actual == [("p_00001", "Well, yes."), ("p_00002", "No, thanks.")]


def test_read_corpus_does_not_take_prompt_text_for_header(tmp_path):
    assert len(write_corpus(tmp_path, {"p.csv": "w1|text\nw2|sentence\n"}).entries) == 2


@pytest.mark.parametrize("stem", ["arctic_a000", "LJ001-000", "84-121123-000", "utt00", "19_8_000"])
def test_read_corpus_parses_kaldi_ids(tmp_path, stem):
    corpus = write_corpus(tmp_path, {"p.txt": f"{stem}1 GO HOME\n{stem}2 STAY\n"})
    assert list_prompts(corpus) == [(f"{stem}1", "GO HOME"), (f"{stem}2", "STAY")]


@pytest.mark.parametrize("stem", ["A32", "1990-199", "555-123-456", "12"])
def test_read_corpus_keeps_leading_number_in_text(tmp_path, stem):
    corpus = write_corpus(tmp_path, {"p.txt": f"{stem}1 it is.\n{stem}2 it was.\n"})
    assert list_prompts(corpus)[0] == ("p_00001", f"{stem}1 it is.")


def test_read_corpus_resolves_listed_path_in_its_directory(tmp_path):
    recordings = ["ann/1.wav", "bo/1.wav", "bo/2.wav"]
    text = "".join(f"./{name}|Go home.\n" for name in recordings)
    corpus = write_corpus(
        tmp_path, {"metadata.csv": text, **dict.fromkeys([*recordings, "ann/2.wav"], "")}
    )
    assert [entry.id for entry in corpus.entries] == ["ann_1", "bo_1", "2"]
    assert [entry.recording for entry in corpus.entries] == [tmp_path / name for name in recordings]


def test_read_corpus_reads_multiline_markup_as_one_utterance(tmp_path):
    assert len(write_corpus(tmp_path, {"p.txt": "<speak>\nHello\nthere\n</speak>\n"}).entries) == 1
    assert len(write_corpus(tmp_path, {"p.txt": "<speak>Hello</speak>\n" * 2}).entries) == 2


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ('File type = "ooTextFile"\n', "labels enrich"),
        ("0 5 x^x-pau+hh=ay@x_x/A:0\n", "labels enrich"),
        ('{"audio": "a.wav", "text": "Hello."}\n', "JSON"),
    ],
)
def test_read_corpus_rejects_labels_and_json(tmp_path, text, cause):
    with pytest.raises(FestoonError, match=cause):
        write_corpus(tmp_path, {"p.txt": text})


def test_read_corpus_truncates_long_id_in_failure(tmp_path):
    corpus = write_corpus(tmp_path, {"p.csv": "1" * 10**6 + "\n" + "a" * 10**6 + "|Hi.\nb|Bye.\n"})
    assert list_prompts(corpus) == [("b", "Bye.")]
    assert "longer than" in str(corpus.failures[0]) and len(str(corpus.failures[0])) < 1000


@pytest.mark.parametrize(
    ("row", "speaker", "text"),
    [
        ("{id}|{speaker}|{text}", "Ann Lee", "Hello there."),
        ("{id}|{speaker}|{text}", "Dr. Mary Ann van Lee Jr.", "Hello there"),
        ("{id}|{speaker}|{text}", "Ann Lee", "Ann Lee said so."),
        ("{id}|{speaker}|{text}", "Ann Lee", "Yes"),
        ("{id}|{speaker}|{text}", "Ann Lee Esq.", "Hello there."),
        ("{id}|{speaker}|{text}", "ann lee", "Stop!"),
        ("{id}|{text}|{speaker}", "Ann", "Hello, Ann."),
        ("{id}|{speaker}|Hi 2 you.|{text}", "Ann Lee", "Hi two you."),
        ("{speaker}|{id}|{text}", "Ann Lee", "Hello there."),
        ("{speaker}\t{id}\t{text}", "ann", "Hello there."),
        ("wavs/{id}.wav|{speaker}|EN|{text}", "17", "Hello there."),
        ("{id},{speaker},{text}", "Ann Lee", "It costs 1,000 pounds, sir."),
        ("{speaker};{id};{text}", "Ann Lee", "Hello there."),
        ("{id}|{text}|neutral|2.5", "", "Hello there."),
    ],
)
@pytest.mark.parametrize("row_count", [1, 5])
def test_read_corpus_identifies_speaker_column_by_content(tmp_path, row, speaker, text, row_count):
    ids = [f"a00{number}" for number in range(row_count)]
    rows = "".join(row.format(id=name, speaker=speaker, text=text) + "\n" for name in ids)
    corpus = write_corpus(tmp_path, {"metadata.csv": rows})
    assert [(e.id, e.speaker, e.text) for e in corpus.entries] == [(i, speaker, text) for i in ids]


@pytest.mark.parametrize(
    "header", ["audio,line", "Clip,What was said", "datei;satz", "0,1", "Column1|Column2"]
)
@pytest.mark.parametrize("name", ["metadata.csv", "list"])
def test_read_corpus_identifies_header_by_content(tmp_path, header, name):
    separator = next(character for character in header if character in ",;|")
    (tmp_path / name).write_text(f"{header}\nu1.wav{separator}Go home.\nu2.wav{separator}Stay.\n")
    assert list_prompts(read_corpus(tmp_path / name)) == [("u1", "Go home."), ("u2", "Stay.")]


@pytest.mark.parametrize("first_row", ["intro|Welcome", "intro|hello there.", "recorded|welcome"])
def test_read_corpus_keeps_first_prompt_without_number(tmp_path, first_row):
    files = {"metadata.csv": f"{first_row}\nu1|Go home.\nu2|Stay.\n", "recorded.wav": ""}
    assert len(write_corpus(tmp_path, files).entries) == 3


@pytest.mark.parametrize("later_rows", ["u3,Stay.\n", 'u3,"Stay."\n', 'u3,It is 5"\nu4,Go.\n'])
def test_read_corpus_names_line_of_unclosed_quote(tmp_path, later_rows):
    with pytest.raises(FestoonError, match=r"p\.csv:2: a quotation mark is not closed"):
        write_corpus(tmp_path, {"p.csv": f'u1,Go home.\nu2,"Well, no.\n{later_rows}'})


@pytest.mark.parametrize(
    "text",
    [
        'id,text\nintro,"Go home.\nend,It is 5"\n',
        'id,text\n1,"Go home.\n2,Stay.\n3,It is 5"\n',
        'text,id\n"Go home.,u1\nIt is 5",u2\n',
    ],
)
def test_read_corpus_names_unclosed_quote_whatever_the_ids(tmp_path, text):
    with pytest.raises(FestoonError, match=r"p\.csv:2: a quotation mark is not closed"):
        write_corpus(tmp_path, {"p.csv": text})


def test_read_corpus_keeps_quoted_lines_of_prose(tmp_path):
    text = "Go home,\nSam, for 1,000\n2,000,\nor more."
    corpus = write_corpus(tmp_path, {"p.csv": f'id,text\nu1,"{text}"\nu2,Stay.\n'})
    assert list_prompts(corpus) == [("u1", text), ("u2", "Stay.")]


def test_read_corpus_unquotes_ids(tmp_path):
    corpus = write_corpus(tmp_path, {"p.csv": '"""u1",Go.\n"u""2",Stay.\n'})
    assert list_prompts(corpus) == [('"u1', "Go."), ('u"2', "Stay.")]


def test_read_corpus_reports_separator_in_text(tmp_path):
    corpus = write_corpus(tmp_path, {"p.csv": "u1,Go home.\nu2,Red,green or blue?\nu3,Stay.\n"})
    assert [(f.id, f.cause[:16]) for f in corpus.failures] == [("u2", "too many columns")]


@given(
    st.permutations(["id", "speaker", "text"]),
    st.lists(st.tuples(st.sampled_from(["Ann Lee", "bo"]), PROMPT_TEXTS), min_size=2),
    st.sampled_from(",;"),
)
def test_read_corpus_inverts_csv_writer(tmp_path_factory, headings, rows, separator):
    expected = [(f"u{number}", *row) for number, row in enumerate(rows)]
    path = tmp_path_factory.getbasetemp() / "table.csv"
    with path.open("w", newline="") as file:
        writer = csv.DictWriter(file, headings, delimiter=separator)
        writer.writeheader()
        writer.writerows(dict(zip(sorted(headings), row, strict=True)) for row in expected)
    assert [(e.id, e.speaker, e.text) for e in read_corpus(path).entries] == expected


@pytest.mark.parametrize(
    ("source", "text", "directory"),
    [
        ("etc/txt.done.data", '( a "One." )', "wav"),
        ("metadata.csv", "a|One.", "wavs"),
        ("metadata.csv", "takes/a.wav|One.", "takes"),
        ("txt/a.txt", "One.", "wav"),
        ("takes/a.txt", "One.", "takes"),
    ],
)
def test_read_corpus_prefers_audio_directory_of_layout(tmp_path, source, text, directory):
    directories = {"gen", "gen/wav", "gen/takes", "wav", directory}
    files = {f"{name}/a.wav": name for name in directories} | {"gen/a.lab": "0 5 pau\n5 9 w\n"}
    [entry] = write_corpus(tmp_path, {source: text, **files}).entries
    assert (entry.recording, entry.conflict) == (tmp_path / directory / "a.wav", "")
    assert entry.alignment is None


@pytest.mark.parametrize(
    ("names", "conflict"),
    [
        (["one/a.wav", "two/a.flac"], "ambiguous"),
        (["wav/a.wav", "one/a.TextGrid", "two/a.TextGrid"], "ambiguous"),
        (["wav/b.wav", "gen/b.wav", "gen/a.wav"], "no recording"),
    ],
)
def test_read_corpus_marks_ambiguous_files(tmp_path, names, conflict):
    files = {"metadata.csv": "a|One.\nb|Two.\n", **{name: name for name in names}}
    entry, _ = write_corpus(tmp_path, files).entries
    assert entry.conflict.startswith(conflict) and names[-1] in entry.conflict


def test_read_corpus_joins_quoted_line_break_and_keeps_line_numbers(tmp_path):
    text = 'u1\t"Go\nhome."\nu2\t"Stay.\nu3\tHere."\n'
    entries = write_corpus(tmp_path, {"p.tsv": text}).entries
    actual = [(entry.location.line, entry.text) for entry in entries]
    assert actual == [(1, "Go home."), (3, '"Stay.'), (4, 'Here."')]


def test_read_corpus_reports_kaldi_line_without_text(tmp_path):
    corpus = write_corpus(tmp_path, {"p.txt": "utt001 GO\nutt002\nutt003 STAY\n"})
    assert list_prompts(corpus) == [("utt001", "GO"), ("utt003", "STAY")]
    assert [failure.location.line for failure in corpus.failures] == [2]


def test_read_corpus_finds_one_sentence_among_many_speakers(tmp_path):
    rows = "".join(f"u{n}|Ann {'ABCDEFGHIJ'[n]}ee|Please call Stella.\n" for n in range(10))
    corpus = write_corpus(tmp_path, {"p.csv": rows})
    assert {entry.text for entry in corpus.entries} == {"Please call Stella."}
    assert len(corpus.group_by_speaker()) == 10


@pytest.mark.parametrize(
    ("row", "speaker", "text"),
    [
        ("a1|Ann|Hello", "Ann", "Hello"),
        ("a1|ann|Good Morning", "ann", "Good Morning"),
        ("a1|Hello|Hello", "", "Hello"),
        ("a1|Hello|neutral", "", "Hello"),
    ],
)
def test_read_corpus_takes_name_before_text_in_single_row(tmp_path, row, speaker, text):
    [entry] = write_corpus(tmp_path, {"metadata.csv": row}).entries
    assert (entry.speaker, entry.text) == (speaker, text)


def test_read_corpus_finds_speaker_after_comma_and_space(tmp_path):
    corpus = write_corpus(tmp_path, {"p.csv": "u1, Ann Lee, Well, no.\nu2, Bo Ray, Stay.\n"})
    assert list_prompts(corpus) == [("u1", "Well, no."), ("u2", "Stay.")]
