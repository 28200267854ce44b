"""`festoon labels`, `festoon questions` and `make-questions`, through the command line."""

import json
import re
import shlex
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from click.testing import CliRunner

from festoon.cli import main
from frontend.pipeline import FrontEnd
from labels.formats.base import TierInterval
from labels.formats.mlf import read_mlf
from labels.formats.textgrid import format_textgrid, read_textgrid
from labels.label import read_labels
from labels.layout import split_label
from labels.layout_factory import layout
from labels.table import tabulate

PROMPTS = {"a": "John wanted *Kate*.", "b": "Did you see the old dog?"}


def run_festoon(command_line, status=0):
    result = CliRunner().invoke(main, shlex.split(command_line), catch_exceptions=False)
    assert result.exit_code == status, result.output
    return result


@pytest.fixture(autouse=True)
def working_directory(tmp_path, monkeypatch):
    """Timed plain labels in old/, and their text in txt.done.data."""
    monkeypatch.chdir(tmp_path)
    Path("old").mkdir()
    for name, text in PROMPTS.items():
        contexts = tabulate([FrontEnd().utterance(text)], layout(plain=True)).contexts
        lines = (f"{n * 10**6} {(n + 1) * 10**6} {label}\n" for n, label in enumerate(contexts))
        Path(f"old/{name}.lab").write_text("".join(lines))
    Path("txt.done.data").write_text("".join(f'( {k} "{v}" )\n' for k, v in PROMPTS.items()))


def test_make_questions_keeps_edited_file_without_force():
    run_festoon("make-questions -o q")
    run_festoon("questions make -o q --plain")
    assert "/Ke:" not in Path("q/hts.hed").read_text()
    Path("q/hts.hed").write_text("edited")
    assert "--force" in run_festoon("make-questions -o q", 1).stderr
    assert Path("q/hts.hed").read_text() == "edited"
    run_festoon("make-questions -o q --force")
    assert "*/Ke:A/*" in Path("q/hts.hed").read_text()


def test_questions_check_fails_only_on_error():
    run_festoon("make-questions -o q --plain")
    assert "faults 0" in run_festoon("questions check q/hts.hed old").stderr
    Path("bad.hed").write_text('QS "C-aa" {*-aa=*}\n')
    findings = json.loads(run_festoon("questions check bad.hed old --json", 1).stdout)
    assert [f["question"] for f in findings if f["kind"] == "never fires"] == ["C-aa"]


def test_explain_lists_fields_and_true_questions():
    explanation = json.loads(run_festoon("labels explain old/a.lab -n 2 --json").stdout)
    assert explanation["fields"][2] | {"description": ""} == {
        "key": "p3", "name": "phone", "value": "jh", "description": "",
    }  # fmt: skip
    assert {"C-jh", "L-pau"} <= set(explanation["true"])
    assert "C-aa" not in explanation["true"]
    stdout = run_festoon(f"labels explain '{explanation['label']}'").stdout
    assert re.search(r"j2 +utterance_words +3 ", stdout)


def test_check_counts_passed_and_failed_files(repository_root):
    voice = repository_root / "festoon/voices/data/slt.htsvoice"
    run_festoon(f"labels check old -m {voice}")
    run_festoon("labels convert old/a.lab --dialect festival -o old/c.lab")
    result = run_festoon(f"labels check old -m {voice}", 1)
    assert "old/c.lab:1: the labels are in the festival dialect" in result.stdout
    assert "2 passed, 1 failed" in result.stderr


def test_convert_reports_every_input():
    Path("old/broken.lab").write_text("0 1 2 3\n")
    result = run_festoon("labels convert old --to mono -o all.mlf", 1)
    assert "old/broken.lab:1:" in result.stderr
    assert "2 written to all.mlf, 1 failed" in result.stderr
    assert [label.context for label in read_mlf("all.mlf")["a"][:3]] == ["pau", "jh", "aa"]
    run_festoon("labels convert all.mlf --level state -o states")
    assert len(read_labels("states/b.lab")) == 5 * len(read_labels("old/b.lab"))


def test_convert_never_replaces_input_or_another_output():
    before = Path("old/a.lab").read_text()
    assert "is also an input" in run_festoon("labels convert old --to mono -o old", 2).stderr
    assert (
        "is also an input"
        in run_festoon("labels convert old/a.lab --to mono -o old/a.lab", 2).stderr
    )
    assert Path("old/a.lab").read_text() == before
    run_festoon("labels convert old/a.lab -o old/a.TextGrid")
    assert "would replace that of" in run_festoon("labels convert old -o new", 1).stderr
    run_festoon("labels convert old", 2)


def test_enrich_does_not_replace_prompts_of_corpus_directory():
    Path("corpus/etc").mkdir(parents=True)
    prompts_path = Path("txt.done.data").rename("corpus/etc/txt.done.data")
    result = run_festoon(f"labels enrich old/a.lab --corpus corpus -o {prompts_path} --force", 2)
    assert "is also an input" in result.stderr


def test_enrich_reads_text_from_corpus():
    Path("old/c.lab").write_text(Path("old/a.lab").read_text())
    result = run_festoon("labels enrich old --corpus txt.done.data -o new", 1)
    assert "old/c.lab: txt.done.data has no text for it" in result.stderr
    emphatic_phones = [
        x.phone for x in read_labels("new/a.lab") if split_label(x.context)["Ke"] == "A"
    ]
    assert emphatic_phones == ["k", "ey", "t"]
    assert run_festoon("labels convert new/a.lab --plain").stdout == Path("old/a.lab").read_text()


def test_enrich_reads_text_from_textgrid_words():
    phones = [
        TierInterval(n / 10, (n + 1) / 10, p) for n, p in enumerate(["", "HH", "AH0", "L", "OW1"])
    ]
    tiers = {"words": [TierInterval(0.1, 0.5, "hello")], "phones": phones}
    Path("hi.TextGrid").write_text(format_textgrid(tiers))
    assert run_festoon("labels convert hi.TextGrid").stdout.split("\n")[2] == "2000000 3000000 ax"
    third = run_festoon("labels enrich hi.TextGrid").stdout.split("\n")[2]
    assert third.startswith("2000000 3000000 pau^hh-ax+l=ow@2_1/")
    run_festoon("labels convert hi.TextGrid -o hi.utt")
    assert "hello" in Path("hi.utt").read_text()


def test_vectorise_accepts_both_spellings():
    run_festoon("make-questions -o q --plain")
    run_festoon("labels vectorise old -q q/merlin.hed -o rows")
    run_festoon("labels vectorize old/a.lab -q q/merlin.hed --subphone none -o a.f32")
    rows, names = np.load("rows/a.npy"), Path("rows/columns.txt").read_text().split()
    assert rows[:, names.index("Num-Words_in_Utterance")].tolist() == [3] * len(rows)
    assert np.array_equal(np.fromfile("a.f32", np.float32), rows.repeat(20, axis=0).ravel())


def test_make_questions_accepts_groups_from_manual(repository_root):
    blocks = re.findall(
        r"```toml\n(.*?)```", (repository_root / "docs/questions.md").read_text(), re.DOTALL
    )
    assert blocks
    for block in blocks:
        Path("groups.toml").write_text(block)
        run_festoon("make-questions --groups groups.toml")


def test_convert_reports_invalid_mlf_entries_and_writes_others():
    names = ["../../up.lab", "*/..", "n" * 300]
    entries = "".join(f'"{name}"\n0 5 sil\n.\n' for name in names)
    Path("all.mlf").write_text(f'#!MLF!#\n"*/bad.lab"\n5 0 sil\n.\n{entries}')
    result = run_festoon("labels convert all.mlf -o out", 1)
    assert re.findall(r"all\.mlf:(\d+)", result.stderr) == ["3", "8", "11"]
    assert [path.name for path in Path("out").glob("*.lab")] == ["up.lab"]


def test_enrich_reports_omissions():
    assert (
        "left out '😀'"
        in run_festoon("labels enrich old/a.lab --text 'John wanted Kate 😀'").stderr
    )


def test_convert_appends_to_redirected_standard_output():
    Path("all.txt").write_text("earlier\n")
    with Path("all.txt").open("a") as file:
        arguments = ["labels", "convert", "old/a.lab", "-o", "/dev/stdout"]
        subprocess.run([sys.executable, "-m", "festoon", *arguments], stdout=file, check=True)
    assert Path("all.txt").read_text() == "earlier\n" + Path("old/a.lab").read_text()
    assert run_festoon("labels convert old/a.lab -o -").stdout == Path("old/a.lab").read_text()


def test_convert_keeps_malformed_input_and_earlier_output_of_failed_record():
    Path("bad.mlf").write_text("no header")
    assert "also an input" in run_festoon("labels convert old bad.mlf -o bad.mlf --force", 2).stderr
    run_festoon("labels convert old --to textgrid -o grids")
    Path("old/a.lab").write_text("pau\n")
    run_festoon("labels convert old --to textgrid -o grids", 1)
    assert Path("grids/a.TextGrid").exists()


def test_enrich_reads_text_from_word_level_of_hvite_output():
    names = ["sil -9 SILENCE", "g -8.5 GO", "ow -7", "sp -1", "hh -3 HOME", "ow -4", "m -5"]
    lines = (f"{n}000000 {n + 1}000000 {name}\n" for n, name in enumerate(names))
    Path("go.rec").write_text("".join(lines))
    run_festoon("labels enrich go.rec -o go.lab")
    assert [split_label(x.context)["j2"] for x in read_labels("go.lab")] == ["2"] * 7
    run_festoon("labels convert go.rec -o go.TextGrid")
    words = [word for word in read_textgrid("go.TextGrid").words if word.text]
    assert words == [(0.1, 0.3, "GO"), (0.4, 0.7, "HOME")]


@pytest.mark.parametrize("word", ["Bob", "<unk>", "[laughter]"])
def test_enrich_reads_textgrid_with_spn(word):
    phones = [TierInterval(n, n + 1, p) for n, p in enumerate(["G", "OW1", "spn"])]
    tiers = {"words": [TierInterval(0, 2, "go"), TierInterval(2, 3, word)], "phones": phones}
    Path("go.TextGrid").write_text(format_textgrid(tiers))
    names = run_festoon("labels enrich go.TextGrid --to mono").stdout.split()[2::3]
    assert names == ["g", "ow", *(["b", "aa", "b"] if word == "Bob" else ["pau"])]


def test_vectorise_treats_question_mark_as_wildcard_by_default():
    Path("q.hed").write_text('QS "C-j" {*-j?+*}\n')
    run_festoon("labels vectorise old/a.lab -q q.hed -o a.npy")
    assert np.load("a.npy")[:3, 0].tolist() == [0, 1, 0]
