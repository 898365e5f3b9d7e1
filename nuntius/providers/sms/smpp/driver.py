"""The `smpp` driver. All that it sends and hears goes through its session."""

from dataclasses import replace
from typing import ClassVar

from nuntius.providers.settings import DriverSettings, fields_in
from nuntius.providers.sms.contract import Account, Field, SessionDriver, Store, TrialHints
from nuntius.providers.sms.smpp.link import Link
from nuntius.providers.sms.smpp.session import SmppSession
from nuntius.providers.sms.smpp.settings import SmppSettings

_WHO_IS_CALLED = ("host", "port", "security", "ca_file")


class Smpp(SessionDriver):
    settings: ClassVar[type[DriverSettings]] = SmppSettings
    fields: ClassVar[tuple[Field, ...]] = tuple(
        replace(it, moves_nothing=it.name not in _WHO_IS_CALLED) for it in fields_in(SmppSettings)
    )

    def __init__(self, account: Account) -> None:
        self._settings = SmppSettings.model_validate(account.credentials)

    @property
    def in_flight(self) -> int:
        """A few more than the window, so that it need not wait for the next texts to be claimed."""
        window = self._settings.window
        return window + max(2, window // 4)

    def session(self, store: Store) -> SmppSession:
        return SmppSession(self._settings, store)

    def test(self) -> None:
        link = Link(self._settings, is_called_off=lambda: False)
        link.leave("The test is over.")
        link.serve(lambda *_: None)  # an unbinding link acknowledges no receipts, so none is lost

    def trial_hints(self, callback_url: str) -> TrialHints:
        return TrialHints(
            lacks={
                "signature": "A receipt comes over the account's own link, so it needs none.",
                "look_up": "An SMSC is not asked about a text. It sends a receipt.",
            },
            fixes={
                "callback": (
                    "Ask the SMSC's operator to turn receipts on. If the receipt is among the"
                    " unmatched reports, compare its ID with the text's and set receipt_ids."
                )
            },
        )
