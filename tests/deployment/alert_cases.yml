# For `promtool test rules`. There is one value a minute, unless a case gives an interval.
rule_files: [../../deploy/prometheus/nuntius-alerts.yml]

tests:
  - name: A restart is not an outage
    interval: 1m
    input_series:
      - {series: 'up{job="nuntius"}', values: 1 0 0 1 1 0x5}
      - {series: nuntius_sending, values: 1 0 0 1 1 0x5}
    alert_rule_test:
      - {alertname: NuntiusDown, eval_time: 2m}
      - {alertname: NuntiusNotSending, eval_time: 2m}
      - alertname: NuntiusDown
        eval_time: 8m
        exp_alerts:
          - exp_labels: {severity: critical}
            exp_annotations: {summary: Nuntius or its database is not answering.}
      - alertname: NuntiusNotSending
        eval_time: 8m
        exp_alerts:
          - exp_labels: {severity: critical}
            exp_annotations: {summary: "Messages are being accepted, but no process is sending them."}

  - name: Callers' own mistakes are not server errors
    interval: 1m
    input_series:
      - {series: 'nuntius_requests_total{status="422"}', values: 0+90x30}
      - {series: 'nuntius_requests_total{status="500"}', values: 0x10 10+10x19}
    alert_rule_test:
      - {alertname: NuntiusServerErrors, eval_time: 10m}
      - alertname: NuntiusServerErrors
        eval_time: 25m
        exp_alerts:
          - exp_labels: {severity: critical}
            exp_annotations: {summary: 10% of requests end in a server error.}

  - name: A product's slow webhook is not a backlog
    interval: 1m
    input_series:
      - {series: 'nuntius_oldest_waiting_seconds{lane="sms"}', values: 0+60x30}
      - {series: 'nuntius_oldest_waiting_seconds{lane="webhook:1"}', values: 9000x30}
    alert_rule_test:
      - {alertname: NuntiusBacklog, eval_time: 19m}
      - alertname: NuntiusBacklog
        eval_time: 21m
        exp_alerts:
          - exp_labels: {severity: warning, lane: sms}
            exp_annotations: {summary: The oldest sms message has waited 21m 0s.}

  - name: Only the operator's own accounts count
    interval: 1m
    input_series:
      - {series: 'nuntius_account_health{channel="sms", account="twilio", state="resting"}', values: 1x15}
      - {series: 'nuntius_account_health{channel="sms", account="arkesel", state="paused"}', values: 1x15}
      - {series: 'nuntius_account_health{channel="mail", organisation="org_1", state="resting"}', values: 1x15}
    alert_rule_test:
      - {alertname: NuntiusAccountResting, eval_time: 9m}
      - alertname: NuntiusAccountResting
        eval_time: 10m
        exp_alerts:
          - exp_labels: {severity: warning, channel: sms, account: twilio, state: resting}
            exp_annotations: {summary: "The sms account twilio keeps failing, and takes no messages."}

  - name: A balance counts by its pace, whatever its unit
    interval: 5m
    input_series:
      - {series: 'nuntius_account_balance{account="arkesel"}', values: 720-1x200}
      - {series: 'nuntius_account_balance{account="twilio"}', values: 41x200}
    alert_rule_test:
      - {alertname: NuntiusBalanceRunningOut, eval_time: 11h}
      - alertname: NuntiusBalanceRunningOut
        eval_time: 14h
        exp_alerts:
          - exp_labels: {severity: warning, account: arkesel}
            exp_annotations: {summary: "At today's pace, the account arkesel runs out within two days."}

  - name: New unknown texts count, even a provider's first, and old ones do not
    interval: 1m
    input_series:
      - {series: 'nuntius_sending{job="nuntius"}', values: 1x45}
      - {series: 'nuntius_texts_total{job="nuntius", provider="twilio", state="unknown"}', values: 7x19 10x25}
      - {series: 'nuntius_texts_total{job="nuntius", provider="arkesel", state="unknown"}', values: _x20 2x25}
    alert_rule_test:
      - {alertname: NuntiusUnknownTexts, eval_time: 5m}
      - alertname: NuntiusUnknownTexts
        eval_time: 21m
        exp_alerts:
          - exp_labels: {severity: warning, job: nuntius, provider: twilio, state: unknown}
            exp_annotations: {summary: twilio left 3 texts unknown in 15 minutes. They will not be sent again.}
          - exp_labels: {severity: warning, job: nuntius, provider: arkesel, state: unknown}
            exp_annotations: {summary: arkesel left 2 texts unknown in 15 minutes. They will not be sent again.}
      - {alertname: NuntiusUnknownTexts, eval_time: 40m}

  - name: Work that stays set aside
    interval: 1m
    input_series:
      - {series: nuntius_set_aside, values: 0x9 1x10}
    alert_rule_test:
      - {alertname: NuntiusWorkSetAside, eval_time: 9m}
      - alertname: NuntiusWorkSetAside
        eval_time: 15m
        exp_alerts:
          - exp_labels: {severity: warning}
            exp_annotations: {summary: Some work raised an error and was set aside. Run `nuntius set-aside list`.}
