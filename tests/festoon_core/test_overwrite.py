"""The overwrite guard for single files."""

import subprocess
import sys
from contextlib import suppress

import pytest

from festoon_core.atomic import open_atomic_path, write_text
from festoon_core.directories import get_user_directory
from festoon_core.errors import FestoonError, UsageError
from festoon_core.fingerprint import compute_file_digest
from festoon_core.overwrite import OutputKind, guard_overwrite, protect_inputs


def write_guarded(path, text, kind=OutputKind.PAGE, **options):
    with guard_overwrite({kind: path, OutputKind.PLOT: None}, **options):
        write_text(path, text)


def test_guard_replaces_own_output_until_edited(tmp_path):
    path = tmp_path / "page.html"
    write_guarded(path, "first")
    write_guarded(path, "second")
    path.write_text("second, edited")
    with pytest.raises(FestoonError, match="--force"):
        write_guarded(path, "third")
    assert path.read_text() == "second, edited"
    write_guarded(path, "third", force=True)
    assert path.read_text() == "third"


def test_guard_rejects_output_of_another_kind(tmp_path):
    write_guarded(tmp_path / "a", "hours of training", OutputKind.VOICE)
    with pytest.raises(FestoonError, match=r"\(voice, not prompts\)"):
        write_guarded(tmp_path / "a", "prompts", OutputKind.PROMPTS)
    assert (tmp_path / "a").read_text() == "hours of training"


def test_guard_reads_records_of_first_release(tmp_path):
    records = get_user_directory("state") / "written"
    records.mkdir(parents=True, exist_ok=True)
    contents = {"a.wav": "RIFF", "a.htsvoice": "[GLOBAL]", "b": "[GLOBAL] From the voice bank."}
    for name, content in contents.items():
        (tmp_path / name).write_text(content)
        (records / compute_file_digest(tmp_path / name)).touch()
    with pytest.raises(FestoonError, match="another kind"):
        write_guarded(tmp_path / "a.htsvoice", "new prompts", OutputKind.PROMPTS)
    write_guarded(tmp_path / "a.htsvoice", "new voice", OutputKind.VOICE)
    write_guarded(tmp_path / "b", "new export", OutputKind.EXPORTED_VOICE)
    write_guarded(tmp_path / "a.wav", "new audio", OutputKind.AUDIO)
    assert (tmp_path / "a.wav").read_text() == "new audio"


@pytest.mark.parametrize("link", ["symlink_to", "hardlink_to"])
def test_guard_never_replaces_input(tmp_path, link):
    (tmp_path / "input").write_text("input")
    getattr(tmp_path / "link", link)(tmp_path / "input")
    with pytest.raises(UsageError, match="also an input"):
        write_guarded(tmp_path / "link", "output", inputs=[tmp_path / "input"], force=True)
    with pytest.raises(UsageError, match="also an input"), protect_inputs([tmp_path / "link"]):
        write_guarded(tmp_path / "input", "output", force=True)
    assert (tmp_path / "input").read_text() == "input"


def test_guard_rejects_two_outputs_at_one_path(tmp_path):
    with pytest.raises(UsageError, match="another output"):
        guard_overwrite(
            {OutputKind.AUDIO: tmp_path / "a", OutputKind.PLOT: tmp_path / "a"}
        ).__enter__()


def test_guard_does_not_record_user_file_after_failed_forced_run(tmp_path):
    path = tmp_path / "notes.txt"
    path.write_text("the user's own")
    with suppress(OSError), guard_overwrite({OutputKind.PAGE: path}, force=True):
        raise OSError
    with pytest.raises(FestoonError):
        write_guarded(path, "generated")


def test_guard_removes_temporary_files_of_dead_process_only(tmp_path):
    path = tmp_path / "book.mp3"
    program = f"""import os, pathlib, festoon_core.atomic as atomic
with atomic.open_atomic_path({str(path)!r}) as temporary_path:
    temporary_path.write_text("half")
    atomic.make_temporary_path(pathlib.Path({str(path)!r})).mkdir()
    os._exit(1)"""
    subprocess.run([sys.executable, "-c", program])
    assert len(list(tmp_path.iterdir())) == 2
    with open_atomic_path(path) as live_path, guard_overwrite({OutputKind.AUDIOBOOK: path}):
        assert list(tmp_path.iterdir()) == [live_path]


@pytest.mark.parametrize("name", ["/proc/a.html", "file/a.html", "a" * 300])
def test_guard_rejects_unwritable_path(tmp_path, name):
    (tmp_path / "file").touch()
    with pytest.raises(FestoonError, match="cannot write"):
        write_guarded(tmp_path / name, "text")
