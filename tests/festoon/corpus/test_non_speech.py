import pytest

from festoon.corpus.annotation import annotate_entries
from festoon.corpus.manifest import CorpusEntry
from festoon.corpus.non_speech import blank_non_speech, read_transcript
from frontend.en.language import EN_US
from frontend.pipeline import FrontEnd


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("[bell] Go [dog howls] home [gong].", "Go home"),
        ("[Doorbell] Go. [Engine starts.] Stay. [Horn]", "Go Stay"),
        ("[Lee] met [the mayor] and [he] left.", "Lee met the mayor and he left"),
    ],
)
def test_read_transcript_tells_unlisted_tags_from_insertions(text, expected):
    assert " ".join(word.text for word in read_transcript(text, EN_US).words) == expected


def test_prompt_without_recording_keeps_inline_brackets():
    text = "[bell] He was [very] tired [car passes]. [Curtain] Go."
    [(_, utterance)] = annotate_entries([CorpusEntry("a", text, None)], FrontEnd())
    assert [word.text for word in utterance.words] == ["He", "was", "very", "tired", "Go"]
    assert blank_non_speech(text).split() == ["He", "was", "[very]", "tired", ".", "Go."]
