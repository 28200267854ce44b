from itertools import combinations

import numpy as np
import pytest
from hypothesis import given, strategies as st

from festoon.alignment.features import SAMPLE_RATE, extract_features
from festoon.alignment.flat_start import grow_mixtures, train_single_gaussians
from festoon.alignment.graph import SearchGraph, build_slots
from festoon.alignment.model import BUNDLED_MODEL_PATH, AlignmentModel
from festoon.alignment.viterbi import find_best_path
from festoon.audio.reading import read_audio
from festoon.corpus.registry import read_corpus
from frontend.en.language import EN_US


def test_bundled_model_is_small():
    assert BUNDLED_MODEL_PATH.stat().st_size < 2_000_000


@given(st.integers(0, 1000), st.integers(1, 9))
def test_find_best_path_equals_exhaustive_search(seed, frame_count):
    scores = np.random.default_rng(seed).normal(size=(frame_count, 4)).astype(np.float32)
    sources, costs = np.array([[-1, -1], [0, -1], [1, -1], [2, 1]]), np.array([0, 0, 0.5, 0])
    paths = [
        np.repeat(nodes, np.diff([0, *boundaries, frame_count]))
        for nodes in ([0, 1, 3], [0, 1, 2, 3])
        for boundaries in combinations(range(1, frame_count), len(nodes) - 1)
    ]

    def score_path(path):
        return scores[np.arange(1, frame_count), path[1:]].sum() - 0.5 * (2 in path)

    actual = find_best_path(scores, np.arange(4), sources, costs)
    if paths:
        assert score_path(actual) == pytest.approx(max(map(score_path, paths)), abs=1e-4)
    else:
        assert actual is None


def test_flat_start_agrees_with_bundled_model(entries, examples, front_end, tmp_path):
    transcribed = [
        (
            build_slots(front_end.utterance(entry.text), EN_US),
            extract_features(read_audio(entry.recording, SAMPLE_RATE)),
        )
        for entry in entries + read_corpus(examples / "corpus").entries
    ]
    model = train_single_gaussians(transcribed, EN_US.phone_set)
    grow_mixtures(model, transcribed, component_count=2).save(tmp_path / "model.npz")

    def decode_phones(path):
        model = AlignmentModel.load(EN_US.phone_set, path)
        segmentations = (
            SearchGraph(slots, model).find_segmentation(model.score_frames(features))
            for slots, features in transcribed
        )
        return np.concatenate([s.list_frame_states(model) // 5 for s in segmentations])

    assert np.mean(decode_phones(tmp_path / "model.npz") == decode_phones(BUNDLED_MODEL_PATH)) > 0.7
