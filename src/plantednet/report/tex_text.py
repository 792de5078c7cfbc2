"""Any text as ASCII that plain pdflatex prints, with no package and in any font encoding."""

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
    base, *marks = unicodedata.normalize("NFD", character)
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


def ems(text: str) -> float:
    """A generous guess at the text's width in bold."""

    def width(tex: str) -> float:
        if "U+" in tex:
            return 5.5
        if tex in "MWmw@" or len(tex) > 2:
            return 1.1
        if tex in " .,:;ijlft()-'":
            return 0.42
        return 0.9 if tex[-1].isupper() or tex[-1] in "#%&+=" else 0.6

    return sum(map(width, _characters(text)))
