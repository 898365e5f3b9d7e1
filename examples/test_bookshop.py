"""The bookshop's own test. It needs no Nuntius: `pytest examples`."""

from bookshop import OrderShipped, Reader, ship

from nuntius.client import Client


def test_only_a_reader_with_a_phone_is_texted(told):
    ama = Reader(7, "Ama Owusu", "ama@example.com", "024 412 3456")
    kofi = Reader(8, "Kofi Mensah", "kofi@example.com")

    with Client("https://notify.example.com", "no key is needed") as nuntius:
        ship(nuntius, ama, 42, "Anowa")
        ship(nuntius, kofi, 43, "Fragments")

    assert told.of(OrderShipped).people == [ama, kofi]
    assert told.on("sms").people == [ama]
    [shipped] = told.to(kofi)
    assert (shipped.via, shipped.values) == (
        ["email", "inbox"],
        {"order": 43, "title": "Fragments"},
    )
