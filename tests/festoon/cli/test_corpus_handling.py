"""What `make-labels` and `analyze` do with imperfect corpora, reruns and pipes."""

import csv
import json
import resource
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from click.testing import CliRunner

import festoon
from festoon.cli import main
from festoon.corpus.registry import read_corpus
from labels.formats.mlf import read_mlf
from labels.label import read_labels

CONLLU = "".join(
    f"# sent_id = {name}\n1\t{form}\t_\t_\t_\t_\t0\troot\t_\t_\n\n"
    for name, form in {"s1": "Hello", "s2": "***", "s3": "Goodbye"}.items()
)


def run_cli(*args, stdin=None):
    return CliRunner().invoke(main, list(map(str, args)), stdin, catch_exceptions=False)


def run_process(*args, **options):
    command = [sys.executable, "-m", "festoon", *args]
    return subprocess.run(command, stderr=subprocess.PIPE, text=True, check=False, **options)


def read_report(directory="labels"):
    with Path(directory, "report.tsv").open(newline="") as file:
        return {row["id"]: row for row in csv.DictReader(file, delimiter="\t", strict=True)}


@pytest.fixture(autouse=True)
def working_directory(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def entries(examples):
    """Copies two example recordings to wavs/, and lists them with two speakers' names."""
    entries = read_corpus(examples / "corpus").entries[:2]
    Path("wavs").mkdir()
    for entry in entries:
        shutil.copy(entry.recording, "wavs")
    pairs = zip(entries, ["Ann Lee", "Bo Ray"], strict=True)
    Path("metadata.csv").write_text("".join(f"{e.id}|{name}|{e.text}\n" for e, name in pairs))
    return entries


def test_make_labels_reports_recording_and_speaker(entries):
    first, second = entries
    Path("gen").mkdir()
    shutil.copy(second.recording, f"gen/{first.id}.ogg")
    assert run_cli("make-labels", ".").exit_code == 0
    row = read_report()[first.id]
    assert (row["recording"], row["speaker"]) == (f"wavs/{first.id}.ogg", "Ann Lee")
    assert list(row)[9] == "place" and "snr_db" in row
    assert run_cli("make-labels", ".", "--speaker", "bo ray").exit_code == 0
    assert list(read_report()) == [second.id]
    assert festoon.make_labels(".", speaker="all", align=False).labelled == 2
    assert "Ann Lee, Bo Ray, " in run_cli("make-labels", ".", "--speaker", "Cy").stderr


def test_make_labels_rejects_ambiguous_recording_only_when_aligning(entries):
    first, second = entries
    Path("wavs").rename("monday")
    Path("tuesday").mkdir()
    shutil.copy(second.recording, f"tuesday/{first.id}.ogg")
    assert run_cli("make-labels", ".").exit_code == 1
    assert f"monday/{first.id}.ogg and tuesday/" in read_report()[first.id]["cause"]
    assert run_cli("make-labels", ".", "--no-align").exit_code == 0


def test_make_labels_uses_only_corrected_textgrids_from_convert(entries):
    first, second = entries
    assert run_cli("make-labels", ".").exit_code == 0
    run_cli("labels", "convert", "labels/mono", "--to", "textgrid", "-o", "grids")
    path, labels = Path(f"grids/{first.id}.TextGrid"), Path(f"labels/mono/{first.id}.lab")
    end = read_labels(labels)[0].end
    path.write_text(path.read_text().replace(f"= {end / 1e7:g} ", f"= {end / 1e7 - 0.02:g} "))
    assert run_cli("make-labels", ".").exit_code == 0
    assert read_labels(labels)[0].end == end - 200_000
    assert [read_report()[e.id]["alignment"] for e in (first, second)] == [str(path), ""]


def test_make_labels_with_states_lists_every_label_of_mlfs(entries):
    assert run_cli("make-labels", ".", "--states").exit_code == 0
    for kind in ("full", "mono"):
        lines = Path(f"labels/{kind}.mlf").read_text().splitlines()
        names = {line.split()[2] for line in lines if line[0].isdigit()}
        assert sorted(names) == sorted(Path(f"labels/{kind}.list").read_text().split())
    states = read_labels(f"labels/full/{entries[0].id}.lab")
    assert len(states) == 5 * len(read_mlf("labels/full.mlf")[entries[0].id])


@pytest.mark.parametrize(
    "tag",
    [
        "[laughter]", "<unk>", "{LG}", "(laughs)", "[clears throat]", "<SPOKEN_NOISE>", "<hes>",
        "<OTHER>", "[door slams]", "(takes a breath)", "[unclear]", "%HESITATION", "[bell]",
        "[car passing by]", "[DOORBELL]",
    ],
)  # fmt: skip
def test_make_labels_omits_non_speech_tags(tag):
    Path("p.txt").write_text(f"a|{tag} He [Lee] left {tag} (twice).\nb|He [Lee] left (twice).\n")
    assert run_cli("make-labels", "p.txt").exit_code == 0
    assert read_labels("labels/full/a.lab") == read_labels("labels/full/b.lab")
    assert (read_report()["a"]["words"], read_report()["a"]["left_out"]) == ("4", f"{tag} {tag}")


@pytest.mark.parametrize("broken_row", ["b2|...", "b2 Two."])
def test_make_labels_keeps_earlier_labels_of_failed_utterance(broken_row):
    Path("p.csv").write_text("a1|One.\nb2|Two.\nc3|Three.\n")
    assert run_cli("make-labels", "p.csv").exit_code == 0
    expected = Path("labels/full/b2.lab").read_text()
    Path("p.csv").write_text(f"a1|One.\n{broken_row}\nc3|Three.\n")
    for _ in range(2):
        assert "Earlier labels kept" in run_cli("make-labels", "p.csv").stderr
        assert Path("labels/full/b2.lab").read_text() == expected
        assert list(read_mlf("labels/full.mlf")) == ["a1", "c3"]
        assert [row["earlier_labels"] for row in read_report().values()].count("full/b2.lab") == 1
    Path("p.csv").write_text("a1|One.\n")
    assert run_cli("make-labels", "p.csv").exit_code == 0
    assert [path.name for path in Path("labels/mono").iterdir()] == ["a1.lab"]


def test_make_labels_never_replaces_its_lexicon():
    Path("p.txt").write_text("Zbrovnik met Qwilth.\n")
    festoon.make_labels("p.txt")
    lexicon, corrections = Path("labels/unknown-words.txt"), "zbrovnik z ow1\n"
    lexicon.write_text(corrections)
    assert "an input" in run_cli("make-labels", "p.txt", "--lexicon", lexicon, "--force").stderr
    for source in (lexicon, festoon.read_lexicon(lexicon)):
        with pytest.raises(festoon.FestoonError, match="an input"):
            festoon.make_labels("p.txt", front_end=festoon.FrontEnd(source), force=True)
    assert lexicon.read_text() == corrections


@pytest.mark.parametrize(
    "content",
    [
        "a|It’s here.\nb|".encode() + "Café au lait.\n".encode("cp1252"),
        "a|Fine.\nb|It’s".encode()[:-2],
        "a|Fine.\nb|It’s “here”.\n".encode("mac_roman"),
        "a|Fine.\nb|It’s here.\n".encode("gbk"),
    ],
)
def test_make_labels_names_line_of_undecodable_text(content):
    Path("metadata.csv").write_bytes(content)
    result = run_cli("make-labels", ".")
    assert result.exit_code == 1 and "metadata.csv:2: byte 0x" in result.stderr


def test_make_labels_report_survives_quotes_and_undecodable_names():
    for name in ('"a.txt', "b.txt", "caf\udce9.txt"):
        Path(name).write_text("Hello.")
    assert festoon.make_labels(".").labelled == 2
    statuses = {name: row["status"] for name, row in read_report().items()}
    assert statuses == {'"a': "ok", "b": "ok", "caf\\udce9": "failed"}


@pytest.mark.parametrize("name", ["dev.conllu", "dev.txt"])
def test_conllu_sentence_without_words_fails_alone(name):
    Path(name).write_text(CONLLU)
    assert f"{name}:4: s2: nothing to say" in run_cli("make-labels", name).stderr
    assert list(read_mlf("labels/full.mlf")) == ["s1", "s3"]
    records = map(json.loads, run_cli("analyze", name, "--json").stdout.splitlines())
    assert [(r["id"], len(r["words"])) for r in records] == [("s1", 1), ("s2", 0), ("s3", 1)]


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("metadata.csv", "a1|Ann Lee|Go home.\nb2|Ann Lee|Stay.\n"),
        ("txt.done.data", '( a1 "Go home." )\n( b2 "Stay." )\n'),
    ],
)
def test_analyze_reads_corpora_as_make_labels_does(name, text):
    Path(name).write_text(text)
    for source in (name, ".", "-"):
        lines = run_cli("analyze", source, "--json", stdin=text).stdout.splitlines()
        actual = [(record["id"], record["text"]) for record in map(json.loads, lines)]
        assert actual == [("a1", "Go home."), ("b2", "Stay.")]


def test_make_labels_reads_piped_table_into_working_directory():
    result = run_process("make-labels", "/dev/stdin", input="audio,line\na1,Go home.\nb2,Stay.\n")
    assert result.returncode == 0 and list(read_report()) == ["a1", "b2"]


def test_make_labels_refuses_endless_input():
    assert "/dev/zero: larger than the limit" in run_cli("make-labels", "/dev/zero").stderr
    assert not list(Path().iterdir())


def test_make_labels_names_output_on_full_disk():
    def limit_file_size():
        resource.setrlimit(resource.RLIMIT_FSIZE, (1000, 1000))

    Path("p.txt").write_text("a|Hello there.\n")
    result = run_process("make-labels", "p.txt", "-o", "out", preexec_fn=limit_file_size)
    assert result.stderr.startswith("Error: out/") and "too large" in result.stderr


def test_carrier_script_appends_to_redirected_output():
    Path("metadata.csv").write_text("a|Mine.\n")
    with Path("metadata.csv").open("a") as file:
        assert not run_process("carrier-script", "-o", "/dev/stdout", stdout=file).returncode
    assert len(read_corpus(".").entries) == 331


@pytest.mark.parametrize("name", ["marks.tsv", "marks.py"])
def test_api_never_replaces_feature_file(entries, name):
    code = (
        "from festoon import feature\nQa = feature('Qa', level='word', values=[1])(lambda w: 1)\n"
    )
    content = code if name.endswith(".py") else "word\tQa\nthe\t1\n"
    Path(name).write_text(content)
    layout = festoon.labels.layout(features=name)
    with pytest.raises(festoon.FestoonError, match="an input"):
        festoon.train(".", "v.htsvoice", layout=layout, report=name, force=True)
    assert Path(name).read_text() == content


def test_make_labels_never_replaces_annotation_table(entries):
    Path("report.tsv").write_text("word\tQa\nthe\t1\n")
    layout = festoon.labels.layout(features="report.tsv")
    with pytest.raises(festoon.FestoonError, match="an input"):
        festoon.make_labels("metadata.csv", ".", layout=layout, force=True)
