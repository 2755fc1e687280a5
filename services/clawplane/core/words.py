"""Text in any script: as the indexes take it, as a name, and as it is safe to show."""

import re
import unicodedata

# Marks are letters in Indic scripts.
TOKENIZER = "porter unicode61 remove_diacritics 2 categories 'L* N* Co M*'"
# Scripts that put no spaces between words, or attach endings to them: Thai, Lao, Myanmar, Khmer,
# kana, Han and Hangul. Each of their characters is indexed as a word, and found as a phrase.
UNSPACED = re.compile(
    "([\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u3040-\u30ff\u3400-\u4dbf\u4e00-\u9fff"
    "\uac00-\ud7af\U00020000-\U000323af])"
)
# Arabic and Hebrew vowel marks, which people leave out when they type, and emoji's selector.
_OPTIONAL = re.compile("[\u0591-\u05bd\u05bf\u05c1\u05c2\u0640\u064b-\u0652\u0670\ufe0f]")
# Control characters, and those that reorder or hide what is around them.
_UNSEEN = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")


def words_of(text: str) -> str:
    """The indexes depend on this. If it changes, migrations must rebuild them."""
    if text.isascii():
        return text
    return UNSPACED.sub(r" \1 ", _OPTIONAL.sub("", unicodedata.normalize("NFKC", text).casefold()))


def phrase(text: str) -> str:
    """For MATCH. It is a quoted string, so none of it is ever read as syntax."""
    return '"{}"'.format(words_of(text).replace('"', " ").replace("\0", " "))


def slug_of(name: str) -> str:
    """It keeps the letters of any script."""
    return re.sub(r"[\s!-,./:-@\[-^`{-~-]+", "-", name.casefold()).strip("-")[:100].strip("-")


def spelled_out(text: str) -> str:
    return _UNSEEN.sub(lambda match: match[0].encode("unicode_escape").decode(), text)


def added_to(before: str, text: str) -> str:
    """What a stream that has sent `before` is to send. It cannot take back what was rewritten."""
    if text.startswith(before):
        return text[len(before) :]
    return "" if text in before else f"\n\n{text}"
