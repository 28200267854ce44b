"""The export formats by name."""

from festoon.corpus.exports.base import ExportFormat
from festoon.corpus.exports.hts_demo import HTS_DEMO_EXPORT
from festoon.corpus.exports.kaldi import KALDI_EXPORT
from festoon.corpus.exports.lhotse import LHOTSE_EXPORT
from festoon.corpus.exports.ljspeech import LJSPEECH_EXPORT
from festoon.corpus.exports.merlin import MERLIN_EXPORT
from festoon.corpus.exports.textgrid import TEXTGRID_EXPORT

EXPORT_FORMATS: dict[str, ExportFormat] = {
    "hts-demo": HTS_DEMO_EXPORT,
    "merlin": MERLIN_EXPORT,
    "textgrid": TEXTGRID_EXPORT,
    "kaldi": KALDI_EXPORT,
    "lhotse": LHOTSE_EXPORT,
    "ljspeech": LJSPEECH_EXPORT,
}
