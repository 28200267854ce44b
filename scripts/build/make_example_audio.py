"""Synthesize the recordings of the example corpus with a bundled voice.

python -m scripts.build.make_example_audio
"""

from pathlib import Path

import festoon
from festoon.corpus.registry import read_corpus

CORPUS_DIRECTORY = Path(__file__).parents[2] / "examples/corpus"
VOICE = "slt"


def main() -> None:
    front_end = festoon.FrontEnd(contrast=False)  # as for any corpus with recordings
    for entry in read_corpus(CORPUS_DIRECTORY).entries:
        speech = festoon.say(entry.text, VOICE, front_end=front_end)
        speech.save(CORPUS_DIRECTORY / "wav" / f"{entry.id}.ogg")


if __name__ == "__main__":
    main()
