"""Keys under which different spellings of one heading, name or id compare equal."""

import re
import unicodedata

from cvteach.course.collect.ids import fold


def words(text: str) -> list[str]:
    """The words and numbers of a text, without case, accents, punctuation or leading zeros.

    >>> words("Lab04: José's K-Fold")
    ['lab', '4', 'jose', 's', 'k', 'fold']
    """
    bare = re.sub("[\u0300-\u036f]", "", unicodedata.normalize("NFKD", fold(text)))
    spaced = "".join(c if unicodedata.category(c)[0] in "LMN" else " " for c in bare)
    return [word.lstrip("0") or "0" for word in re.findall(r"\d+|[^\d ]+", spaced)]


def key(text: str) -> str:
    """The words run together. Numbers stay apart, so that 1.2 is not 12.

    >>> key("04 K-Fold") == key("4_kfold"), key("HW 1.2") == key("HW 12")
    (True, False)
    """
    return "".join(f"<{word}>" if word.isdigit() else word for word in words(text))


def name_key(name: str) -> str:
    """The key of a person's name, where `Family, Given` is `Given Family`.

    >>> name_key("O'Neil, Zoë") == name_key("Zoe ONeil")
    True
    """
    family, _, given = name.partition(",")
    return key(f"{given} {family}")


def name_keys(name: str) -> set[str]:
    """A name's key, and those with its family name first, as Canvas's file names have it.

    >>> sorted(name_keys("Ann de Lee")), sorted(name_keys("Lee, Ann"))
    (['anndelee', 'deleeann', 'leeannde'], ['annlee', 'leeann'])
    """
    parts = [part for part in name.split("," if "," in name else None) if key(part)]
    return {key(" ".join(parts[n:] + parts[:n])) for n in range(len(parts))}


def id_key(id_: str) -> str:
    """An id without case, Brightspace's `#`, or what a spreadsheet does to a number.

    >>> id_key("#ALee"), id_key("00123"), id_key("123.0")
    ('alee', '123', '123')
    """
    bare = fold(id_).lstrip("#'")
    number = re.fullmatch(r'(?:=")?(\d+)(?:[.,]0+)?"?', bare)
    return (number[1].lstrip("0") or "0") if number else bare
