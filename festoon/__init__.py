"""English text to enriched HTS labels, questions, voices and cast audiobooks."""

from typing import TYPE_CHECKING

from festoon_core.lazy import check_not_shadowed, export_lazily

check_not_shadowed("frontend", "labels", "hts_questions")

if TYPE_CHECKING:
    from festoon import (
        labels as labels,
        prominence as prominence,
        questions as questions,
        speech as speech,
        stages as stages,
        story as story,
        voices as voices,
    )
    from festoon.speech import say as say
    from festoon.workflows.export import export as export
    from festoon.workflows.make_labels import make_labels as make_labels
    from festoon.workflows.tell import tell as tell
    from festoon.workflows.train import train as train
    from festoon_core.cluster import cluster as cluster
    from festoon_core.errors import FestoonError as FestoonError
    from frontend.pipeline import FrontEnd as FrontEnd
    from frontend.plot import plot_utterance as plot_utterance
    from frontend.pronunciation.lexicon_file import read_lexicon as read_lexicon
    from frontend.utterance import Utterance as Utterance, Word as Word
    from labels.description import describe as describe
    from labels.features.custom import (
        Phone as Phone,
        Phrase as Phrase,
        Syllable as Syllable,
        feature as feature,
    )
else:
    __getattr__, __dir__ = export_lazily(__name__)
