"""Any text as ASCII that plain pdflatex prints, with no package and in any font encoding."""

import functools
import re
import unicodedata

_GREEK = "αβγδεζηθικλμνξπρστυφχψωΓΔΘΛΞΠΣΥΦΨΩ"
_MATH = {"±": "pm", "×": "times", "≤": "leq", "≥": "geq", "→": "rightarrow", "∞": "infty"}
_LETTERS = {"ß": "ss", "ø": "o", "Ø": "O", "ł": "l", "Ł": "L", "æ": "ae", "Æ": "AE", "ı": "i"}
_ACCENTS = dict(
    zip(
        "\u0300\u0301\u0302\u0303\u0304\u0306\u0307\u0308\u030a\u030b\u030c\u0327",
        "`'^~=u.\"rHvc",
        strict=True,
    )
)
_EMS = {
    **dict.fromkeys(" .,:;ijl'", 0.32),
    **dict.fromkeys([*"frstI()-", r"\_"], 0.4),
    **dict.fromkeys("0123456789acegoz", 0.5),
    **dict.fromkeys("bdhknpquvxy", 0.56),
    **dict.fromkeys("MW", 1.03),
}


def _greek(letter: str) -> str:
    name = unicodedata.name(letter).split()[-1].lower().replace("lamda", "lambda")
    return rf"$\{name.capitalize() if letter.isupper() else name}$"


_REPLACEMENTS = {
    **{mark: f"\\{mark}" for mark in "#$%&_{}"},
    # After the end of a row, these would be read as its arguments.
    **{mark: f"{{{mark}}}" for mark in "[]*"},
    **{letter: _greek(letter) for letter in _GREEK},
    **{mark: rf"$\{name}$" for mark, name in _MATH.items()},
    **{letter: rf"{{\{name}}}" for letter, name in _LETTERS.items()},
    "\\": r"\textbackslash{}",
    "~": r"\textasciitilde{}",
    "^": r"\textasciicircum{}",
    "<": r"\textless{}",
    ">": r"\textgreater{}",
    "|": r"\textbar{}",
    '"': r"\texttt{\char34}",
    "`": r"\`{}",
    "µ": r"$\mu$",
    "²": "$^2$",
    "−": "$-$",
    "–": r"\textendash{}",
    "—": r"\textemdash{}",
    "’": "'",
}


def _character(character: str) -> str:
    if character in _REPLACEMENTS:
        return _REPLACEMENTS[character]
    if " " <= character <= "~":
        return character
    base, *marks = list(unicodedata.normalize("NFD", character))
    if base.isascii() and base.isalpha() and len(marks) == 1 and marks[0] in _ACCENTS:
        dotless = r"\i" if base == "i" else base
        return rf"{{\{_ACCENTS[marks[0]]}{{{dotless}}}}}"
    return f"{{[}}U+{ord(character):04X}{{]}}"


def _characters(text: str) -> list[str]:
    return [_character(c) for c in unicodedata.normalize("NFC", " ".join(text.split()))]


def escaped(text: str, longest_word: int | None = None) -> str:
    """A character that TeX's own fonts lack is shown as its code point.

    A line may break anywhere in a word that is longer than `longest_word`.
    """
    words = []
    for word in text.split():
        is_long = longest_word is not None and (len(word) > longest_word or not word.isascii())
        words.append((r"\allowbreak{}" if is_long else "").join(_characters(word)))
    return re.sub(r"([-',])(?=\1)", r"\1{}", " ".join(words))  # Doubled, these are ligatures.


@functools.lru_cache(maxsize=4096)
def ems(text: str) -> float:
    """About the text's width in Computer Modern, and rather more than less."""

    def width(tex: str) -> float:
        return 5.0 if "U+" in tex else _EMS.get(tex, 1.0 if len(tex) > 2 else 0.84)

    return sum(map(width, _characters(text)))
