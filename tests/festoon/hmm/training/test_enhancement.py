import numpy as np
import pytest

import festoon
from festoon.hmm.training.enhancement import sharpen_spectrum
from festoon.labels import layout, tabulate
from festoon.synthesis.pipeline import generate_from_labels
from festoon.synthesis.speaker import Speaker
from festoon.voices.bundled import load_bundled_voice


def test_sharpen_spectrum_expands_formants_around_mean_spectrum():
    voice, text = load_bundled_voice("kathleen", "hmm"), "We all knew the man in the garden."
    contexts = tabulate([festoon.FrontEnd().utterance(text)], layout()).contexts
    before = generate_from_labels(Speaker(voice), contexts)
    speech = slice(*before.phone_boundaries[[1, -2]])
    centre, deviations = before.spectrum[speech].mean(axis=0), before.spectrum[speech].std(axis=0)
    after = generate_from_labels(Speaker(sharpen_spectrum(voice, centre, 1.3)), contexts)
    ratios = after.spectrum[speech].std(axis=0) / deviations
    assert ratios[2:] == pytest.approx(1.3, abs=0.1)
    assert after.spectrum[speech, 1:].mean(axis=0) == pytest.approx(centre[1:], abs=0.03)
    assert np.array_equal(after.log_f0, before.log_f0, equal_nan=True)
