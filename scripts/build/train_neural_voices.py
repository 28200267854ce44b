"""Train the bundled neural model, which the five trained voices share.

    python -m scripts.build.train_neural_voices DATA [--synthetic build/corpora]

It takes about 90 minutes on one core, and resumes if it is interrupted. The bundled file's corpus
for cori has only the first 330 prompts, because Piper's model for her is slow.
"""

import argparse
from pathlib import Path

import torch

import festoon
from festoon.alignment.training_data import prepare_training_data
from festoon.alignment.training_examples import build_examples
from festoon.audio.analysis import ANALYSIS_FORMATS
from festoon.corpus.registry import read_corpus
from festoon.neural.nnvoice import write_neural_model
from festoon.neural.training.batches import Augmentation
from festoon.neural.training.fitting import fit_model, make_metadata
from festoon.neural.training.inputs import fit_answer_encoder, remove_emphasis_questions
from festoon.neural.training.optimization import Schedule
from festoon.voices.bundled import BUNDLED_VOICE_DIRECTORY
from festoon_core.cache import open_cache
from hts_questions.generation import merlin_questions
from scripts.build.train_voices import ROOT, VOICE_SPECS

SAMPLE_RATE = 16000
SCHEDULE = Schedule(
    7500, adversarial_start=0.2, augmentation=Augmentation(resampling=0.25, shifting=0.25)
)
CREDIT = "Trained on CMU ARCTIC, Kathleen's recordings and speech from Piper; see NOTICE."


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("data", type=Path)
    parser.add_argument("--synthetic", type=Path, default=ROOT / "build/corpora")
    parser.add_argument("--output", type=Path, default=BUNDLED_VOICE_DIRECTORY / "bank.nnvoice")
    parser.add_argument("--jobs", type=int, default=1)
    args = parser.parse_args()

    front_end, layout, cache = festoon.FrontEnd(), festoon.labels.layout(), open_cache("training")
    speakers = {}
    for name, spec in VOICE_SPECS.items():
        directory = args.synthetic if spec.synthetic else args.data / "speech"
        corpus = read_corpus(directory / spec.corpus)
        data = prepare_training_data(
            corpus, front_end, ANALYSIS_FORMATS[SAMPLE_RATE], True, cache, args.jobs
        )
        speakers[name] = build_examples(data, layout)
    questions = remove_emphasis_questions(merlin_questions(layout), layout)
    encoder = fit_answer_encoder(questions, [x for examples in speakers.values() for x in examples])
    metadata = make_metadata(encoder, layout, front_end.language.name, SAMPLE_RATE)
    torch.set_num_threads(args.jobs)
    model, _ = fit_model(speakers, encoder, metadata._replace(comment=CREDIT), SCHEDULE, cache)
    write_neural_model(args.output, model)


if __name__ == "__main__":
    main()
