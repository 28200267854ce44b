import pytest

import festoon
from frontend.en.phones import EN_US_PHONES
from labels.enrich import fit_to_labels
from labels.formats.base import TierInterval
from labels.formats.registry import read_label_record
from labels.formats.textgrid import format_textgrid
from labels.ipa_phones import has_ipa_phones


@pytest.mark.parametrize(
    ("texts", "expected"),
    [
        ("sil b aj", True),
        ("ç aj", True),
        ("HH AY1", False),
        ("n ow spn", False),
        ("k ae tt", False),
    ],
)
def test_has_ipa_phones_tells_ipa_from_arpabet(texts, expected):
    assert has_ipa_phones(texts.split(), EN_US_PHONES) == expected


def test_fit_to_labels_converts_ipa_textgrid(tmp_path):
    phones = [TierInterval(n / 10, (n + 1) / 10, ipa) for n, ipa in enumerate("mɪɾ", 1)]
    tiers = {
        "Bo - phones": [TierInterval(0, 1, "")],
        "Ann - phones": [*phones, TierInterval(0.4, 0.6, "ɫ̩")],
    }
    (tmp_path / "a.TextGrid").write_text(format_textgrid(tiers))
    record = read_label_record(tmp_path / "a.TextGrid", EN_US_PHONES)
    utterance = festoon.FrontEnd(contrast=False).utterance("Middle.")
    fitted = fit_to_labels(utterance, record, EN_US_PHONES)
    assert [label.context for label in record.labels] == ["pau", "m", "ih", "d", "ax", "l", "pau"]
    assert fitted.words[0].syllables == utterance.words[0].syllables
    assert list(fitted.phone_ends) == pytest.approx([0.1, 0.2, 0.3, 0.4, 0.5, 0.6, 1])
