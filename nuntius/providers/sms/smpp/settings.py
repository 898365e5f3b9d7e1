"""Where an SMSC is, how to bind to it, and the ways in which SMSCs differ."""

import re
from typing import Annotated, Literal

from pydantic import BeforeValidator, Field

from nuntius.providers.settings import RARE, DriverSettings, HostName, Port

_USUAL_PORTS = {"tls": 3550, "none": 2775}


def _statuses(typed: str) -> frozenset[int]:
    codes = typed.replace(",", " ").split()
    if not all(re.fullmatch(r"0[xX][0-9A-Fa-f]{1,8}", code) and int(code, 16) for code in codes):
        raise ValueError("Give each status in hex, such as 0x401, 0x40B")
    return frozenset(int(code, 16) for code in codes)


Statuses = Annotated[frozenset[int], BeforeValidator(_statuses)]


class SmppSettings(DriverSettings):
    host: HostName
    port: Port | None = Field(None, description="Left empty, it is 3550 with TLS and 2775 without.")
    system_id: str
    password: str = Field(repr=False)
    security: Literal["tls", "none"] = Field(
        "tls",
        description="TLS by default. With none, the password and the texts travel in the clear.",
    )
    window: int = Field(
        10, ge=1, le=400, description="The most submits unanswered at once. 10 by default."
    )
    system_type: Annotated[str, RARE] = Field(
        "", max_length=12, description="Only if the SMSC gave you one."
    )
    service_type: Annotated[str, RARE] = Field(
        "", max_length=5, description="Only if the SMSC gave you one."
    )
    ca_file: Annotated[str | None, RARE] = Field(
        None, description="The path of a PEM file, if a private authority signed its certificate."
    )
    alphabet: Annotated[Literal["gsm", "latin1"], RARE] = Field(
        "gsm", description="How the SMSC reads data coding 0. GSM by default."
    )
    receipt_ids: Annotated[Literal["same", "decimal", "hex"], RARE] = Field(
        "same", description="The base of IDs in receipts, if its answers use the other one."
    )
    receipt_source: Annotated[Literal["recipient", "other"], RARE] = Field(
        "recipient", description="Whose number a receipt comes from. The recipient’s by default."
    )
    validity_period: Annotated[Literal["send", "omit"], RARE] = Field(
        "send", description="Whether a sign-in code carries its time limit. It does by default."
    )
    source_ton: Annotated[int | None, RARE] = Field(
        None, ge=0, le=6, description="Left empty, it is chosen to suit the sender name."
    )
    source_npi: Annotated[int | None, RARE] = Field(
        None, ge=0, le=18, description="Left empty, it is chosen to suit the sender name."
    )
    no_credit_statuses: Annotated[Statuses, RARE] = Field(
        frozenset(), description="The SMSC’s own codes for an empty account, such as 0x401."
    )
    enquire_link_seconds: Annotated[float, RARE] = Field(
        30, gt=0, le=3600, description="How often the link is checked. 30 by default."
    )
    response_seconds: Annotated[float, RARE] = Field(
        25, gt=0, le=45, description="How long the SMSC has to answer. 25 by default."
    )

    @property
    def port_in_use(self) -> int:
        return self.port or _USUAL_PORTS[self.security]
