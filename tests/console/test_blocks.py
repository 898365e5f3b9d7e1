from tests.support.marks import on_sqlite
from tests.support.staff import problems_of, words_of


@on_sqlite
def test_exported_blocks_can_be_imported(service, admin):
    admin.do("blocks/new", address="+233 24 412 3456", note="=Asked us")
    admin.do("blocks/new", address="kofi@example.com")
    saved = admin.get("blocks.csv").content
    service.run("block", "lift", "+233244123456", "--reason", "correction")

    done = admin.do("blocks/import", files={"file": ("blocks.csv", saved)})

    assert "Added 1 block. Already on the list: 1." in words_of(done)
    assert "+233244123456 Blocked by staff =Asked us" in words_of(done)
    partly = admin.post("blocks/import", files={"file": ("b.csv", b"ama@example.com\nnobody")})
    assert "1 entry was not blocked Added 1 block." in words_of(partly)
    assert "Row 2 nobody Give an e-mail address" in words_of(partly)
    assert "ama@example.com" in admin.read("blocks")
    refused = admin.post("blocks/import", files={"file": ("b.csv", b"\n")})
    assert problems_of(refused) == ["File: It has no rows."]
    refused = admin.post("blocks/import", files={"file": ("b.csv", b"Name,Phone\n")})
    assert problems_of(refused) == ["File: It holds no mobile numbers or e-mail addresses."]


@on_sqlite
def test_a_number_is_typed_and_searched_for_as_on_other_pages(service, school, admin):
    admin.do("blocks/new", address="024 416 0001")

    for term in ("(024) 416 0001", "(024) 416", "416-0001", "+233 24 416"):
        assert "+233244160001" in words_of(admin.do("blocks", term=term)), term
    assert "too short" in problems_of(admin.submit("blocks/new", address="024 416"))[0]
    service.run("organisation", "add", "Next door", "--country", "BF")
    service.run("organisation", "add", "And further", "--country", "ML")
    assert "That could be +22" in problems_of(admin.submit("blocks/new", address="70123456"))[0]
