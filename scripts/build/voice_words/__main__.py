"""Cluster descriptive words through WordNet, as in section 2.2 of Greene et al. (2012).

python -m scripts.build.voice_words [--wordnet /usr/share/wordnet]
"""

import argparse
import re
import tomllib
from collections import Counter, defaultdict
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from festoon.story.dialogue.words import DEFAULT_MALE_NOUNS, FEMALE_NOUNS, MALE_NOUNS, get_noun_sex
from festoon.voices.ranking.descriptions import CLUSTERS_PATH
from scripts.build.contrast.lexicon import (
    Sense,
    inflect_word,
    read_pos_counts,
    read_senses,
    read_synsets,
)
from scripts.build.information import read_wordnet_rows

SEEDS_PATH = Path(__file__).with_name("seeds.toml")
SUFFIXES_BY_POS = {"adj": ["er", "est"], "noun": ["s"], "verb": ["s", "ed", "ing"]}
ANIMATE_CATEGORIES = (5, 18)  # WordNet's lexicographer files of animals and people
MIN_SEEDS_PER_HEAD = 2
CANDIDATE_WORD = re.compile(r"[a-z]{4,}(?<!ed)(?<!ing)|[a-z]{3,}-(?!down|with)[a-z]{4,}")
"""Excludes participles and phrases such as "taken with", which usually have another sense."""
GENDERED_COMPOUND = re.compile(r"([a-z]{4,}?)(?:woman|man|maid|wife)")


class WordCluster(NamedTuple):
    pos: str
    meaning: str
    words: list[str]


class WordNetIndex:
    """The subset of WordNet that clustering needs. Phrases are hyphenated."""

    def __init__(self, directory: Path) -> None:
        self.synsets = dict(read_synsets(directory))
        senses = read_senses(directory, read_pos_counts(directory))
        self.senses = {word.replace("_", "-"): senses[word] for word in senses}
        self.irregular_forms = defaultdict(list)
        for pos in SUFFIXES_BY_POS:
            for form, lemma, *_ in read_wordnet_rows(directory / f"{pos}.exc"):
                self.irregular_forms[pos, lemma].append(form)

    def list_senses(self, word: str, pos: str) -> list[Sense]:
        senses = [sense for sense in self.senses.get(word, []) if sense[0] == pos]
        return [
            s for s in senses if pos != "noun" or self.synsets[s].category in ANIMATE_CATEGORIES
        ]

    def get_head(self, sense: Sense) -> Sense:
        """Return the head of an adjective's "similar to" group, or else `sense` itself."""
        return (self.synsets[sense].parent or sense) if sense[0] == "adj" else sense


def select_seed_senses(cluster: WordCluster, wordnet: WordNetIndex) -> set[Sense]:
    """Return each seed's only sense, or its senses that share a head with another seed's."""
    sense_lists = [wordnet.list_senses(word, cluster.pos) for word in cluster.words]
    head_counts = Counter(
        head for senses in sense_lists for head in {*map(wordnet.get_head, senses)}
    )
    return {
        sense
        for senses in sense_lists
        for sense in senses
        if len(senses) == 1 or head_counts[wordnet.get_head(sense)] >= MIN_SEEDS_PER_HEAD
    }


def expand_clusters(
    clusters: list[WordCluster], wordnet: WordNetIndex
) -> Iterator[tuple[WordCluster, str]]:
    """Yield each word with the cluster that has its first sense and half of its common ones."""
    by_sense: dict[Sense, WordCluster] = {}
    for cluster in clusters:
        by_sense = dict.fromkeys(select_seed_senses(cluster, wordnet), cluster) | by_sense
    for word, senses in wordnet.senses.items():
        votes = [by_sense.get(sense) or by_sense.get(wordnet.get_head(sense)) for sense in senses]
        if CANDIDATE_WORD.fullmatch(word) and votes[0] and 2 * votes.count(votes[0]) >= len(votes):
            yield votes[0], word


def generate_forms(word: str, pos: str, wordnet: WordNetIndex) -> Iterator[str]:
    """Yield the inflections of `word` and an adjective's adverb, except other words' lemmas."""
    syllables = len(re.findall("[aeiouy]+", word.removesuffix("e")))
    inflects = pos != "adj" or syllables == 1 or (syllables == 2 and word.endswith(("y", "er")))
    suffixes = SUFFIXES_BY_POS[pos] if inflects and "-" not in word else []
    for form in wordnet.irregular_forms[pos, word] + [inflect_word(word, s) for s in suffixes]:
        if pos == "verb" or form.endswith("men") or form not in wordnet.senses:
            yield form
    if pos == "adj":
        adverbs = {f"{word}ly", f"{word}ally", inflect_word(word, "ly"), f"{word[:-1]}y"} - {word}
        yield from (form for form in adverbs if wordnet.list_senses(form, "adv"))


def format_sex_pair(noun: str) -> str:
    sex = get_noun_sex(noun) or ("male" if noun in DEFAULT_MALE_NOUNS else None)
    return f" sex={sex}" if sex else ""


def find_gendered_compounds(wordnet: WordNetIndex) -> Iterator[str]:
    """Yield nouns such as "fisherman" and "milkmaid": a word and a gendered suffix."""
    for word in wordnet.senses:
        match = GENDERED_COMPOUND.fullmatch(word)
        stems = {match[1], match[1].removesuffix("s")} if match else set()
        if stems & wordnet.senses.keys() and wordnet.list_senses(word, "noun"):
            yield word


def build_table(wordnet: WordNetIndex) -> dict[tuple[str, str], list[str]]:
    """Return word forms by part of speech and meaning. Each goes to its first cluster."""
    seeds = tomllib.loads(SEEDS_PATH.read_text("utf-8"))
    clusters = [
        WordCluster(pos, meaning, words.split())
        for pos in SUFFIXES_BY_POS
        for meaning, words in seeds[pos].items()
    ]
    nouns = (MALE_NOUNS | FEMALE_NOUNS | {*find_gendered_compounds(wordnet)}) - {"m", "col", "ms"}
    seed_clusters = [*clusters, WordCluster("noun", "", sorted(nouns))]
    members = [(cluster, word) for cluster in seed_clusters for word in cluster.words]
    members += sorted(expand_clusters(clusters, wordnet), key=lambda member: member[1])
    excluded = set(seeds["excluded"]["words"].split())
    forms = [(cluster, word, word) for cluster, word in members if word not in excluded]
    forms += [
        (cluster, word, form)
        for cluster, word, _ in forms
        for form in sorted(generate_forms(word, cluster.pos, wordnet))
    ]
    table = defaultdict(list)
    for (pos, meaning, _), word, form in forms:
        if form not in excluded:
            excluded.add(form)
            meaning += format_sex_pair(word) if pos == "noun" and "sex" not in meaning else ""
            table[pos, meaning.strip()].append(form)
    return table


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--wordnet", type=Path, default=Path("/usr/share/wordnet"))
    table = build_table(WordNetIndex(parser.parse_args().wordnet))
    lines = [f"{pos}\t{meaning}\t{' '.join(words)}\n" for (pos, meaning), words in table.items()]
    CLUSTERS_PATH.write_text("".join(lines), "utf-8")
    print(f"{sum(map(len, table.values())):,} word forms in {len(table)} clusters")


if __name__ == "__main__":
    main()
