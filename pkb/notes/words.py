"""What counts as a word, alike for the text that is indexed and for the query that is typed."""

import re
import unicodedata

from pkb.notes.errors import NoteError

MAX_QUERY_LENGTH = 2000
# Marks (M*) are part of a word, or Hindi would lose its vowels. Those that follow emoji are not.
TOKENIZER = "unicode61 remove_diacritics 2 categories 'L* N* Co M*' separators '\ufe0e\ufe0f\u20e3'"

# Thai, Lao, Burmese, Khmer, Chinese, Japanese and Korean put no space around a word. Each character
# becomes a token, and a word is found as a phrase. GAP parts them, and is easy to take out again.
UNSPACED = re.compile(
    "[\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff"
    "\u3005\u3040-\u30ff\u3400-\u9fff\uac00-\ud7af\uf900-\ufaff\U00020000-\U000323af]+"
)
GAP = "\x1f"
# The tokenizer drops punctuation, so C++ and C# borrow private-use characters, which it keeps.
LANGUAGE = re.compile(r"[+#](?<=\b[A-Za-z].)(?:(?<=\+)\+|(?<=#)(?![A-Za-z]))")
STAND_INS = {"++": "\U0010ff00" + GAP, "#": "\U0010ff01" + GAP}
TERM = re.compile(r'["“”„]([^"“”]*)["“”]?(\*?)|([^\s"“”„]+)')


def searchable(text: str) -> str:
    if not text.isascii():
        text = unicodedata.normalize("NFC", text)
        text = UNSPACED.sub(lambda run: GAP + GAP.join(run[0]) + GAP, text)
        # With accents set apart, the tokenizer drops them from Greek and Cyrillic too.
        text = unicodedata.normalize("NFD", text)
    return LANGUAGE.sub(lambda signs: STAND_INS[signs[0]], text)


def readable(excerpt: str) -> str:
    """Undo `searchable`, and put the excerpt on one line."""
    excerpt = excerpt.replace(GAP, "")
    for signs, stand_in in STAND_INS.items():
        excerpt = excerpt.replace(stand_in[0], signs)
    return unicodedata.normalize("NFC", " ".join(excerpt.split()))


def match_expression(query: str) -> str:
    """An FTS5 query for all the words, "phrases" and prefix* that a person typed.

    Every term is quoted, so nothing that they type is taken for FTS5's own syntax.
    """
    if len(query) > MAX_QUERY_LENGTH:
        raise NoteError(f"The query is over {MAX_QUERY_LENGTH:,} characters. Use its key words.")
    terms = [
        f'"{searchable(phrase or word)}"{"*" if star or word.endswith("*") else ""}'
        for phrase, star, word in TERM.findall(re.sub("[\0\ud800-\udfff]", " ", query))
        if any(map(str.isalnum, phrase or word))
    ]
    return " ".join(dict.fromkeys(terms)) or '""'
