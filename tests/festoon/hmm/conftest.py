from tests.festoon.synthesis.conftest import label_path, make_label_text, plain_voice, small_voice

__all__ = ["label_path", "make_label_text", "plain_voice", "small_voice"]
