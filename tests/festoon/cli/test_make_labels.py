"""The `make-labels` and `festoon analyze` commands."""

import csv
import json
import subprocess
import sys
from pathlib import Path

import pytest
from click.testing import CliRunner

import festoon
from festoon.cli import main
from festoon.corpus import annotation
from labels.formats.mlf import read_mlf
from labels.label import read_labels

EXAMPLES = Path(__file__).parents[3] / "examples"
PROMPTS = EXAMPLES / "corpus/etc/txt.done.data"


def run_cli(*args, stdin=None):
    return CliRunner().invoke(main, list(map(str, args)), stdin, catch_exceptions=False)


def read_files(directory):
    return {p.relative_to(directory): p.read_bytes() for p in directory.rglob("*") if p.is_file()}


def test_make_labels_writes_consistent_files(tmp_path):
    repeated_text = "Did you remember to feed the goats?"
    (tmp_path / "txt.done.data").write_text(PROMPTS.read_text() + f'( again "{repeated_text}" )')
    result = run_cli("make-labels", tmp_path)
    assert result.exit_code == 0 and "Labelled 13 of 13" in result.stderr
    output = tmp_path / "labels"
    for kind in ("full", "mono"):
        labels = {path.stem: read_labels(path) for path in (output / kind).iterdir()}
        assert read_mlf(output / f"{kind}.mlf") == labels
        models = {label.context for utterance in labels.values() for label in utterance}
        assert sorted((output / f"{kind}.list").read_text().split()) == sorted(models)
    assert {p.name for p in (output / "questions").iterdir()} == {
        "hts.hed",
        "utterance.hed",
        "merlin.hed",
    }
    assert (output / "full/again.lab").read_text() == run_cli(
        "make-labels", "-", stdin=repeated_text
    ).stdout
    assert run_cli("make-labels", tmp_path).exit_code == 0


def test_make_labels_output_is_independent_of_jobs_and_batches(tmp_path, monkeypatch):
    features = ("--features", EXAMPLES / "features.py")
    assert (
        run_cli("make-labels", PROMPTS, "-o", tmp_path / "one", "-j", 1, *features).exit_code == 0
    )
    monkeypatch.setattr(annotation, "BATCH_CHARACTERS", 100)
    assert (
        run_cli("make-labels", PROMPTS, "-o", tmp_path / "two", "-j", 2, *features).exit_code == 0
    )
    assert read_files(tmp_path / "one") == read_files(tmp_path / "two")
    assert b"/Kx:question/" in (tmp_path / "two/full/example_02.lab").read_bytes()


def test_make_labels_labels_or_reports_every_prompt(tmp_path):
    (tmp_path / "p.csv").write_text("a|Fine 😀 Zbrovnik.\nb|你好\n=c|...\nd|\n")
    result = run_cli("make-labels", tmp_path / "p.csv", "-o", tmp_path / "out")
    assert result.exit_code == 1
    assert all(
        part in result.stderr for part in ("p.csv:2: b: ", "left out 😀", "1 of 4", "zbrovnik")
    )
    assert [path.name for path in (tmp_path / "out/full").iterdir()] == ["a.lab"]
    rows = csv.DictReader((tmp_path / "out/report.tsv").read_text().splitlines(), delimiter="\t")
    statuses = {row["id"]: row["status"] for row in rows}
    assert statuses == {"a": "ok", "b": "failed", "'=c": "failed", "d": "failed"}
    lexicon = tmp_path / "out/unknown-words.txt"
    analysis = run_cli("analyze", "--text", "Zbrovnik", "--json", "--lexicon", lexicon).stdout
    assert json.loads(analysis)["words"][0]["in_lexicon"]


def test_make_labels_refuses_unmanaged_output_directory(tmp_path):
    (tmp_path / "labels").mkdir()
    (tmp_path / "labels/old.lab").write_text("0 1 pau\n1 2 a\n")
    (tmp_path / "metadata.csv").write_text("a|Hello.\n")
    before = read_files(tmp_path)
    result = run_cli("make-labels", tmp_path)
    assert (result.exit_code, read_files(tmp_path)) == (1, before) and "--force" in result.stderr


def test_make_labels_keeps_stock_fields_and_times_of_utt_files(data, tmp_path):
    assert run_cli("make-labels", data / "hts/merlin/utts", "-o", tmp_path).exit_code == 0
    actual = read_labels(tmp_path / "full/testutt_002.lab")
    expected = read_labels(data / "hts/merlin/labels/full/testutt_002.lab")
    assert [
        label._replace(context=label.context.partition("/LKa")[0]) for label in actual
    ] == expected
    assert all("/Ke:0/" in label.context for label in actual)


@pytest.mark.parametrize(
    ("args", "status"),
    [
        (["--text", "..."], 1),
        (["--text", ""], 1),
        (["--text", "Hi", PROMPTS], 2),
        (["--text", "Hi", "--without", "nothing"], 2),
        (["no such corpus"], 2),
    ],
)
def test_make_labels_exit_status_separates_input_and_usage_errors(args, status):
    result = run_cli("make-labels", *args)
    assert (result.exit_code, result.stdout) == (status, "") and "Error" in result.stderr


def test_analyze_writes_json_object_per_line():
    result = run_cli("analyze", "-", "--json", stdin="Pay $5 *now*.\r\n\r\n你好\r\nHello\r\n")
    first, failed, last = map(json.loads, result.stdout.splitlines())
    assert result.exit_code == 1 and "standard input:3" in result.stderr and not failed["words"]
    spoken = [
        (w["text"], first["text"][w["start"] : w["end"]], w["emphasis"]) for w in first["words"]
    ]
    assert spoken[1:] == [("five", "$5", "0"), ("dollars", "$5", "0"), ("now", "now", "A")]
    assert last["words"][0]["phones"] == ["hh", "ax0", "l", "ow1"]


def test_analyze_plots_sentence(tmp_path):
    result = run_cli("analyze", "--text", "It was $5, not *nine*.", "--plot", tmp_path / "a.svg")
    assert result.exit_code == 0 and "nuclear" in result.stdout
    assert all(
        f"<!-- {text} -->" in (tmp_path / "a.svg").read_text() for text in ("root", "n ay n", "s")
    )


def test_make_labels_writes_no_telemetry_to_home_directory(tmp_path):
    command = [sys.executable, "-m", "festoon", "make-labels", "--text", "Hello."]
    subprocess.run(command, env={"HOME": str(tmp_path)}, check=True, capture_output=True)
    assert not list(tmp_path.iterdir())


def test_analyze_reads_ssml_document_as_one_utterance(tmp_path):
    markup = "<speak>\nI said\n<emphasis>red</emphasis>\n</speak>\n"
    words = json.loads(run_cli("analyze", "-", "--json", stdin=markup).stdout)["words"]
    assert [word["emphasis"] for word in words] == ["0", "0", "A"]
    assert "line 3: <emfasis>" in run_cli("analyze", "-", stdin=markup.replace("ph", "f")).stderr


def test_annotation_table_applies_to_analyze_and_make_labels(tmp_path):
    (tmp_path / "p.txt").write_text("Go.\n\nThe café.\n")
    (tmp_path / "t.csv").write_text("id,word,Kf\np_00002,cafe\u0301,place\np_2,go,verb\n")
    arguments = [tmp_path / "p.txt", "--features", tmp_path / "t.csv"]
    last = json.loads(run_cli("analyze", *arguments, "--json").stdout.splitlines()[-1])
    assert [word["features"]["Kf"] for word in last["words"]] == [None, "place"]
    assert "not in the corpus: 1, such as p_2" in run_cli("make-labels", *arguments).stderr
    assert "/Kf:place/" in (tmp_path / "labels/full/p_00002.lab").read_text()


def test_analyze_continues_after_feature_prints_or_raises(tmp_path):
    (tmp_path / "noisy.py").write_text(
        "import festoon, numpy\nprint('loading')\n"
        "@festoon.feature('Kq', level='word', values=numpy.arange(2))\n"
        "def noisy(word):\n    print(word.text)\n    return 1 // (word.text != 'Bad')\n"
    )
    result = run_cli(
        "analyze", "-", "--json", "--features", tmp_path / "noisy.py", stdin="Bad\nGood"
    )
    bad, good = map(json.loads, result.stdout.splitlines())
    assert result.exit_code == 1 and "feature noisy" in bad["error"]
    assert good["words"][0]["features"] == {"Kq": 1}


def test_make_labels_from_text_imports_no_alignment_or_training(tmp_path):
    code = (
        "import sys, festoon; festoon.make_labels(*sys.argv[1:], align=False); print(*sys.modules)"
    )
    command = [sys.executable, "-c", code, EXAMPLES / "corpus", tmp_path]
    modules = subprocess.check_output(command, text=True).split()
    assert "festoon.corpus" in modules
    assert not {"festoon.alignment", "festoon.hmm", "numba"} & {*modules}


def test_make_labels_document_writes_file_for_each_sentence(tmp_path):
    text = "Dr. Lee wanted the red one.\nShe got\nthe blue one.\n\nWas she glad?"
    (path := tmp_path / "story.txt").write_text(text)
    assert run_cli("make-labels", path, "--document").exit_code == 0
    with (tmp_path / "labels/report.tsv").open() as file:
        rows = list(csv.DictReader(file, delimiter="\t"))
    assert [row["place"] for row in rows] == [f"{path}:{line}" for line in (1, 2, 5)]
    assert rows[1]["text"] == "She got the blue one."
    table = festoon.labels.tabulate(
        list(festoon.FrontEnd().document(text)), festoon.labels.layout()
    )
    actual = [(tmp_path / f"labels/full/story_0000{n}.lab").read_text() for n in (1, 2, 3)]
    assert actual == [table.text(index) for index in range(3)]
    result = run_cli("make-labels", "-", "--document", "-o", tmp_path / "piped", stdin=text)
    assert "Labelled 3 of 3" in result.stderr


@pytest.mark.parametrize(
    ("text", "message"), [(" \n", "a.txt: nothing to say"), ("<speak>\n<x/></speak>", "a.txt:2: ")]
)
def test_make_labels_document_names_file_in_error(tmp_path, text, message):
    (path := tmp_path / "a.txt").write_text(text)
    result = run_cli("make-labels", path, "--document")
    assert result.exit_code == 1 and message in result.stderr
