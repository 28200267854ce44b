"""Units of measure, indexed by symbol."""

from typing import NamedTuple

from festoon_core.wordlists import parse_word_set
from frontend.en.normalization.rules import parse_mapping

_UNITS = parse_mapping("""
    nm nanometer, μm micrometer, mm millimeter, cm centimeter, dm decimeter, m meter, km kilometer,
    in inch, ft foot, yd yard, mi mile, nmi nautical mile, ha hectare, px pixel, pt point,
    μg microgram, mcg microgram, mg milligram, g gram, gm gram, kg kilogram, t ton, oz ounce,
    lb pound, cwt hundredweight,
    μl microliter, ml milliliter, cl centiliter, dl deciliter, l liter, L liter, gal gallon,
    qt quart, tsp teaspoon, tbsp tablespoon, cc C. C., bbl barrel, doz dozen,
    ns nanosecond, μs microsecond, ms millisecond, msec millisecond, s second, sec second,
    min minute, h hour, hr hour, wk week, mo month, mth month, yr year,
    mph mile per hour, kph kilometer per hour, kmh kilometer per hour, kmph kilometer per hour,
    kn knot, mpg mile per gallon, rpm revolution per minute, bpm beat per minute,
    fps frame per second, wpm word per minute, dpi dot per inch, ppm part per million,
    Hz hertz, kHz kilohertz, MHz megahertz, GHz gigahertz, THz terahertz, dB decibel,
    mV millivolt, V volt, kV kilovolt, mA milliamp, mAh milliamp hour, Ω ohm, kΩ kilohm, MΩ megohm,
    mW milliwatt, W watt, kW kilowatt, MW megawatt, GW gigawatt, TW terawatt, hp horsepower,
    Wh watt hour, kWh kilowatt hour, MWh megawatt hour, GWh gigawatt hour, TWh terawatt hour,
    μF microfarad, pF picofarad, J joule, kJ kilojoule, MJ megajoule, cal calorie,
    kcal kilocalorie, eV electron volt, N newton, kN kilonewton, Nm newton meter, lm lumen,
    Pa pascal, hPa hectopascal, kPa kilopascal, MPa megapascal, mbar millibar, atm atmosphere,
    psi pound per square inch, mmHg millimeter of mercury, mol mole, mmol millimole,
    KB kilobyte, MB megabyte, GB gigabyte, TB terabyte, PB petabyte, KiB kibibyte, MiB mebibyte,
    GiB gibibyte, TiB tebibyte, Kbit kilobit, Mbit megabit, Gbit gigabit, Mb megabit, Gb gigabit,
    bps bit per second, kbps kilobit per second, Mbps megabit per second, Gbps gigabit per second,
    MBps megabyte per second, GBps gigabyte per second, MP megapixel,
    ° degree, deg degree, °C degree Celsius, °F degree Fahrenheit, °K degree Kelvin, K kelvin,
    °N degree north, °S degree south, °E degree east, °W degree west,
    % percent, pct percent, ‰ per mille
""")  # fmt: skip
_CASE_INSENSITIVE_UNITS = {key.lower(): name for key, name in _UNITS.items() if len(key) > 1}
_CASE_INSENSITIVE_UNITS |= parse_mapping(
    "mbps megabit per second, gbps gigabit per second, mb megabyte, gb gigabyte, v volt, w watt"
)
_CAPITALIZED_NON_UNITS = parse_word_set(
    "IN MI MO MS MA PA NM PT HA CL DL GM MM PF EV NS ATM PSI CAL SEC Ms In"
)
_PLURALIZED_SYMBOLS = parse_word_set("yd km kg gm lb oz hr min sec wk mo mth yr gal qt pt tsp tbsp")
_PLURALS = parse_mapping("foot feet, inch inches, C. C's., horsepower horsepower, dozen dozen")
_POWERS = {"²": "square", "2": "square", "³": "cubic", "3": "cubic"}
_LENGTHS = parse_word_set("nm μm mm cm dm m km in ft yd mi")


class UnitName(NamedTuple):
    singular: str
    plural: str


def find_unit(symbol: str) -> UnitName | None:
    """Return the unit for `symbol`, which may be plural or have an exponent: km, lbs, m²."""
    if (power := _POWERS.get(symbol[-1])) and (base := find_unit(symbol[:-1] or "?")):
        if symbol[:-1].lower() in _LENGTHS:
            return UnitName(f"{power} {base.singular}", f"{power} {base.plural}")
        exponent = "squared" if power == "square" else "cubed"
        return UnitName(f"{base.singular} {exponent}", f"{base.plural} {exponent}")
    symbol = symbol.replace(" ", "")
    if symbol[:-1].lower() in _PLURALIZED_SYMBOLS and symbol[-1] in "sS":
        symbol = symbol[:-1].lower()
    name = _UNITS.get(symbol)
    if name is None and symbol not in _CAPITALIZED_NON_UNITS:
        name = _CASE_INSENSITIVE_UNITS.get(symbol.lower() if len(symbol) > 1 else symbol)
    return UnitName(name, _pluralize_unit(name)) if name else None


def _pluralize_unit(name: str) -> str:
    """Pluralize the head noun: the last word, or the first before "per", "of" or a scale."""
    words = name.split()
    if name.endswith(("hertz", "percent", "mille")):
        return name
    index = 0 if words[0] == "degree" or words[1:2] in (["per"], ["of"]) else -1
    words[index] = _PLURALS.get(words[index], f"{words[index]}s")
    return " ".join(words)
