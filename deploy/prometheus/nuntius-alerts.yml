groups:
  - name: nuntius
    rules:
      - alert: NuntiusDown
        expr: absent(up{job="nuntius"} == 1)
        for: 3m # longer than a graceful restart
        labels: {severity: critical}
        annotations:
          summary: Nuntius or its database is not answering.

      - alert: NuntiusNotSending
        expr: nuntius_sending == 0
        for: 3m
        labels: {severity: critical}
        annotations:
          summary: Messages are being accepted, but no process is sending them.

      - alert: NuntiusServerErrors
        expr: |
          sum(rate(nuntius_requests_total{status=~"5.."}[5m]))
            / sum(rate(nuntius_requests_total[5m])) > 0.02
        for: 5m
        labels: {severity: critical}
        annotations:
          summary: "{{ $value | humanizePercentage }} of requests end in a server error."

      - alert: NuntiusBacklog
        # A text expires after waiting for an hour.
        expr: nuntius_oldest_waiting_seconds{lane=~"sms|mail"} > 15 * 60
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: "The oldest {{ $labels.lane }} message has waited {{ $value | humanizeDuration }}."

      - alert: NuntiusAccountResting
        # An organisation's own account is theirs to put right.
        expr: nuntius_account_health{state="resting", organisation=""} == 1
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: "The {{ $labels.channel }} account {{ $labels.account }} keeps failing, and takes no messages."

      - alert: NuntiusBalanceRunningOut
        expr: predict_linear(nuntius_account_balance[1d], 2 * 86400) <= 0
        for: 1h
        labels: {severity: warning}
        annotations:
          summary: "At today's pace, the account {{ $labels.account }} runs out within two days."

      - alert: NuntiusUnknownTexts
        # A provider's first unknown text starts a new series, which `increase` would miss. So the
        # count is compared with that of 15 minutes ago, or with 0 if a scrape then had none.
        expr: |
          (nuntius_texts_total{state="unknown"} - nuntius_texts_total{state="unknown"} offset 15m > 0)
          or
          (
            (nuntius_texts_total{state="unknown"} unless nuntius_texts_total{state="unknown"} offset 15m)
            and on (job) nuntius_sending offset 15m
          )
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.provider }} left {{ $value }} texts unknown in 15 minutes. They will not be sent again."

      - alert: NuntiusWorkSetAside
        expr: nuntius_set_aside > 0
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: Some work raised an error and was set aside. Run `nuntius set-aside list`.
