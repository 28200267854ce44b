"""Synthesize the ARCTIC prompts with a Piper voice, as a training corpus.

    pip install piper-tts huggingface_hub
    python -m scripts.build.read_with_piper DATA en_GB-cori-high build/corpora/cori

Piper is GPL, so nothing that Festoon installs imports it. Its output is not deterministic,
so keep the corpus; existing recordings are skipped.
"""

import argparse
import os
import re
import wave
from pathlib import Path

os.environ["ORT_DISABLE_TELEMETRY"] = "1"  # before Piper imports onnxruntime

from huggingface_hub import hf_hub_download
from piper import PiperVoice

from festoon_core.atomic import open_output


def load_voice(name: str) -> PiperVoice:
    locale, speaker, quality = name.split("-")
    model = f"{locale[:2]}/{locale}/{speaker}/{quality}/{name}.onnx"
    config = hf_hub_download("rhasspy/piper-voices", f"{model}.json")
    return PiperVoice.load(hf_hub_download("rhasspy/piper-voices", model), config)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("data", type=Path)
    parser.add_argument("voice")
    parser.add_argument("corpus", type=Path)
    args = parser.parse_args()

    voice = load_voice(args.voice)
    prompts = (args.data / "speech/arctic-slt/etc/txt.done.data").read_text()
    for directory in ("etc", "wav"):
        (args.corpus / directory).mkdir(parents=True, exist_ok=True)
    (args.corpus / "etc/txt.done.data").write_text(prompts)
    for name, text in re.findall(r'\( (\S+) "(.*)" \)', prompts):
        recording = args.corpus / "wav" / f"{name}.wav"
        if not recording.exists():
            with open_output(recording) as file, wave.open(file, "wb") as wav_file:
                voice.synthesize_wav(text, wav_file)


if __name__ == "__main__":
    main()
