import os
import re
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).parents[2]


def run(*arguments, **environment):
    ran = subprocess.run(
        [sys.executable, *arguments],
        cwd=ROOT,
        env=os.environ | environment,
        capture_output=True,
        text=True,
    )
    assert ran.returncode == 0, ran.stdout + ran.stderr
    return ran.stdout


def keys_of(product):
    given = {"URL": product.service.url, "KEY": product.key, "ORGANISATION": product.organisation}
    return {f"NUNTIUS_{name}": value for name, value in given.items()}


def test_the_bookshop_tells_its_reader_once_however_often_it_runs(school, twilio, smtp, serving):
    for _ in range(2):
        printed = run("examples/bookshop.py", **keys_of(school))

    assert printed.splitlines() == [
        *("email: sent", "inbox: sent", "sms: sent"),
        "Unread: order_shipped {'order': 42, 'title': 'Anowa'}",
    ]
    assert [each.body for each in twilio.received] == ["Order 42 has shipped: Anowa."]
    [email] = smtp.received
    assert "Ama Owusu, Anowa is on its way." in email.text


def test_the_bookshops_own_test_passes_with_no_server():
    assert "1 passed" in run("-m", "pytest", "examples", "-p", "no:cacheprovider")


def test_the_manuals_walk_works_as_written(school, twilio, smtp, serving):
    walk = (ROOT / "docs/client.md").read_text().split("\n## ")[1]

    run("-c", "\n".join(re.findall(r"```python\n(.*?)```", walk, re.DOTALL)), **keys_of(school))

    assert [each.body for each in twilio.received] == ["Order 42 has shipped."]
    assert [each.message["Subject"] for each in smtp.received] == ["Order 42"]
