from tests.support.staff import add_staff, problems_of


def test_staff_sign_in_and_out(service, stranger):
    email = add_staff(service)
    assert stranger.get("audit").headers["location"] == "/console/sign-in?next=/console/audit"
    assert problems_of(stranger.sign_in(email, "not the password")) == [
        "That e-mail address and password do not match."
    ]

    stranger.sign_in(email.upper())

    assert "Staff added" in stranger.read("audit")
    assert "staff.added" in stranger.get("audit.csv").text
    assert "There is no page at this address." in stranger.get("nowhere").text
    stranger.post("sign-out")
    assert stranger.get("audit").status_code == 303
