"""promtool checks and tests the alert rules, and a real `/metrics` must have all that they name."""

import re
from pathlib import Path

import yaml
from prometheus_client.parser import text_string_to_metric_families

from tests.deployment.programs import DEPLOY, ROOT, output_of, program
from tests.support import mail
from tests.support.marks import on_sqlite
from tests.support.waiting import eventually

RULES_FILE = DEPLOY / "prometheus/nuntius-alerts.yml"
CASES_FILE = Path(__file__).with_name("alert_cases.yml")
RULES = yaml.safe_load(RULES_FILE.read_text())["groups"][0]["rules"]
CASES = yaml.safe_load(CASES_FILE.read_text())["tests"]

_SELECTOR = re.compile(r"(nuntius_\w+)(?:\{(.*?)\})?")
_MATCHER = re.compile(r'(\w+)=~?"(.*?)"')


def test_promtool_accepts_the_files_and_each_alert_fires_when_it_should():
    promtool = program("promtool", "promtool (before Debian 13: prometheus)")

    output_of(promtool, "check", "config", "--syntax-only", DEPLOY / "prometheus/prometheus.yml")
    output_of(promtool, "check", "rules", "--lint-fatal", RULES_FILE)
    output_of(promtool, "test", "rules", CASES_FILE)


def test_every_alert_is_seen_both_quiet_and_firing_and_is_in_the_manual():
    checks = [check for case in CASES for check in case["alert_rule_test"]]
    seen = {(check["alertname"], "exp_alerts" in check) for check in checks}
    in_the_manual = re.findall(r"\| `(Nuntius\w+)`", (ROOT / "docs/deploying.md").read_text())

    assert seen == {(rule["alert"], fires) for rule in RULES for fires in (True, False)}
    assert in_the_manual == [rule["alert"] for rule in RULES]


@on_sqlite
def test_a_real_scrape_has_every_metric_label_and_value_that_is_named(service, school, twilio):
    service.reconfigure(metrics_token="for-prometheus")
    samples = _scrape_in_trouble(service, school, twilio)

    for rule in RULES:
        for name, matchers in _SELECTOR.findall(rule["expr"]):
            found = [sample.labels for sample in samples if sample.name == name]
            assert found, name
            for label, pattern in _MATCHER.findall(matchers):
                for choice in pattern.split("|"):
                    assert any(re.fullmatch(choice, it[label]) for it in found), (name, choice)
            quoted = re.findall(r"\$labels\.(\w+)", rule["annotations"]["summary"])
            assert set(quoted) <= found[0].keys() or name == "nuntius_sending"


def _scrape_in_trouble(service, school, twilio):
    def scrape():
        answer = service.http.get("/metrics", headers={"Authorization": "Bearer for-prometheus"})
        return [
            it for family in text_string_to_metric_families(answer.text) for it in family.samples
        ]

    service.run("check")  # notes the balance
    service.start_sending()
    twilio.script("drop", "bad_key")
    school.until(school.text(), "unknown")
    school.text()
    eventually(lambda: any(it.labels.get("state") == "resting" for it in scrape()))
    service.stop_sending()
    school.text()
    service.run("product", "add", "clinic", "--name", "Clinic", "--domain", "clinic.example")
    service.run("mailer", "connect", "log", "files")
    mail.send(service.add_client("Adenta Clinic", "clinic"))
    service.sql("ALTER TABLE alembic_version RENAME TO elsewhere")
    assert service.http.get("/healthz").is_server_error
    service.sql("ALTER TABLE elsewhere RENAME TO alembic_version")
    return scrape()
