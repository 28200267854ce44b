"""The result of the corpus check for one recording."""

import math
from typing import NamedTuple


class RecordingQuality(NamedTuple):
    """Each field is a column of report.tsv. NaN means that it could not be measured."""

    snr_db: float = math.nan
    reverberation_seconds: float = math.nan
    clipped_percent: float = math.nan
    speed_ratio: float = math.nan
    """The estimated ratio of the header's sample rate to the true one."""
    speaker_group: int = 0
    """1 for the speaker with the most recordings, and so on; 0 if unknown."""
    unspoken_words: str = ""

    def format_cells(self) -> dict[str, str]:
        """Return the text of each field by name; empty where there is no measurement."""
        return {
            name: f"{value:.2f}".replace("nan", "")
            if isinstance(value, float)
            else str(value or "")
            for name, value in self._asdict().items()
        }
