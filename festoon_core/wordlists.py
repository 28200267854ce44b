"""Word lists that are written as white-space-separated text."""


def parse_word_set(words: str) -> frozenset[str]:
    return frozenset(words.split())
