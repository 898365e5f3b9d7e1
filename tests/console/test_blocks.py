import pytest

from tests.support.staff import problems_of, words_of


@pytest.mark.parametrize("database", ["sqlite"])
def test_exported_blocks_can_be_imported(service, admin):
    admin.do("blocks/new", address="+233 24 412 3456", note="=Asked us")
    admin.do("blocks/new", address="kofi@example.com")
    saved = admin.get("blocks.csv").content
    service.run("block", "lift", "+233244123456", "--reason", "correction")

    done = admin.do("blocks/import", files={"file": ("blocks.csv", saved)})

    assert "Added 1 block. Already on the list: 1." in words_of(done)
    assert "+233244123456 Blocked by staff =Asked us" in words_of(done)
    refused = admin.post("blocks/import", files={"file": ("b.csv", b"ama@example.com\nnobody")})
    assert problems_of(refused)[0].startswith("File: Row 2: Give an e-mail address")
    assert "ama@" not in admin.read("blocks")
