"""The voice bank, the ranker and casting: a suitable voice for each character.

Each name is imported on first use, so ranking loads neither the synthesizer nor the story code.
"""

from typing import TYPE_CHECKING

from festoon_core.lazy import export_lazily

if TYPE_CHECKING:
    from festoon.listening.cast import cast_page as cast_page
    from festoon.listening.gallery import gallery_page as gallery_page
    from festoon.listening.page import ListeningPage as ListeningPage
    from festoon.listening.preference import (
        comparison_page as comparison_page,
        preference_page as preference_page,
    )
    from festoon.listening.prominence import prominence_page as prominence_page
    from festoon.listening.rating import rating_page as rating_page
    from festoon.listening.results import listening_results as listening_results
    from festoon.voices.attributes import (
        AttributeQuery as AttributeQuery,
        AttributeValue as AttributeValue,
        VoiceProfile as VoiceProfile,
    )
    from festoon.voices.bank.export import export_voice as export_voice
    from festoon.voices.bank.listing import VoiceRecord as VoiceRecord, list_voices as list_voices
    from festoon.voices.bank.user_voices import add_voice as add_voice, remove_voice as remove_voice
    from festoon.voices.casting.costs import cast as cast
    from festoon.voices.ranking.evaluation import (
        RankerEvaluation as RankerEvaluation,
        evaluate as evaluate,
    )
    from festoon.voices.ranking.importing import import_ratings as import_ratings
    from festoon.voices.ranking.likelihoods import LikelihoodOptions as LikelihoodOptions
    from festoon.voices.ranking.ranker import (
        Ranker as Ranker,
        VoiceMatch as VoiceMatch,
        load_ranker as load_ranker,
        rank as rank,
    )
    from festoon.voices.ranking.ratings import Ratings as Ratings, read_ratings as read_ratings
else:
    __getattr__, __dir__ = export_lazily(__name__)
