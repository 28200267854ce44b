"""Accent and contrast models: their features, labelled data, fitting and evaluation."""

from frontend.prominence.accent import AccentPredictor
from frontend.prominence.bagged_trees import BaggedTreeClassifier
from frontend.prominence.contrast.detector import ContrastDetector
from frontend.prominence.contrast.evaluation import ContrastScores, evaluate_contrast
from frontend.prominence.contrast.fitting import fit_contrast
from frontend.prominence.contrast.labelled import ContrastPassage, read_passages
from frontend.prominence.contrast.model import ContrastModel
from frontend.prominence.evaluation import AccentScores, evaluate_accent, fit_accent, hold_out
from frontend.prominence.features import WordFeatures, word_features
from frontend.prominence.information import GivennessCache
from frontend.prominence.labelled import LabelledText, read_labelled

__all__ = [
    "AccentPredictor", "AccentScores", "BaggedTreeClassifier", "ContrastDetector", "ContrastModel",
    "ContrastPassage", "ContrastScores", "GivennessCache", "LabelledText", "WordFeatures",
    "evaluate_accent", "evaluate_contrast", "fit_accent", "fit_contrast", "hold_out",
    "read_labelled", "read_passages", "word_features",
]  # fmt: skip
