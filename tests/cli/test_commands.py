"""Setting up by command: settings, the audit log, and mistakes answered in a sentence."""


def test_a_mistake_gets_a_sentence_and_changes_nothing(service, school):
    org, before = school.organisation, service.run("audit")
    mistakes = [
        (("product", "add", "school", "--name", "Again"), "already a product"),
        (("product", "add", "a b", "--name", "Spaced"), "code:"),
        (("product", "add", "web", "--name", "Web", "--domain", "https://a.example/"), "host name"),
        (("organisation", "add", "A", "--country", "Ghana"), "two-letter"),
        (("organisation", "add", "A", "--timezone", "Accra"), "Africa/Accra"),
        (("organisation", "add", "A\udcff"), "UTF-8"),
        (("subscription", "set", "org_none", "school"), "no organisation"),
        (("subscription", "set", org, "none"), "no product"),
        (("subscription", "set", org, "school", "--texts-a-month", "-1"), "texts_a_month:"),
        (("server", "add", "A"), "either --product or --organisation"),
        (("server", "add", "A", "--organisation", org, "--scope", "organisations"), "product's"),
        (("finished-text", "srv_none"), "no server"),
        (("key", "revoke", school.key), "starts with key_"),
        (("provider", "connect", "pigeon"), "arkesel, hubtel, log, mnotify, sailup"),
        (("provider", "connect", "log", "--set", "api_key=x"), "takes no values"),
        (("provider", "connect", "log", "--set", "x"), "KEY=VALUE"),
        (("provider", "connect", "log", "--per-second", "0"), "per_second:"),
        (("provider", "connect", "log", "--base-url", "nowhere"), "base_url"),
        (("provider", "connect", "arkesel"), "--set api_key=VALUE"),
        (("provider", "use", "twilio"), "not connected"),
        (("template", "set", "empty", " "), "empty"),
        (("setting", "set", "notify.charge", "true"), "no setting"),
        (("setting", "set", "notify.charge_texts", "perhaps"), "boolean"),
        (("setting", "set", "notify.texts_limit", "-1"), "notify.texts_limit"),
        (("setting", "set", "notify.countries", "GH,XX"), "two-letter"),
        (("setting", "set", "notify.countries", "[GH"), "notify.countries"),
        (("setting", "set", "notify.codes_per_hour", "1", "--client", org), "every client"),
    ]

    for command, cause in mistakes:
        said = service.refusal(*command)
        assert cause in said
        assert school.key not in said
    assert service.run("audit") == before


def test_a_clients_setting_wins_until_it_is_reset(service, school):
    client = ("--client", school.organisation)

    def limit(*whose):
        return service.run("setting", "list", *whose)["notify.texts_limit"]

    assert limit() is None
    service.set("notify.texts_limit", "100")
    service.set("notify.texts_limit", "none", school)
    assert (limit(), limit(*client)) == (100, None)
    service.run("setting", "reset", "notify.texts_limit", *client)
    assert limit(*client) == 100


def test_terms_left_out_stay_as_they_were(service, school):
    terms = service.run("subscription", "set", school.organisation, "school", "--texts-a-month", 9)

    assert (terms["texts_a_month"], terms["hosts"]) == (9, ["odumase.school.example"])


def test_changes_are_audited_with_before_and_after(service, school):
    service.run("finished-text", school.server, "--off")
    service.set("notify.credit_low", 50, school)

    setting, permission = service.run("audit", "--count", 2)

    assert (setting["subject"], setting["before"], setting["after"]) == (
        school.organisation,
        {"notify.credit_low": 200},
        {"notify.credit_low": 50},
    )
    assert (permission["subject"], permission["after"]) == (school.server, {"finished_text": False})
    assert permission["actor"].startswith("command:")


def test_a_secret_left_out_is_asked_for_and_never_shown_or_stored(service):
    connect = ("provider", "connect", "sailup", "--set", "api_key=first-secret")
    nowhere = ("--base-url", service.url)

    result = service.attempt(*connect, *nowhere, input="second-secret\n")

    assert result.exit_code == 0
    assert service.run("provider", "connect", "sailup", "--per-second", 5)["per_second"] == 5
    seen = result.output + service.attempt("provider", "list").output + service.everything_stored()
    assert "first-secret" not in seen
    assert "second-secret" not in seen
