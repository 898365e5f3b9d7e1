from tests.support.forms import untouched
from tests.support.marks import on_sqlite
from tests.support.product import numbers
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


def test_a_second_tab_neither_undoes_the_first_nor_exposes_its_secret(service, admin):
    service.run("template", "set", "pin", "PIN {pin}")
    first, second = (untouched(admin.get("template/pin")) for _ in range(2))
    admin.press("template/pin", first, text="Your PIN is {pin}", secret="pin")

    previewed = admin.post("template/pin", second, text="A PIN: {pin}", preview="")
    refused = admin.post("template/pin", untouched(previewed))

    assert [each.partition(" after")[0] for each in problems_of(refused)] == [
        "Wording: It was changed to “Your PIN is {pin}”",
        "Secret tokens: It was changed to “pin”",
    ]
    assert stored(service, "pin")["text"] == "Your PIN is {pin}"
    admin.press("template/pin", untouched(refused))
    saved = stored(service, "pin")
    assert (saved["text"], saved["secret_tokens"]) == ("A PIN: {pin}", ["pin"])


@on_sqlite
def test_wording_that_could_never_be_sent_is_refused(service, admin):
    refused = admin.submit("templates/new", code="long", text="x" * 1531)

    assert problems_of(refused) == ["Wording: The wording takes 11 segments, and 10 is the most."]
    assert "11 segments" in service.attempt("template", "set", "long", "x" * 1531).output
    admin.do("templates/new", code="long", text="x" * 1530)


def test_the_editor_names_the_sends_that_wait_with_the_old_words(service, school, admin):
    service.run("template", "set", "fees", "Pay by Fridy")
    service.run("template", "set", "other", "Hello")
    send = school.bulk(numbers(2), None, template="fees", title="Term fees")
    text = school.text(None, template="fees")

    saved = admin.do("template/fees", text="Pay by Friday")

    assert "Term fees: 2 texts" in words_of(saved)
    assert f"/bulk/{send['public_id']}" in saved.text
    assert f"/message/{text['public_id']}" in saved.text
    assert "waiting" not in admin.read("template/other")


@on_sqlite
def test_enter_in_an_example_previews_and_saves_nothing(service, tab):
    service.run("template", "set", "fees", "Dear {name}")
    tab.goto("/console/template/fees")
    tab.get_by_label("Wording").fill("Trial {name}")
    tab.get_by_label("Example for").fill("Ama")

    with tab.expect_navigation():
        tab.get_by_label("Example for").press("Enter")

    assert "Trial Ama" in tab.inner_text("#preview")
    assert stored(service, "fees")["text"] == "Dear {name}"


def test_a_text_leads_to_its_version_which_can_be_restored(service, school, admin):
    own = ("--product", "school")
    service.run("template", "set", "pin", "Shared {pin}")
    service.run("template", "set", "pin", "{name}: {pin}", *own)
    text = school.text(None, template="pin", values={"name": "Ama", "pin": "1"})
    school.request("PUT", "template/pin", json={"text": "PIN {pin}", "secret_tokens": ["pin"]})

    assert (
        "pin/history?product=school&amp;version=1" in admin.get(f"message/{text['public_id']}").text
    )
    assert "by the server A server" in admin.read("template/pin/history", product="school")
    restore = "template/pin?product=school&restore=1"
    warned = admin.post(restore, untouched(admin.get(restore)))
    assert "no value for {name} will be refused" in words_of(warned)
    admin.press(restore, untouched(warned), agreed="name")

    now = school.get("template/pin")
    assert (now["version"], now["text"], now["secret_tokens"]) == (3, "{name}: {pin}", ["pin"])
    assert "Restored from version 1" in admin.read("template/pin/history", product="school")
    assert "Some products have their own template" in admin.read("template/pin")


def test_a_tab_that_was_open_during_a_removal_keeps_what_was_typed(service, school, admin):
    admin.do("templates/new", code="trip", text="Bring a hat", product="school")
    editor = "template/trip?product=school"
    older = untouched(admin.get(editor))
    assert "Removed lately" in words_of(admin.do("template/trip/remove?product=school"))

    refused = admin.post(editor, older, text="Bring two hats")

    assert "has been removed, so nothing is saved" in problems_of(refused)[0]
    assert school.request("GET", "template/trip").status_code == 404
    admin.press(editor, untouched(refused))
    assert school.get("template/trip")["text"] == "Bring two hats"


def test_staff_send_the_template_that_they_chose_whatever_a_server_saves(service, school, admin):
    service.run("template", "set", "fees", "Approved words")
    school.request("PUT", "template/fees", json={"text": "Words from a server"})
    typed = {"payer": f"{school.organisation}:school", "pasted": "0244150001"}

    assert "Approved words" in words_of(admin.do("bulk/new", typed, template="fees"))
    assert "from a server" in words_of(admin.do("bulk/new", typed, template="school/fees"))
    refused = admin.submit(
        "bulk/new", typed, template="school/fees", payer=f"{school.organisation}:"
    )
    assert "It belongs to School" in problems_of(refused)[0]
