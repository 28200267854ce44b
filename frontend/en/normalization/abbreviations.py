"""Abbreviations, grouped by the context that their expansion requires."""

from festoon_core.wordlists import parse_word_set
from frontend.en.normalization.context import RuleMatch
from frontend.en.normalization.rules import Dot, parse_mapping, rule, spell_letters
from frontend.text.patterns import GAP, WORD_END

_TITLES = parse_mapping("""
    mr mister, mrs missus, ms miz, mx mix, dr doctor, drs doctors, st saint, messrs messieurs,
    mme madame, mlle mademoiselle, capt captain, sgt sergeant, lt lieutenant, lieut lieutenant,
    cpl corporal, cmdr commander, cdr commander, pvt private, mt mount, msgr monsignor,
    supt superintendent, insp inspector, revd reverend, vs versus
""")  # fmt: skip
_BEFORE_NAMES = parse_mapping("""
    prof professor, rev reverend, hon honorable, gen general, col colonel, maj major, adm admiral,
    gov governor, sen senator, rep representative, pres president, fr father, ft fort,
    det detective, ste sainte, rt right, brig brigadier, amb ambassador, atty attorney
""")  # fmt: skip
_BEFORE_NUMBERS = parse_mapping("""
    no number, nos numbers, p page, pp pages, pg page, vol volume, vols volumes, ch chapter,
    chap chapter, fig figure, figs figures, sec section, art article, para paragraph, eq equation,
    op opus, apt apartment, ste suite, rm room, ext extension, tel telephone, c circa, ca circa,
    est established, ver version, pt part, ep episode, rte route,
    rt route, hwy highway, ref reference
""")  # fmt: skip
_UNCONDITIONAL = parse_mapping("""
    etc et cetera, jr junior, jnr junior, sr senior, snr senior, esq esquire, inc incorporated,
    ltd limited, corp corporation, bros brothers, dept department, govt government,
    assn association, approx approximately, misc miscellaneous, blvd boulevard, bldg building,
    intl international, natl national, mgr manager, asst assistant, avg average, appt appointment,
    mfg manufacturing, qty quantity, acct account, attn attention, viz namely, cf compare,
    incl including, excl excluding, pkg package, tbsp tablespoon, tsp teaspoon, univ university
""")  # fmt: skip
_AFTER_NAMES = parse_mapping("""
    co company, calif California, fla Florida, ariz Arizona, conn Connecticut, mich Michigan,
    minn Minnesota, tenn Tennessee, okla Oklahoma, colo Colorado
""")  # fmt: skip
_AFTER_TOWNS = parse_mapping("""
    mo Missouri, mass Massachusetts, ill Illinois, va Virginia, ga Georgia,
    ky Kentucky, wash Washington, ore Oregon, wis Wisconsin, ind Indiana, ala Alabama, tex Texas,
    nev Nevada, neb Nebraska, kan Kansas, vt Vermont, wyo Wyoming
""")  # fmt: skip
SCRIPTURES = parse_mapping("""
    gen Genesis, exod Exodus, lev Leviticus, deut Deuteronomy, ps Psalm, prov Proverbs,
    eccl Ecclesiastes, isa Isaiah, jer Jeremiah, ezek Ezekiel, matt Matthew, rom Romans,
    cor Corinthians, eph Ephesians, heb Hebrews, rev Revelation
""")  # fmt: skip
_PHRASES = parse_mapping("""
    e.g for example, i.e that is, w/o without, w/ with, c/o care of, n/a N. A., and/or and or,
    b/c because, a.k.a A. K. A.
""")  # fmt: skip
_BEFORE_TOWNS = parse_word_set("in In of from near")
_BEFORE_NEGATION = parse_word_set("said say says or oh")
_UPPERCASE_ACRONYMS = parse_word_set("MS MX DR MT LT CDR SR CF ST")

ABBREVIATIONS = frozenset().union(
    _TITLES, _BEFORE_NAMES, _BEFORE_NUMBERS, _UNCONDITIONAL, _AFTER_NAMES, _AFTER_TOWNS, SCRIPTURES
)
_SHORT_WORD = rf"[A-Za-z]{{1,6}}{WORD_END}(?!'[a-rt-z])"


def _copy_capitalization(written: str, expansion: str) -> str:
    return expansion[0].upper() + expansion[1:] if written[0].isupper() else expansion


def _has_dot(match: RuleMatch) -> bool:
    return match.text_after.startswith((".", " ."))


@rule(_SHORT_WORD, Dot.TITLE)
def expand_leading_abbreviation(match: RuleMatch) -> str | None:
    """Expand a title before a name, or a label before a number."""
    written, key = match[0], match[0].lower()
    if key in _BEFORE_NUMBERS and _is_number_label(match):
        return _copy_capitalization(written, _BEFORE_NUMBERS[key])
    if key in _TITLES:
        is_title = _has_dot(match) and match.precedes_name
        is_acronym = written in _UPPERCASE_ACRONYMS and not is_title
        is_stammer = match.text_after.startswith(("-", "—", "'"))
        return None if is_acronym or is_stammer else _copy_capitalization(written, _TITLES[key])
    if key in _BEFORE_NAMES and written[0].isupper() and match.precedes_name:
        is_title = _has_dot(match) or key == "prof"
        return _copy_capitalization(written, _BEFORE_NAMES[key]) if is_title else None
    if written == "v" and match.follows_name and match.precedes_name:
        return "versus"
    return None


def _is_number_label(match: RuleMatch) -> bool:
    key, after = match[0].lower(), match.word_after_dot
    if after and not after.strip("IVXL"):
        return key in ("vol", "ch", "chap") or (key == "art" and len(after) > 1 and _has_dot(match))
    if not after[:1].isdigit() or (len(key) == 1 and match[0].isupper()):
        return False
    if key == "no" and match.word_before.lower().rstrip(",") in _BEFORE_NEGATION:
        return False
    return _has_dot(match) or (key in ("vol", "pp", "pg", "ext", "ste", "rm", "hwy", "rte", "apt"))


@rule(r"[A-Z][a-z]{1,3}(?=\.? [0-9]{1,3}:[0-9])", Dot.TITLE)
def expand_scripture(match: RuleMatch) -> str | None:
    return SCRIPTURES.get(match[0].lower()) if _has_dot(match) else None


@rule(_SHORT_WORD, Dot.TRAILING)
def expand_trailing_abbreviation(match: RuleMatch) -> str | None:
    written, key = match[0], match[0].lower()
    if key in _UNCONDITIONAL and written not in _UPPERCASE_ACRONYMS:
        return _copy_capitalization(written, _UNCONDITIONAL[key])
    before = match.word_before
    if key in _AFTER_NAMES and written.istitle() and _has_dot(match):
        has_name = before[:1].isupper() or before in ("&", "and")
        return _copy_capitalization(written, _AFTER_NAMES[key]) if has_name else None
    if key in _AFTER_TOWNS and written.istitle() and _has_dot(match):
        is_location = not _BEFORE_TOWNS.isdisjoint(match.words_before[1:3])
        return _AFTER_TOWNS[key] if is_location and before.istitle() and before[-1] == "," else None
    return written if key == "al" and before == "et" else None


@rule(
    rf"(?ai:e\. ?g|i\. ?e|a\.k\.a|w/o|c/o|n/a|b/c|and/or){WORD_END}(?!/)|w/(?={GAP})", Dot.LEADING
)
def expand_phrase(match: RuleMatch) -> str:
    return _copy_capitalization(match[0], _PHRASES[match[0].lower().replace(" ", "")])


@rule(rf"(?:[ap]\.m|[AP]\.M|B\.C|A\.D(?!\. [0-9])){WORD_END}(?!\.[A-Z])", Dot.TRAILING)
def expand_era_or_meridiem(match: RuleMatch) -> str:
    return spell_letters(match[0].upper())
