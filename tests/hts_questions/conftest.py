import pytest

from frontend.pipeline import FrontEnd
from hts_questions.hed import read_questions
from labels.formats.utt import read_utt
from labels.label import read_labels

TEXTS = [
    "John wanted *Kate*, not *Paul*.",
    "Did the *old* judge really measure the enjoyable voyage?",
    "Oh.",
    "She thought, after a while, that the strengths of John's choice were obvious; but, as you "
    "know, nobody in the whole _extraordinarily_ long history of the village had ever asked him.",
]


@pytest.fixture(scope="session")
def utterances():
    """TEXTS, annotated."""
    return [FrontEnd().utterance(text) for text in TEXTS]


@pytest.fixture(scope="session")
def demo_utterances(data, utterances):
    """Some of the HTS demo's .utt files, followed by `utterances`."""
    demo = [read_utt(path) for path in sorted((data / "hts/demo/utts").glob("*.utt"))[:20]]
    FrontEnd().annotate_utterances(demo)
    return demo + utterances


@pytest.fixture(scope="session")
def demo_questions(data):
    return read_questions(data / "hts/demo/questions/questions_qst001.hed")


@pytest.fixture(scope="session")
def demo_contexts(data):
    paths = sorted((data / "hts/demo/gen").glob("*.lab"))
    return [label.context for path in paths for label in read_labels(path)]


@pytest.fixture(scope="session")
def merlin_416(data):
    return data / "hts/merlin/questions/questions-radio_dnn_416.hed"
