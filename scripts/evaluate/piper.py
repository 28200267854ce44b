"""Piper as a peer system. Its program `piper` must be on the PATH: `pipx install piper-tts`."""

import shutil
import subprocess
import tempfile
from collections.abc import Sequence
from pathlib import Path

from festoon_core.cache import open_cache
from festoon_core.errors import FestoonError
from festoon_core.fingerprint import compute_fingerprint

PIPER_SYSTEM = "piper"
"""The name that selects Piper in place of a voice."""
MODEL_PATH = "en/en_US/john/medium/en_US-john-medium.onnx"


def make_piper_command(*arguments: object) -> list[str]:
    """Return a command line that runs en_US-john-medium, which is downloaded on first use."""
    from huggingface_hub import hf_hub_download

    if not shutil.which("piper"):
        raise FestoonError("the program piper is not on the PATH; run `pipx install piper-tts`")
    paths = [hf_hub_download("rhasspy/piper-voices", MODEL_PATH + end) for end in ("", ".json")]
    return ["piper", "-m", paths[0], "-c", paths[1], *map(str, arguments)]


def synthesize_with_piper(sentences: Sequence[str]) -> list[Path]:
    """Return a WAV file for each sentence. They are cached, as Piper is not deterministic."""
    cache = open_cache("piper")
    keys = [compute_fingerprint(MODEL_PATH, sentence) for sentence in sentences]
    paths = [cache.directory / f"{key}.wav" for key in keys]
    if missing := {p: text for p, text in zip(paths, sentences, strict=True) if not p.exists()}:
        cache.directory.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory() as directory:
            command, text = make_piper_command("-d", directory), "\n".join(missing.values())
            subprocess.run(command, input=text, text=True, check=True, capture_output=True)
            outputs = sorted(Path(directory).iterdir(), key=lambda path: int(path.stem))
            for output, path in zip(outputs, missing, strict=True):
                shutil.move(output, path)
    return paths
