from tests.support.staff import problems_of, words_of

HTMX = {"HX-Request": "true"}


def stored(service, code):
    return next((each for each in service.run("template", "list") if each["code"] == code), None)


def test_a_new_token_is_saved_only_once_the_warning_is_agreed_to(service, admin):
    service.run("template", "set", "fees", "Dear {name}")
    text = "Dear {name}, pay {amount}"

    warned = admin.submit("template/fees", text=text)
    assert "no value for {amount} will be refused" in words_of(warned)
    admin.submit("template/fees", text=f"{text} by {{date}}", agreed="amount")
    assert stored(service, "fees")["text"] == "Dear {name}"

    admin.do("template/fees", text=text, agreed="amount")
    assert stored(service, "fees")["text"] == text
    admin.do("template/fees", text="Pay {amount}")


def test_a_secret_stays_one_until_its_box_is_unticked(service, admin):
    service.run("template", "set", "pin", "PIN {pin}", "--secret", "pin")

    admin.post("template/pin", text="Your PIN is {pin}")
    assert stored(service, "pin")["secret_tokens"] == ["pin"]

    admin.do("template/pin", text="Your PIN is {pin}")
    assert stored(service, "pin")["secret_tokens"] == []


def test_adding_never_overwrites(service, admin):
    before = stored(service, "sign_in_code")

    refused = admin.submit("templates/new", code="sign_in_code", text="Hello")

    assert problems_of(refused) == ["Code: There is already a template sign_in_code."]
    assert stored(service, "sign_in_code") == before


def test_the_preview_counts_as_a_send_is_charged_and_saves_nothing(service, school, admin):
    for value in ("Ama", "x" * 155, "€" * 80, "Ɔdɔ" * 30):
        typed = {"code": "fees", "text": "Dear\r\n{name}", "example.name": value}

        preview = words_of(admin.post("templates/new", typed, headers=HTMX))

        charged = school.text(f"Dear\n{value}")["segments"]
        assert f" {charged} segment" in preview
    assert "latin capital letter open o" in preview
    assert stored(service, "fees") is None
