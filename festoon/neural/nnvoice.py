"""The .nnvoice file: a ZIP archive of metadata, questions and ONNX graphs, with no code."""

import io
import json
import zipfile
import zlib
from pathlib import Path

import numpy as np

from festoon.neural.answers import AnswerEncoder
from festoon.neural.voice import NETWORK_NAMES, NeuralMetadata, NeuralModel, SpeakerStatistics
from festoon_core.atomic import open_output
from festoon_core.errors import FestoonError
from festoon_core.text import read_bytes
from hts_questions.hed import format_questions, parse_questions
from hts_questions.question import NumericQuestion

FORMAT_VERSION = 1
MAX_VOICE_BYTES = 512 << 20
METADATA_NAME, QUESTIONS_NAME, WEIGHTS_NAME = "voice.json", "questions.hed", "training.npz"


def write_neural_model(path: Path | str, model: NeuralModel) -> None:
    """Write `model`; the same model always gives the same bytes."""
    metadata = {
        "version": FORMAT_VERSION,
        **model.metadata._asdict(),
        "speakers": {name: statistics._asdict() for name, statistics in model.speakers.items()},
        "numeric_scaling": model.answer_encoder.numeric_scaling.tolist(),
    }
    members = {
        METADATA_NAME: json.dumps(metadata, indent=1).encode(),
        QUESTIONS_NAME: format_questions(model.answer_encoder.questions).encode(),
        **{f"{name}.onnx": model.networks[name] for name in NETWORK_NAMES},
        WEIGHTS_NAME: model.training_weights,
    }
    buffer = io.BytesIO()  # `path` may not be seekable
    with zipfile.ZipFile(buffer, "w") as archive:
        for name, content in members.items():
            archive.writestr(zipfile.ZipInfo(name), content)
    with open_output(path) as file:
        file.write(buffer.getbuffer())


def read_neural_model(path: Path | str) -> NeuralModel:
    """Read and validate a .nnvoice file; raise `FestoonError` if it is corrupt or too new."""
    content = read_bytes(path, MAX_VOICE_BYTES)
    try:
        with zipfile.ZipFile(io.BytesIO(content)) as archive:
            check_expanded_size(archive)
            return _parse_archive(archive)
    except FestoonError as error:
        raise FestoonError(error.message, path) from None
    except CORRUPTION_ERRORS as error:
        raise FestoonError(f"not a valid .nnvoice file ({error})", path) from None


CORRUPTION_ERRORS = (
    zipfile.BadZipFile, zlib.error, EOFError, OSError, RuntimeError, OverflowError,
    AttributeError, KeyError, TypeError, ValueError,
)  # fmt: skip


def check_expanded_size(archive: zipfile.ZipFile) -> None:
    if sum(member.file_size for member in archive.infolist()) > MAX_VOICE_BYTES:
        raise ValueError(f"it expands beyond {MAX_VOICE_BYTES >> 20} MB")


def _parse_archive(archive: zipfile.ZipFile) -> NeuralModel:
    fields = json.loads(archive.read(METADATA_NAME))
    if (version := fields.pop("version")) != FORMAT_VERSION:
        raise FestoonError(f"format version {version!r:.20} needs a newer Festoon")
    questions = parse_questions(archive.read(QUESTIONS_NAME).decode(), QUESTIONS_NAME)
    numeric_count = sum(isinstance(question, NumericQuestion) for question in questions)
    scaling = np.array(fields.pop("numeric_scaling"), np.float32).reshape(4, numeric_count)
    speakers = {
        name: SpeakerStatistics(**{key: float(value) for key, value in values.items()})
        for name, values in fields.pop("speakers").items()
    }
    if not (speakers and np.isfinite([*speakers.values()]).all() and (scaling[1] > 0).all()):
        raise ValueError("speakers or numeric_scaling is empty or not finite")
    networks = {name: archive.read(f"{name}.onnx") for name in NETWORK_NAMES}
    weights = archive.read(WEIGHTS_NAME) if WEIGHTS_NAME in archive.namelist() else b""
    model = NeuralModel(
        networks, speakers, AnswerEncoder(questions, scaling), NeuralMetadata(**fields), weights
    )
    model.validate()
    return model
