"""The individual stages that `FrontEnd` runs."""

from frontend.emphasis import settle_prominence
from frontend.phrasing import phrase
from frontend.prominence.accent import AccentPredictor
from frontend.prominence.contrast.detector import ContrastDetector
from frontend.pronunciation.stage import pronounce
from frontend.syntax.stage import parse
from frontend.text.document import read_sentences, read_utterance

__all__ = [
    "AccentPredictor", "ContrastDetector", "parse", "phrase", "pronounce", "read_sentences",
    "read_utterance", "settle_prominence",
]  # fmt: skip
