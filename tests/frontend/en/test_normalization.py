"""Expansion of written forms. Capitals on the right are spelled letters."""

import os
import subprocess
import sys

import pytest

from scripts.evaluate import normalization

EXPANSIONS = """
0 | zero
105 | one hundred and five
13000 | thirteen thousand
2,000,017 | two million seventeen
1,00,000 | one hundred thousand
10 000 men | ten thousand men
-0.25 | minus zero point two five
.5 | point five
0042 | zero zero four two
98765432101 | nine eight seven six five four three two one zero one
6e-3 | six times ten to the power of minus three
2.5M | two point five million
10M users | ten million users
flat 10B | flat ten B
22nd | twenty second
100TH | one hundredth
3/4 | three quarters
2/3rds | two thirds
1½ cups | one and a half cups
7/100 | seven hundredths
1/2 tsp | one half teaspoon
a 1/4 cup | a quarter cup
a 3/4-inch nail | a three quarter inch nail
it is 5 1/2" wide | it is five and a half inches wide
she scored 9/10 | she scored nine out of ten
she gave 9/10 of it | she gave nine tenths of it
€1.234,56 | one thousand two hundred and thirty four euros fifty six cents
1,000s of them | thousands of them
3x faster | three times faster
at 0600 hours | at oh six hundred hours
1h 30m 15s | one hour thirty minutes fifteen seconds
about ~20 | about twenty
it took >50% | it took more than fifty percent
Gen. 1:1-3 | genesis one one to three
Rt. 1 | route one
in Salem, Mass. | in salem massachusetts
AT&T | A T and T
the LED on iOS | the L E D on I O S
it cost 3s. 6d. then | it cost three shillings six pence then
£2 10s. a week | two pounds ten shillings a week
11st 4lb | eleven stone four pounds
1/2 an hour | half an hour
use .NET | use dot net
24/7 | twenty four seven
120/80 | one hundred and twenty over eighty
$1 | one dollar
$3.05 | three dollars five cents
$0.99 | ninety nine cents
£1.01 | one pound one penny
£20 | twenty pounds
€5 | five euros
9,99 € | nine euros ninety nine cents
$1.2M | one point two million dollars
$5-10 million | five to ten million dollars
a $5 bill | a five dollar bill
$7 billion dollars | seven billion dollars
-$4 | minus four dollars
CHF 40 | forty swiss francs
$9/mo | nine dollars per month
$5 T-shirt | five dollars T shirt
2024-03-15 | march fifteenth twenty twenty four
3/4/2021 | march fourth twenty twenty one
25/12/1999 | the twenty fifth of december nineteen ninety nine
on the 4 July | on the fourth of july
Feb. 2, 1905 | february second nineteen oh five
9-Oct-2001 | the ninth of october two thousand one
March 3-5 | march third to fifth
In March 3 men came | in march three men came
12 may be enough | twelve may be enough
Jan sat down | jan sat down
Mon-Fri | monday to friday
in 1900 | in nineteen hundred
1984 people | one thousand nine hundred and eighty four people
the '90s | the nineties
1800s | eighteen hundreds
class of '05 | class of oh five
1990–1995 | nineteen ninety to nineteen ninety five
1914-18 | nineteen fourteen to eighteen
$10 on the 3rd at 12:05 | ten dollars on the third at twelve oh five
7:00 | seven o'clock
9am-5:30 p.m. | nine A M to five thirty P M
2:03:01 | two hours three minutes and one second
a 3:1 ratio | a three to one ratio
-5°C | minus five degrees celsius
5km | five kilometers
5% | five percent
1 kg | one kilogram
a 5 kg bag | a five kilogram bag
9.8 m/s² | nine point eight meters per second squared
5 mg/kg/day | five milligrams per kilogram per day
40 sq ft | forty square feet
3x4 m2 | three by four square meters
5'10" | five feet ten inches
a 12" pizza | a twelve inch pizza
"It is 12" he said | it is twelve he said
5 in 1990 | five in nineteen ninety
10-20% | ten to twenty percent
1200-1350 kg | one thousand two hundred to one thousand three hundred and fifty kilograms
an 18-year-old | an eighteen year old
(412) 555-0199 | four one two five five five zero one nine nine
+44 20 7946 0958 | plus four four two zero seven nine four six zero nine five eight
713/646-6505 | seven one three six four six six five zero five
555-0123 | five five five zero one two three
call 911 | call nine one one
10.0.0.1 | one zero dot zero dot zero dot one
5 - 3 = 2 | five minus three equals two
2*3 | two times three
a < b | A is less than B
x² + y^3 | X squared plus Y cubed
±2 | plus or minus two
~5 | about five
#1 | number one
R&D | R and D
2π | two pi
Henry VIII | henry the eighth
Queen Elizabeth I was there | queen elizabeth the first was there
Chapter IV | chapter four
World War I began | world war one began
I told Charles I was late | i told charles i was late
the part I like | the part i like
During the War I slept | during the war i slept
Malcolm X | malcolm X
size XL, an MMC | size X L an M M C
MCMXCIV | nineteen ninety four
St. Paul lives on Elm St. | saint paul lives on elm street
Dr. Hall of 12 Oak Dr. | doctor hall of twelve oak drive
mr Quilter | mister quilter
Prof. Li vs. Gen. Lee | professor li versus general lee
No. 5, pp. 10-12 | number five pages ten to twelve
I said no. 5 men came | i said no five men came
e.g. figs, etc. | for example figs et cetera
450 W 3rd Ave, Erie, PA 16501 | four fifty west third avenue erie pennsylvania one six five zero one
Well, OK | well O K
J. R. R. Tolkien | J R R tolkien
the U.S. Army | the U S army
the FBI and NASA | the F B I and nasa
the BBC's DVDs | the B B C's D V D's
STOP IT RIGHT NOW | stop it right now
PUT THAT DOWN | put that down
the US has IT staff | the U S has I T staff
not one of US | not one of us
Vitamin A is in a carrot | vitamin A is in a carrot
hmm, the tv | hmm the T V
ann_lee7@mail.org | ann underscore lee seven at mail dot org
notes.txt | notes dot T X T
It ended.Then it began | it ended then it began
C:\\new\\table | C colon backslash new backslash table
/home/ann | slash home slash ann
A4, mp3, COVID-19 | A four M P three covid nineteen
XK7Q92B | X K seven Q nine two B
v2.1.3 | V two point one point three
snake_case camelCase McDonald | snake underscore case camel case mcdonald
mother-in-law | mother in law
to-day we co-operate | today we cooperate
rock 'n' roll, 'tis goin' | rock 'n' roll 'tis goin'
"""


@pytest.mark.parametrize(
    ("written", "spoken"), [line.split(" | ") for line in EXPANSIONS.strip().splitlines()]
)
def test_normalizer_expands_written_form(normalize_text, written, spoken):
    assert normalize_text(written) == spoken


def test_normalizer_expands_url(normalize_text):
    assert normalize_text("https://example.com/a?b=1") == (
        "H T T P S colon slash slash example dot com slash A question mark B equals one"
    )


def test_normalizer_ignores_locale():
    code = (
        "import contextlib, locale\n"
        "with contextlib.suppress(locale.Error): locale.setlocale(locale.LC_ALL, '')\n"
        "from frontend.text.document import read_utterance\n"
        "print(*(word.text for word in read_utterance('$1,000.50 on 3 May').words))"
    )
    environment = os.environ | {"LC_ALL": "de_DE.UTF-8"}
    output = subprocess.check_output([sys.executable, "-c", code], env=environment, text=True)
    assert output == "one thousand dollars fifty cents on the third of May\n"


def test_normalizer_outperforms_festival_on_nemo_cases(data, program, stock_voice):
    program("festival")
    cases = normalization.read_cases(data)
    texts = [case.written for case in cases]

    def compute_accuracy(outputs):
        fold_exact = normalization.fold_exact
        pairs = zip(outputs, cases, strict=True)
        return sum(fold_exact(output) == fold_exact(case.spoken) for output, case in pairs) / len(
            cases
        )

    accuracy = compute_accuracy(map(normalization.normalize_with_festoon, texts))
    assert accuracy >= 0.9
    assert accuracy > compute_accuracy(normalization.normalize_with_festival(texts)) > 0.3


@pytest.mark.parametrize(
    ("text", "spoken"),
    [
        ("Tom &amp; Zo&euml; won&#39;t &quot;go&quot;", "tom and zoë won't go"),
        ("\x1b[1;31mred\x1b[0m alert", "red alert"),
        ("6 ft 2 in tall", "six feet two inches tall"),
        ("$2/share", "two dollars per share"),
    ],
)
def test_normalizer_handles_escapes_and_units_in_context(normalize_text, text, spoken):
    assert normalize_text(text) == spoken
