import pytest

from frontend.pronunciation.stage import pronounce
from frontend.text.document import read_sentences


def transcribe(text):
    sentences = list(read_sentences(text))
    pronounce(sentences)
    words = (word for sentence in sentences for word in sentence.words)
    return " | ".join(" ".join(p for s in word.syllables for p in s.phones) for word in words)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Baa, BAA, baaaa!", "b aa | b aa | b aa"),
        ("Mmmm. Ewww! Owww! Awww.", "m m m | iy uw | aw | ao"),
        ("Bzzzz! Ssssss!", "b z z z | s s s"),
        ("W-w-what?", "w ax | w ax | w ah t"),
        ("Th-th-that sn-snake!", "dh ax | dh ax | dh ae t | s n ax | s n ey k"),
        ("c-c-city", "s ax | s ax | s ih t iy"),
        ("B-but N... no", "b ax | b ah t | n ax | n ow"),
        ("Mu-Mu-Mummy", "m ah | m ah | m ah m iy"),
        ("wha-what", "w ah | w ah t"),
        ("T-Tom a-a-apple", "t ax | t aa m | ae | ae | ae p ax l"),
    ],
)
def test_pronounce_sounds_out_noises_and_stammers(text, expected):
    assert transcribe(text) == expected


@pytest.mark.parametrize(
    ("text", "equivalent"),
    [
        ("RRROOOAAARRR!", "Roar!"),
        ("NOOOO! Sooo goood.", "No! So good."),
        ("Mooooo! Hissss! Eeeek! Yesss!", "Moo! Hiss! Eek! Yes!"),
        ("Heeelp, pleeease! Oiiink!", "Help, please! Oink!"),
        ("D-Day, T-shirt", "Dee day, tee shirt"),
        ("No—no—nothing. I... I... ignored it.", "No, no, nothing. I, I, ignored it."),
        ("Ho-ho-holidays! Tap-tap-tapping.", "Ho, ho, holidays! Tap, tap, tapping."),
        ("Hm... hmm. Brrr-brrring!", "Hm, hmm. Brrr, bring!"),
        ("Mr. S—said so. B-O-B—Bob. C-clef", "Mister ess, said so. Bee oh bee, Bob. See clef"),
        ("Feeeed me. Steeeep!", "Feed me. Steep!"),
        ("IEEE", "eye E E E"),
        ("He ran. Sat. Mary came.", "He ran, sat, Mary came."),
        ("Sat. Sat. Sunlight.", "sat, sat, sunlight."),
        ("Sat. March 3", "Saturday March 3"),
    ],
)
def test_pronounce_reads_spelling_like_its_plain_form(text, equivalent):
    assert transcribe(text) == transcribe(equivalent)
