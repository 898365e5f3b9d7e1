"""Whether a reply is only a keyword, as people really type one. A sentence is never a keyword."""

import re
import unicodedata
from itertools import groupby
from typing import Literal, NamedTuple

# CANCEL is apart, as it means "no" to an appointment and "stop" to anything else.
Sense = Literal["stop", "start", "cancel", "yes", "no"]
Language = Literal["en", "fr"]


class Keyword(NamedTuple):
    sense: Sense
    language: Language


# In lower case, with no accents. A phrase is written as one word.
_SPELLINGS = {
    Keyword("stop", "en"): (
        "stop stopall unsubscribe unsub optout end quit revoke"
        " stopit stopnow stopsms stoptexts stopmessages stopallsms stopalltexts stopallmessages"
        " stoppromotions unsubscribeme"
    ),
    Keyword("stop", "fr"): (
        "arret arrete arreter arretez desabonner desabonnement desinscrire desinscription"
    ),
    Keyword("start", "en"): "start unstop optin",
    Keyword("start", "fr"): "demarrer reprendre",
    Keyword("cancel", "en"): "cancel",
    Keyword("cancel", "fr"): "annuler",
    Keyword("yes", "en"): "1 yes confirm confirmed",
    Keyword("yes", "fr"): "oui confirmer confirme",
    Keyword("no", "en"): "2 no cancelled",
    Keyword("no", "fr"): "non annule",
}
_KEYWORDS = {word: keyword for keyword, words in _SPELLINGS.items() for word in words.split()}
_COURTESIES = (
    "please|pl[sz]+|plse|pli[sz]|abeg|oo+|kindly|sorry|ok|okay",
    "hi|hello|good (morning|afternoon|evening|day)|dear|sir|madam",
    "(many )?(thanks?( you| u)?|thankyou|thx|tnx|th?anx|tanks)( (very|so) much| a lot)?",
    "((kind|best) )?regards|god bless( you| u)?",
    "s ?il (vous|te) plait|s ?v ?p|stp|merci( beaucoup| bien)?|bonjour|bonsoir|desolee?|veuillez",
    "me ?daa? ?se|me ?pa ?wo ?ky[eɛ]w",  # Twi
)
_COURTESY = re.compile(rf"\b({'|'.join(_COURTESIES)})\b")
_DRAWN_OUT_STOP = re.compile(r"\bs+t+o+p+\b")
_QUESTION_MARK = re.compile("[?\uff1f❓❔⁉]")
_LONGEST = 200  # characters


def read(reply: str) -> Keyword | None:
    """A question, such as "Cancelled?", chooses nothing. A STOP holds however it is written."""
    keyword = _only_keyword_in(reply) if len(reply) <= _LONGEST else None
    is_a_question = keyword and keyword.sense != "stop" and _QUESTION_MARK.search(reply)
    return None if is_a_question else keyword


def _only_keyword_in(reply: str) -> Keyword | None:
    words = _COURTESY.sub(" ", _DRAWN_OUT_STOP.sub("stop", _plain(reply))).split()
    if whole := _KEYWORDS.get("".join(words)):  # such as "opt out", or "S.T.O.P"
        return whole
    if sum(word.isdigit() for word in words) > 1:  # a date or a time, such as 2/2
        return None
    found = [_KEYWORDS.get(word) for word in words]  # such as "stop stop", or "1 yes"
    senses = {keyword and keyword.sense for keyword in found}
    return found[0] if len(senses) == 1 else None


def _plain(reply: str) -> str:
    """Its words and digits, with one space between each."""
    # Emoji go first, since some of them decompose into letters.
    kept = "".join(" " if unicodedata.category(it) == "So" else it for it in reply)
    decomposed = unicodedata.normalize("NFKD", kept).casefold()
    bare = (it for it in decomposed if unicodedata.category(it) not in ("Mn", "Me", "Cf"))
    return " ".join("".join(run) for is_word, run in groupby(bare, str.isalnum) if is_word)
