"""Resolving voice references, and which packages that imports."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from festoon.voices.bundled import get_bundled_path
from festoon.voices.resolver import (
    compute_voice_fingerprint,
    resolve_speaker,
    resolve_untrusted_voice,
    resolve_voice,
    resolve_voice_name,
)
from festoon_core.errors import FestoonError, UsageError


@pytest.mark.parametrize("name", ["mine.htsvoice", "mine.voice", "mine", "slt", "witch"])
def test_resolve_voice_prefers_voice_file_of_any_name(name):
    shutil.copy(get_bundled_path("bdl"), name)
    assert resolve_voice(name) == Path(name)
    assert resolve_voice_name(name) == Path(name).stem


def test_resolve_voice_ignores_unrelated_file_or_directory_with_voice_name():
    Path("wolf").write_text("Once upon a time.")
    Path("slt").mkdir()
    assert resolve_voice("wolf").name == resolve_voice_name("WOLF") == "wolf"
    assert resolve_voice("slt") == get_bundled_path("slt")


def test_resolve_speaker_loads_bank_only_for_recipe(user_directory):
    user_directory.mkdir()
    (user_directory / "broken.toml").write_text("[")
    shutil.copy(get_bundled_path("bdl"), "mine.htsvoice")
    assert resolve_speaker("slt").voice is resolve_speaker("slt").voice
    assert resolve_speaker("mine.htsvoice").voice is not resolve_speaker("slt").voice
    with pytest.raises(FestoonError, match=r"broken\.toml:1: invalid TOML"):
        resolve_speaker("witch")


@pytest.mark.parametrize(
    ("voice", "error_type", "message"),
    [
        ("gone.htsvoice", FestoonError, "gone.htsvoice: no such voice file"),
        ("voices/gone", FestoonError, "voices/gone: no such voice file"),
        ("wtich", UsageError, "did you mean witch"),
    ],
)
def test_resolve_voice_rejects_unknown_reference(voice, error_type, message):
    with pytest.raises(FestoonError, match=message) as caught:
        resolve_voice(voice)
    assert caught.type is error_type


def test_resolve_voice_never_opens_named_pipe():
    for name in "pipe.htsvoice", "wolf":
        os.mkfifo(name)
    assert resolve_voice("wolf").name == resolve_untrusted_voice("wolf") == "wolf"
    for resolve in resolve_speaker, resolve_untrusted_voice:
        with pytest.raises(FestoonError, match=r"pipe\.htsvoice: not a regular"):
            resolve("pipe.htsvoice")


def test_resolve_untrusted_voice_stays_inside_directories(tmp_path):
    (directory := tmp_path / "documents").mkdir()
    shutil.copy(get_bundled_path("bdl"), directory / "mine.htsvoice")
    assert resolve_untrusted_voice("mine.htsvoice", directory) == directory / "mine.htsvoice"
    Path("link.htsvoice").symlink_to(outside := get_bundled_path("bdl"))
    for name in str(outside), os.path.relpath(outside), "link.htsvoice":
        with pytest.raises(FestoonError, match="not a regular voice file under"):
            resolve_untrusted_voice(name, directory)


def test_compute_voice_fingerprint_changes_despite_equal_size_and_time():
    (path := Path("mine.htsvoice")).write_bytes(b"[GLOBAL] 1")
    fingerprint, status = compute_voice_fingerprint(path), path.stat()
    Path("other").write_bytes(b"[GLOBAL] 2")
    os.utime("other", ns=(status.st_atime_ns, status.st_mtime_ns))
    Path("other").replace(path)
    assert compute_voice_fingerprint(path) != fingerprint


def test_compute_voice_fingerprint_changes_with_file():
    shutil.copy(get_bundled_path("bdl"), "mine.htsvoice")
    fingerprint = compute_voice_fingerprint("mine.htsvoice")
    assert compute_voice_fingerprint(Path("mine.htsvoice").absolute()) == fingerprint
    shutil.copy(get_bundled_path("slt"), "mine.htsvoice")
    assert compute_voice_fingerprint("mine.htsvoice") != fingerprint


@pytest.mark.parametrize(
    ("arguments", "excluded_packages"),
    [
        (["say", "Hello.", "-m", "witch", "-o", "a.wav"], {"story", "listening"}),
        (["voices", "rank", "old"], {"synthesis", "hmm", "audio"}),
    ],
)
def test_command_imports_only_required_packages(arguments, excluded_packages):
    code = (
        "import sys; from festoon.cli import main; main(standalone_mode=False); print(*sys.modules)"
    )
    output = subprocess.check_output([sys.executable, "-c", code, *arguments], text=True)
    assert not {f"festoon.{name}" for name in excluded_packages} & set(output.split())
