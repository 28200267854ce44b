import re
from dataclasses import replace

import numpy as np
import pytest

import festoon
from festoon.hmm.trees import Tree, TreeModel
from hts_questions.question import Question
from labels.layout import make_layout
from labels.table import tabulate


def map_models(voice, transform):
    streams = tuple(
        replace(stream, model=transform(stream.model), gv=stream.gv and transform(stream.gv))
        for stream in voice.streams
    )
    return replace(voice, duration=transform(voice.duration), streams=streams)


def select_leaves(tree):
    """Return two leaves from the middle of `tree`, away from those of the silent pauses."""
    return [len(tree.means) // 2 - 1, len(tree.means) // 2]


def prune_model(model):
    """Reduce each tree of `model` to one question and two leaves."""
    nodes = np.array([[0, ~0, ~1]], np.int32)
    voiced_weights = None if model.trees[0].voiced_weights is None else np.float32([1, 0])
    trees = [
        Tree(nodes, t.means[select_leaves(t)], t.variances[select_leaves(t)], voiced_weights)
        for t in model.trees
    ]
    return TreeModel((Question("C-voiceless", ("*-pau+*", "*-s+*", "*-k+*")),), tuple(trees))


@pytest.fixture(scope="session")
def plain_voice():
    """The bundled slt as a third-party voice: two streams, stock fields only, no metadata."""

    def keep_stock_patterns(model):
        questions = []
        for question in model.questions:
            patterns = [p for p in question.patterns if not re.search(r"/[LR]?K\w+:|sil", p)]
            questions.append(Question(question.name, tuple(patterns) or ("unmatched",)))
        return replace(model, questions=tuple(questions))

    slt = festoon.speech.load_speaker("slt").voice
    voice = replace(slt, streams=slt.streams[:2], metadata=None, comment="")
    return map_models(voice, keep_stock_patterns)


@pytest.fixture(scope="session")
def small_voice(plain_voice):
    return map_models(plain_voice, prune_model)


@pytest.fixture(scope="session")
def make_label_text():
    front_end = festoon.FrontEnd(contrast=False)

    def make_label_text(text, **layout_options):
        return tabulate([front_end.utterance(text)], make_layout(**layout_options)).text(0)

    return make_label_text


@pytest.fixture(scope="session")
def label_path(make_label_text, tmp_path_factory):
    path = tmp_path_factory.mktemp("labels") / "plain.lab"
    path.write_text(make_label_text("The birch canoe slid on the smooth planks."))
    return path
