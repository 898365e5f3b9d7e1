"""A page that is wrong fails."""

import pytest

from tests.manual.pages import Page

BALANCE = """\
```sh
curl $NUNTIUS_URL/v1/notify/balance \\
  -H "Authorization: Bearer $NUNTIUS_KEY" -H "X-Organisation: $ORG"
```
"""
WRONG_PAGES = {
    "```sh\nnuntius product ad school\ntrue\n```": "No such command",
    "```sh\ncurl $NUNTIUS_URL/v1/notify/balance\n```": "401",
    "```python\nimport nuntius_client\nnuntius_client.Klient\n```": "AttributeError",
    BALANCE + '```json\n{"charged": true}\n```': "The page shows",
    BALANCE + '```json\n{"charge": false}\n```': "The page shows",
    "```console\n$ nuntius product list\nclinic …\n```": "The page shows",
    "<!-- test: fails -->\n" + BALANCE: "It succeeded",
    "```toml\nname = 1\n```": "is not run",
    "<!-- test: skip -->\n" + BALANCE: "say why",
}


def follow(reader, path):
    for example in Page(path).examples():
        reader.follow(example)


def test_each_kind_of_mistake_is_caught(reader, tmp_path):
    for source, complaint in WRONG_PAGES.items():
        (tmp_path / "page.md").write_text(source)
        with pytest.raises(AssertionError, match=complaint):
            follow(reader, tmp_path / "page.md")


def test_an_account_that_a_page_connects_is_a_stand_in(reader, tmp_path):
    (tmp_path / "page.md").write_text("""\
```console
$ nuntius provider connect twilio --set account_sid=AC… --set auth_token=TOKEN
$ nuntius provider test twilio
$ nuntius mailer test smtp --set host=smtp.example.com --set username=USER --set password=PASSWORD
$ nuntius gateway connect paystack --set secret_key=KEY
$ nuntius provider list
twilio …
```
""")
    follow(reader, tmp_path / "page.md")
