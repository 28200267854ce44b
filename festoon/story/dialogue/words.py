"""English word lists and word-class lookups for dialogue analysis. All words are lowercase."""

import gzip
from collections.abc import Container
from enum import IntFlag
from functools import cache, lru_cache
from pathlib import Path

from festoon_core.wordlists import parse_word_set

DATA_DIRECTORY = Path(__file__).parent / "data"
WORD_CLASSES_PATH = DATA_DIRECTORY / "word-classes.txt.gz"
MALE, FEMALE, PLURAL = "male", "female", "plural"


def _inflect_verbs(lemmas: str) -> frozenset[str]:
    """Return the past, the third person and the present participle of regular verbs."""
    forms = set()
    for lemma in lemmas.split():
        stem = lemma.removesuffix("e") if not lemma.endswith("ee") else lemma[:-1]
        if lemma.endswith("y") and lemma[-2] not in "aeiou":
            forms |= {lemma[:-1] + "ied", lemma[:-1] + "ies", lemma + "ing"}
        else:
            stem += stem[-1] * (lemma in DOUBLING_VERBS)
            plural = "es" if lemma.endswith(("s", "sh", "ch", "o")) else "s"
            forms |= {stem + "ed", lemma + plural, stem + "ing"}
    return frozenset(forms)


DOUBLING_VERBS = parse_word_set("beg admit snap sob grin hum yap")
CORE_SPEECH_VERBS = parse_word_set("said says say quoth ask answer reply") | _inflect_verbs(
    "ask reply answer cry exclaim whisper shout add remark"
)
SPEECH_VERBS = CORE_SPEECH_VERBS | parse_word_set(
    """saying thought thinks thinking began begins sang sung sings singing spoke speaks
    speaking told tells telling wept"""
)
SPEECH_VERBS |= _inflect_verbs(
    """continue call murmur mutter observe repeat return rejoin inquire enquire demand interrupt
    interpose resume pursue respond retort declare explain suggest protest insist urge plead beg
    agree admit announce assent conclude confess concede comment correct echo ejaculate expostulate
    falter gasp groan growl grumble grunt hiss howl laugh moan mumble muse object pant persist
    promise query question reflect remonstrate roar scream shriek sigh snap snarl sneer sob squeak
    squeal stammer stutter thunder venture wail warn whimper whine wonder yell bawl bellow boom bark
    croak chuckle giggle chirp pipe purr drawl lisp breathe blurt order command implore entreat
    proceed reiterate argue assert assure advise affirm acknowledge apologise apologize complain
    caution chime coax console counter interject lament offer propose remind scold scoff screech
    soliloquise splutter state tease vociferate rasp cackle bleat quack crow grin boast cheer cluck
    hoot squawk holler yawn huff hum beep yelp yap wheeze sniff snort puff"""
)
PHRASAL_SPEECH_VERBS = frozenset(
    f"{verb} {particle}"
    for verbs, particles in (
        ("went goes going", "on"),
        ("put broke cut struck burst", "in out off forth"),
    )
    for verb in verbs.split()
    for particle in particles.split()
)
VERB_CLASSES = {
    "replies": _inflect_verbs("reply answer return rejoin retort respond agree assent"),
    "continues": _inflect_verbs("continue add resume pursue proceed repeat conclude")
    | {"went on", "goes on"},
    "asks": _inflect_verbs("ask inquire enquire demand"),
    "thinks": _inflect_verbs("reflect muse wonder") | {"thought", "thinks"},
    "interrupts": _inflect_verbs("interrupt interpose") | {"put in", "broke in"},
}
ENDEARMENTS = parse_word_set("my dear dearest good poor little old sweet darling young oh o own")
NAME_PARTICLES = parse_word_set("de du des van von der la di st")
DETERMINERS = parse_word_set("the a an his her their my our your its this that another one")
INDEFINITE_DETERMINERS = parse_word_set("a an another")
FUNCTION_WORDS = DETERMINERS | parse_word_set(
    """was were had has have is am did does do could would should might must will shall can may
    of to at with for from by on upon in into about towards toward against between among behind
    beside near over under round around through without like than across past within
    i he she it we you they me him us them who whom whose which what when where why how and but
    or nor so yet if as because though although while whilst until till since after before then
    there here now not no yes oh ah o these those some any all each every both either neither such
    very too also just only even still again once never ever always perhaps thus however himself
    herself itself myself themselves nobody somebody everybody anybody someone thereupon whichever
    whoever everyone anyone nothing something everything anything none up down out off away back be
    been being having well let presently meanwhile whereupon unless whether whatever whenever during
    thou thee thy ye alas don didn isn wasn ain couldn wouldn hadn haven doesn aloud"""
)

MALE_TITLES = parse_word_set(
    """mr mister master sir lord monsieur m herr signor señor don uncle father brother king prince
    duke count baron marquis earl squire captain capt colonel col major general admiral lieutenant
    sergeant reverend rev parson grandfather grandpa grandad papa daddy emperor farmer"""
)
FEMALE_TITLES = parse_word_set(
    """mrs miss ms missus mistress madam madame mme mademoiselle mlle lady dame frau fräulein
    signora signorina señora aunt auntie aunty mother sister queen princess duchess countess
    baroness grandmother grandma granny mamma mama mummy mommy empress widow"""
)
TITLES = MALE_TITLES | FEMALE_TITLES
TITLES |= parse_word_set(
    "dr doctor professor prof inspector judge cousin comrade nurse president constable baby"
    " officer coach chef nanny pastor"
)
TITLE_ABBREVIATIONS = {
    "dr": "doctor", "capt": "captain", "col": "colonel", "rev": "reverend", "prof": "professor",
    "m": "monsieur", "mme": "madame", "mlle": "mademoiselle", "mister": "mr", "missus": "mrs",
}  # fmt: skip
MALE_KINSHIP_NOUNS = parse_word_set(
    """father papa dad daddy brother son husband uncle nephew grandfather grandpa grandson
    stepfather godfather master"""
)
FEMALE_KINSHIP_NOUNS = parse_word_set(
    """mother mamma mama mum mom mummy mommy sister daughter wife aunt niece grandmother grandma
    grandmamma granny granddaughter stepmother godmother mistress"""
)
KINSHIP_TERMS = {
    kinship: parse_word_set(f"{kinship} {terms}")
    for kinship, terms in {
        "mother": "mum mummy mom mommy mama mamma momma ma mam mammy",
        "father": "dad daddy papa pa pop poppa dada",
        "grandmother": "grandma granny gran grannie grandmama grandmamma nana nan nanna",
        "grandfather": "grandpa grandad granddad grandpapa gramps granddaddy",
        "aunt": "auntie aunty",
    }.items()
}
"""The words that a family uses for one relative."""
MALE_KINSHIP_NOUNS |= KINSHIP_TERMS["father"] | KINSHIP_TERMS["grandfather"]
FEMALE_KINSHIP_NOUNS |= (
    KINSHIP_TERMS["mother"] | KINSHIP_TERMS["grandmother"] | KINSHIP_TERMS["aunt"]
)
NEUTRAL_RELATION_NOUNS = parse_word_set("cousin friend companion host hostess guest visitor")
RELATION_NOUNS = MALE_KINSHIP_NOUNS | FEMALE_KINSHIP_NOUNS | NEUTRAL_RELATION_NOUNS
MALE_NOUNS = MALE_TITLES | MALE_KINSHIP_NOUNS
MALE_NOUNS |= parse_word_set(
    """man boy gentleman lad fellow youth chap bridegroom wizard monk priest knight waiter landlord
    host butler valet cock rooster bull ram stag drake gander tsar sultan lordship"""
)
FEMALE_NOUNS = FEMALE_TITLES | FEMALE_KINSHIP_NOUNS
FEMALE_NOUNS |= parse_word_set(
    """woman girl lass maid maiden damsel bride witch nun waitress landlady hostess governess
    actress enchantress sorceress giantess ogress goddess shepherdess lioness hen cow mare ewe vixen
    crone hag matron ladyship ma'am"""
)
DEFAULT_MALE_NOUNS = parse_word_set(
    """giant dwarf ogre troll goblin hobgoblin devil soldier sailor miller tailor shoemaker cobbler
    peasant shepherd butcher baker smith blacksmith carpenter woodcutter wood-cutter hunter robber
    thief mayor merchant guard porter carter driver magician officer constable bishop vicar"""
)
GENERIC_NOUNS = parse_word_set(
    """man woman boy girl lady gentleman child fellow lad lass youth creature animal beast thing
    person other latter former speaker voice stranger one maiden wretch"""
)
"""Nouns that often refer to a character who also has a name."""
YOUTH_NOUNS = parse_word_set(
    "girl boy child lad lass youth maiden son daughter princess prince bride"
)
UNINFORMATIVE_NOUNS = parse_word_set(
    "voice other one latter former speaker person thing friend companion stranger wretch"
)
"""Nouns that constrain neither the sex nor the age of their referent."""
IRREGULAR_ANIMATE_NOUNS = parse_word_set("children men women people folk mice geese wolves thieves")
ANIMAL_HYPERNYMS = parse_word_set("animal beast creature bird fish insect")
ADDRESS_NOUNS = parse_word_set("sir madam ma'am miss lord friend dear darling love baby majesty")
"""With GENERIC_NOUNS, the vocatives that identify nobody."""


class WordClass(IntFlag):
    """Parts of speech and noun classes. PAST is a verb's past tense or participle."""

    NOUN = 1
    VERB = 2
    ADJECTIVE = 4
    ADVERB = 8
    PAST = 16
    PERSON = 32
    ANIMAL = 64


ANY_CLASS = ~WordClass(0)
ANIMATE = WordClass.PERSON | WordClass.ANIMAL


@cache
def _load_words(word_class: WordClass) -> frozenset[str]:
    rows = map(str.split, gzip.decompress(WORD_CLASSES_PATH.read_bytes()).decode().splitlines())
    return frozenset(word for flags, *words in rows if int(flags) & word_class for word in words)


def has_class(word: str, word_class: WordClass) -> bool:
    """Return whether `word` has any of the flags in `word_class`."""
    return word in _load_words(word_class)


@lru_cache(maxsize=1 << 15)
def is_common_word(word: str) -> bool:
    """Return whether `word` is in the dictionary, proper names excluded."""
    stems = [word[:-3], word[:-3] + "e"] if word.endswith("ing") else [word.removesuffix("s")]
    return word in FUNCTION_WORDS or any(has_class(form, ANY_CLASS) for form in (word, *stems))


def is_speech_verb(verb: str) -> bool:
    return verb in SPEECH_VERBS or verb in PHRASAL_SPEECH_VERBS


@lru_cache(maxsize=1 << 15)
def is_animate_noun(noun: str) -> bool:
    """Return whether `noun`, singular or plural, is for a person or an animal."""
    head = noun.rpartition("-")[2]
    if head in RELATION_NOUNS or head in IRREGULAR_ANIMATE_NOUNS:
        return True
    return has_class(head if has_class(head, WordClass.NOUN) else head.removesuffix("s"), ANIMATE)


def is_address_noun(noun: str, speaker_nouns: Container[str]) -> bool:
    """Return whether `noun`, which has no tag, may be a vocative."""
    if noun in ADDRESS_NOUNS or noun in speaker_nouns:
        return True
    return is_animate_noun(noun) and not has_class(noun, WordClass.ADJECTIVE)


def capitalize_name(word: str) -> str:
    """Return "Mia" for "MIA", and "Badger's" for "BADGER'S"."""
    return "-".join(part.capitalize() for part in word.split("-"))


def is_plural(noun: str) -> bool:
    is_regular_plural = noun.endswith("s") and not noun.endswith(("ss", "us", "is"))
    return is_regular_plural or noun.endswith(
        ("men", "children", "people", "mice", "geese", "folk")
    )


def get_noun_sex(noun: str) -> str | None:
    """Return the sex that a noun or title implies, or None."""
    head = noun.rsplit("-", 1)[-1]
    if head in FEMALE_NOUNS or head.endswith(("woman", "maid", "wife")):
        return FEMALE
    if head in MALE_NOUNS or (head.endswith("man") and head != "human"):
        return MALE
    return None


@cache
def _load_given_names() -> dict[str, tuple[str, str]]:
    """Map each given name and diminutive to (sex, formal name)."""
    names: dict[str, tuple[str, str]] = {}
    for line in (DATA_DIRECTORY / "given-names.txt").read_text(encoding="utf-8").splitlines():
        sex, *groups = line.split()
        for variants in (group.split("/") for group in groups):
            names |= dict.fromkeys(variants, (sex, variants[0]))
    return names


def get_given_name_sex(name: str) -> str | None:
    return _load_given_names().get(name, (None, name))[0]


def get_formal_name(name: str) -> str:
    """Return the formal name of a diminutive such as "lizzy", or else `name`."""
    return _load_given_names().get(name, (None, name))[1]


def is_person_noun(word: str) -> bool:
    return word == "giant" or has_class(word, WordClass.PERSON)


def is_animal_noun(word: str) -> bool:
    return word != "giant" and has_class(word, WordClass.ANIMAL)
