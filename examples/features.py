"""A researcher's own features. Try: make-labels examples/corpus --features examples/features.py"""

import festoon


@festoon.feature("Kq", level="word", values=(0, 1), neighbours=True)
def in_quotation(word: festoon.Word) -> int:
    """Whether the word stands inside quotation marks."""
    return int(word.quoted)


@festoon.feature("Kx", level="utterance", values=("statement", "question", "exclamation"))
def mood(utterance: festoon.Utterance) -> str:
    """What the utterance's last punctuation says of it."""
    ending = utterance.words[-1].punctuation
    return "question" if "?" in ending else "exclamation" if "!" in ending else "statement"
