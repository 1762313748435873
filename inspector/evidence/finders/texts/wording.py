"""A text's wording: what is left of it when case, punctuation and spacing are disregarded."""

import polars as pl

# An assignment or a comparison, or a call that is followed by a block or ends a statement.
_CODE = r"[\w)\]] ?(?:[-+*/%=!<>]?=) ?[\w(\[{\"'-]|\w\([^()\n]*\) ?[:{;]\s|\w\(\)"
_OPERATOR = r"[-+*/%<>=!&|^~]"


def is_code(texts: pl.Series) -> pl.Series:
    """Whether each text holds source code or a formula, in which operators matter."""
    return texts.str.contains(_CODE)


def wording(texts: pl.Series) -> pl.Series:
    """Case and compatibility forms are folded, and spaces collapsed. Of the punctuation and the symbols,
    only the operators of code stay.
    """
    folded = pl.Series([text and text.casefold() for text in texts.str.normalize("NFKC")], dtype=pl.String)
    folded = folded.str.normalize("NFKC")
    plain = folded.str.replace_all(r"[\p{P}\p{S}]+", "")
    if len(code := is_code(texts).arg_true()):
        spaced = folded.gather(code).str.replace_all(rf"[[\p{{P}}\p{{S}}]--{_OPERATOR}]+", " ")
        # An operator ends the word before it, however it was spaced.
        joined = spaced.str.replace_all(rf"\s+({_OPERATOR})", "$1")
        plain = plain.scatter(code, joined.str.replace_all(f"{_OPERATOR}+", "$0 "))
    return plain.str.replace_all(r"\s{2,}|[\s--[ ]]", " ").str.strip_chars(" ")
