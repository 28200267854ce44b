"""The vocoder that speaks computes the signal that the networks are trained through."""

import numpy as np
import pytest
import torch

from festoon.neural.training.vocoder import DifferentiableVocoder
from festoon.synthesis.controls import Controls
from festoon.synthesis.model import AcousticFormat
from festoon.synthesis.parameters import Parameters
from festoon.synthesis.spectra import make_warped_basis
from festoon.synthesis.vocoders.excitation import get_noise
from festoon.synthesis.vocoders.source_filter import synthesize_waveform
from festoon.synthesis.vocoders.source_filter_format import EXCITATION_SIZE, FFT_PERIODS

FRAME_COUNT, ALPHA = 150, 0.42


@pytest.mark.parametrize("sample_rate", [16000, 48000])
def test_source_filter_equals_differentiable_vocoder(sample_rate):
    rng, period = np.random.default_rng(0), sample_rate // 200
    spectrum = rng.normal(0, 0.5, (FRAME_COUNT, 80)) / np.arange(1, 81)
    excitation = rng.normal(0, 1, (FRAME_COUNT, EXCITATION_SIZE)) / np.arange(
        1, EXCITATION_SIZE + 1
    )
    log_f0 = np.linspace(np.log(90), np.log(300), FRAME_COUNT)
    parameters = Parameters(np.array([[FRAME_COUNT]]), spectrum, log_f0, excitation)
    acoustic_format = AcousticFormat(sample_rate, period, ALPHA, has_cepstral_excitation=True)
    actual = synthesize_waveform(parameters, acoustic_format, Controls())

    basis = make_warped_basis(80, FFT_PERIODS * period, ALPHA)
    inputs = spectrum, excitation, log_f0, get_noise(period // 2, FRAME_COUNT * period)
    tensors = (torch.tensor(values[None], dtype=torch.float32) for values in inputs)
    expected = DifferentiableVocoder(sample_rate, period, basis)(*tensors)[0][0].numpy()
    interior = slice(FFT_PERIODS * period, -FFT_PERIODS * period)
    assert (actual - expected)[interior].std() < 0.01 * expected.std()
