"""Street addresses."""

from festoon_core.wordlists import parse_word_set
from frontend.en.normalization.context import RuleMatch
from frontend.en.normalization.rules import Dot, parse_mapping, rule
from frontend.text.patterns import WORD_END, compile_lazily

STREETS = parse_mapping("""
    st Street, dr Drive, ave Avenue, av Avenue, blvd Boulevard, rd Road, ln Lane, ct Court,
    pl Place, sq Square, hwy Highway, pkwy Parkway, expy Expressway, fwy Freeway, cir Circle,
    ter Terrace, trl Trail, cres Crescent, jct Junction, ctr Center
""")  # fmt: skip
_STATES = parse_mapping("""
    AL Alabama, AK Alaska, AZ Arizona, AR Arkansas, CA California, CO Colorado, CT Connecticut,
    DE Delaware, FL Florida, GA Georgia, HI Hawaii, ID Idaho, IL Illinois, IN Indiana, IA Iowa,
    KS Kansas, KY Kentucky, LA Louisiana, ME Maine, MD Maryland, MA Massachusetts, MI Michigan,
    MN Minnesota, MS Mississippi, MO Missouri, MT Montana, NE Nebraska, NV Nevada,
    NH New Hampshire, NJ New Jersey, NM New Mexico, NY New York, NC North Carolina,
    ND North Dakota, OH Ohio, OK Oklahoma, OR Oregon, PA Pennsylvania, RI Rhode Island,
    SC South Carolina, SD South Dakota, TN Tennessee, TX Texas, UT Utah, VT Vermont, VA Virginia,
    WA Washington, WV West Virginia, WI Wisconsin, WY Wyoming, DC D. C.
""")  # fmt: skip
_AMBIGUOUS_STATES = parse_word_set("AL CO DE HI ID IN LA MA MD ME MS OH OK OR PA")
_COMPASS_POINTS = parse_mapping("""
    N North, S South, E East, W West, NE Northeast, NW Northwest, SE Southeast, SW Southwest
""")  # fmt: skip

_STREET_SUFFIX = "|".join([*STREETS, *STREETS.values(), "way"])
_REST_OF_STREET = compile_lazily(
    rf"\.?(?: (?:[A-Z][\w']*\.?|[0-9]+(?:st|nd|rd|th))){{1,4}}? (?ai:{_STREET_SUFFIX})\b"
)
_NUMBERED_STREET = compile_lazily(r"[0-9](?:st|nd|rd|th) $|[0-9] (?:[A-Z][\w']*\.? ){1,4}$")
_STREET_BEFORE = compile_lazily(rf"\b(?ai:{_STREET_SUFFIX})\.?,? ")


def is_house_number(match: RuleMatch) -> bool:
    has_name = match.word_after[:1].isupper() or match.word_after.isdigit()
    return has_name and bool(_REST_OF_STREET().match(match.string, match.end))


def follows_state(match: RuleMatch) -> bool:
    before = match.word_before.rstrip(",")
    return before in _STATES or any(name.split()[-1] == before for name in _STATES.values())


@rule(rf"[A-Za-z]{{2,4}}{WORD_END}", Dot.TRAILING)
def expand_street_suffix(match: RuleMatch) -> str | None:
    """Expand "Elm St." and "5th Ave", but not "St. Paul" or "Dr. Hall"."""
    name = STREETS.get(match[0].lower())
    if name is None:
        return None
    if _NUMBERED_STREET().search(match.text_before):
        return name
    if name in ("Street", "Drive") and match.precedes_name:
        return None
    return name if match.follows_name and match[0] not in ("CT", "AV", "DR", "PL") else None


@rule(rf"[NSEW][EW]?{WORD_END}", Dot.LEADING)
def expand_compass_point(match: RuleMatch) -> str | None:
    before = match.word_before.rstrip(".,").lower()
    if before in STREETS or (before.isdigit() and is_house_number(match)):
        return _COMPASS_POINTS.get(match[0])
    return None


@rule(rf"[A-Z]{{2}}{WORD_END}")
def expand_state_code(match: RuleMatch) -> str | None:
    if match[0] not in _STATES:
        return None
    town = match.words_before[0]
    has_zip = match.word_after.isdigit() and len(match.word_after) == 5
    is_after_town = town.endswith(",") and town[0].isupper() and not town.isupper()
    is_certain = match[0] not in _AMBIGUOUS_STATES or _STREET_BEFORE().search(match.text_before)
    if (has_zip and town[:1].isupper()) or (is_after_town and is_certain):
        return _STATES[match[0]]
    return None
