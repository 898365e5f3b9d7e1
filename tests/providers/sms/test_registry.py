import pytest

from nuntius.providers.sms import driver_class, driver_names
from nuntius.providers.sms.log import Log
from nuntius.providers.sms.twilio import Twilio


def forget_drivers():
    driver_names.cache_clear()
    driver_class.cache_clear()


def test_an_unknown_name_is_a_key_error():
    with pytest.raises(KeyError):
        driver_class("pigeon")


def test_a_package_can_add_a_driver_but_not_replace_one(tmp_path, monkeypatch):
    package = tmp_path / "acme-1.0.dist-info"
    package.mkdir()
    (package / "METADATA").write_text("Name: acme\nVersion: 1.0\n")
    (package / "entry_points.txt").write_text(
        "[nuntius.text_drivers]\n"
        "acme = nuntius.providers.sms.log:Log\n"
        "twilio = nuntius.providers.sms.log:Log\n"
    )
    monkeypatch.syspath_prepend(tmp_path)
    forget_drivers()
    assert driver_names() == ["acme", "arkesel", "log", "sailup", "twilio"]
    assert (driver_class("acme"), driver_class("twilio")) == (Log, Twilio)
    forget_drivers()
