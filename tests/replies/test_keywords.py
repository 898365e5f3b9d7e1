"""A keyword is read however it is typed, and a sentence is never one."""

import pytest

from nuntius.replies import keywords

TYPED = {
    "stop": [
        *("STOP", "Stop.", " please stop ", "STOP thanks", "stop!!! 🙏🏾", "S.T.O.P", "Stop, stop"),
        *(
            "ARRÊT",
            "ARRE\u0302T",
            "Arrêtez, s’il vous plaît",
            "stop svp merci",
            "ＳＴＯＰ",
            '"stop"',
        ),
        *("opt-out", "Stop all", "unsubscribe pls", "st\u200bop", "STOP 🆗™", "Stop. Medaase"),
        *(
            "Stop?",
            "Stoppp",
            "STOOOP",
            "plss stop",
            "Abeg stop ooo",
            "Dear sir, stop. God bless you",
        ),
        *("STOP NOW", "stop all texts", "Stop tanx", "Pliz stop", "Stop. Kind regards"),
    ],
    "start": ["START", "start please", "Unstop", "Démarrer"],
    "cancel": ["Cancel", "please cancel, sorry", "ANNULER"],
    "yes": ["1", "1.", "1️⃣", "Yes please", "OUI merci", "yes 👍", "1 - yes", "Confirm"],
    "no": ["2", "no thanks", "Non, merci", "NO.", "Cancelled", "annulé"],
    None: [
        *("the bus stop has moved", "don't stop", "non-stop", "bus stop", "stop at 2", "стоп stop"),
        *("", "👍", "thanks", "ok", "12", "1 2", "2/2", "1.1", "2pm", "yes no", "no problem"),
        *("When does it start?", "stopped", "stop " * 100),
        *("Cancelled?", "Cancel?", "Annulé ?", "Confirmed??", "2?", "No❓", "Start?"),
    ],
}


@pytest.mark.parametrize("sense", TYPED)
def test_what_a_reply_means(sense):
    read = {typed: (found := keywords.read(typed)) and found.sense for typed in TYPED[sense]}

    assert read == dict.fromkeys(TYPED[sense], sense)
