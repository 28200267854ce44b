"""The stages of dialogue analysis before attribution: speech, mentions, turns and characters."""

from collections.abc import Sequence

from festoon.story.books.book import Book
from festoon.story.dialogue.aliases import merge_aliases, merge_characters
from festoon.story.dialogue.character_list import ListedCharacter, apply_character_list
from festoon.story.dialogue.characters import find_characters, is_short_story
from festoon.story.dialogue.dashes import find_dash_speech, find_unmarked_speech
from festoon.story.dialogue.links import find_links
from festoon.story.dialogue.mention_finder import MentionFinder
from festoon.story.dialogue.narrator import mark_narrator
from festoon.story.dialogue.plays import Play, find_play
from festoon.story.dialogue.pronouns import PronounResolver
from festoon.story.dialogue.quotations import Quotation, find_quotations
from festoon.story.dialogue.speech_filter import filter_speech
from festoon.story.dialogue.story import Story
from festoon.story.dialogue.tokens import TokenIndex, mark_quotations, tokenize_book
from festoon.story.dialogue.turns import find_turns

__all__ = ["Story", "analyze_story", "parse_story"]


def analyze_story(book: Book, text: str, entries: Sequence[ListedCharacter] = ()) -> Story:
    """Analyze `book`, given its normalized `text`. The speakers of the turns are left unset."""
    story = parse_story(book, text, entries)
    if story.characters:
        PronounResolver(story.mentions, story.turns, story.characters).resolve_pronouns()
        merge_aliases(story)
        if is_short_story(story.mentions):  # in a novel, few of the merges change a pronoun
            PronounResolver(story.mentions, story.turns, story.characters).resolve_pronouns()
    return story


def parse_story(book: Book, text: str, entries: Sequence[ListedCharacter] = ()) -> Story:
    """Return the analysis that precedes the pronoun and alias models."""
    play = find_play(book)
    tokens = tokenize_book(book, play.paragraph_indices)
    speech = _find_speech(book, text, tokens, play)
    story = Story(book, text, tokens=tokens, quotations=speech, speaker_labels=play.labels)
    if not speech:
        return story
    mark_quotations(tokens, speech)
    tokens.parse_narration()
    mentions = story.mentions = MentionFinder(tokens).find_mentions(list(play.names.values()))
    story.links = list(find_links(tokens, mentions))
    story.turns = find_turns(book, speech, tokens, mentions, play.names)
    characters, story.omitted_speaker_count = find_characters(mentions, story.turns, story.links)
    story.characters = (
        apply_character_list(entries, characters, mentions) if entries else characters
    )
    merge_characters(mentions, story.characters, {})  # drops those left without a mention
    mark_narrator(story.characters, story.turns, mentions)
    return story


def _find_speech(book: Book, text: str, tokens: TokenIndex, play: Play) -> list[Quotation]:
    """Return the speech in text order. Each paragraph is set as a play, with dashes, or quoted."""
    speech, claimed = list(play.speech), set(play.paragraph_indices)
    dash_speech = [q for q in find_dash_speech(book, tokens) if q.paragraph_index not in claimed]
    quoted = filter_speech(book, text, tokens, find_quotations(book))
    if 10 * len(dash_speech) >= len(quoted):  # else the dashes belong to lists or quoted speech
        speech += dash_speech
        claimed |= {quotation.paragraph_index for quotation in dash_speech}
    speech += [q for q in quoted if q.paragraph_index not in claimed]
    return sorted(speech) or find_unmarked_speech(book, tokens)
