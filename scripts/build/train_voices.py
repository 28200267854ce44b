"""Train the bundled voices.

    python -m scripts.build.train_voices DATA [--synthetic build/corpora] [NAME...]

john and cori are trained on synthetic speech, which scripts/build/read_with_piper.py makes.
"""

import argparse
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

import festoon
from festoon.audio.pitch import sample_evenly
from festoon.corpus.registry import read_corpus
from festoon.hmm.htsvoice import read_voice, write_voice
from festoon.hmm.training.filters import calibrate_level
from festoon.hmm.training.options import CALIBRATION_UTTERANCE_COUNT
from festoon.hmm.trees import TreeModel
from festoon.hmm.voice import Voice
from festoon.labels import layout, tabulate
from festoon.voices.bundled import BUNDLED_VOICE_DIRECTORY

ROOT = Path(__file__).parents[2]
MAX_VOICE_BYTES = 3_500_000
ARCTIC_CREDIT = "Trained on CMU ARCTIC, copyright 2003 Carnegie Mellon University; see NOTICE."
PIPER_CREDIT = "Trained on synthetic speech from Piper's {} voice; see NOTICE."


class VoiceTrainingSpec(NamedTuple):
    corpus: str
    credit: str
    synthetic: bool = False
    duration_scale: float = 1.0
    spectral_gv_scale: float = 1.0


# The scales are those that helped Whisper on Harvard sentences 101 to 260.
VOICE_SPECS = {
    "slt": VoiceTrainingSpec("arctic-slt", ARCTIC_CREDIT, duration_scale=1.06),
    "bdl": VoiceTrainingSpec(
        "arctic-bdl", ARCTIC_CREDIT, duration_scale=1.1, spectral_gv_scale=0.7
    ),
    "kathleen": VoiceTrainingSpec("kathleen", "Trained on rhasspy/dataset-voice-kathleen, CC0."),
    "john": VoiceTrainingSpec("john", PIPER_CREDIT.format("en_US-john"), synthetic=True),
    "cori": VoiceTrainingSpec(
        "cori", PIPER_CREDIT.format("en_GB-cori"), synthetic=True, spectral_gv_scale=0.7
    ),
}


def scale_means(model: TreeModel, factor: float) -> TreeModel:
    return replace(model, trees=tuple(replace(t, means=factor * t.means) for t in model.trees))


def apply_scales(voice: Voice, spec: VoiceTrainingSpec) -> Voice:
    spectrum, *other_streams = voice.streams
    assert spectrum.gv
    streams = (
        replace(spectrum, gv=scale_means(spectrum.gv, spec.spectral_gv_scale)),
        *other_streams,
    )
    return replace(
        voice, duration=scale_means(voice.duration, spec.duration_scale), streams=streams
    )


def make_calibration_labels(corpus: Path) -> list[list[str]]:
    entries = sample_evenly(read_corpus(corpus).entries, CALIBRATION_UTTERANCE_COUNT)
    front_end = festoon.FrontEnd(contrast=False)
    return [tabulate([front_end.utterance(entry.text)], layout()).contexts for entry in entries]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("data", type=Path)
    parser.add_argument("names", nargs="*", default=list(VOICE_SPECS))
    parser.add_argument("--synthetic", type=Path, default=ROOT / "build/corpora")
    parser.add_argument("--reports", type=Path, default=ROOT / "build/reports")
    parser.add_argument("--jobs", type=int)
    args = parser.parse_intermixed_args()

    for name in args.names:
        spec = VOICE_SPECS[name]
        output = BUNDLED_VOICE_DIRECTORY / f"{name}.htsvoice"
        corpus = (args.synthetic if spec.synthetic else args.data / "speech") / spec.corpus
        report = festoon.train(
            corpus,
            output,
            from_scratch=True,
            comment=spec.credit,
            report=args.reports / f"{name}.md",
            jobs=args.jobs,
            force=True,
        )
        scaled = apply_scales(read_voice(output), spec)
        write_voice(output, calibrate_level(scaled, make_calibration_labels(corpus)))
        print(f"{name}: {output.stat().st_size:,} bytes\n{report.format_summary()}", flush=True)
        if output.stat().st_size > MAX_VOICE_BYTES:
            raise SystemExit(
                f"{name} is over {MAX_VOICE_BYTES:,} bytes: train it with a larger mdl"
            )


if __name__ == "__main__":
    main()
