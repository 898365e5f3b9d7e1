# Add these two parts to your own prometheus.yml.
rule_files:
  - nuntius-alerts.yml

scrape_configs:
  - job_name: nuntius
    authorization:
      credentials_file: /etc/prometheus/nuntius-token # holds NUNTIUS_METRICS_TOKEN
    static_configs:
      # Any web process gives the whole install's figures, so list only one.
      - targets: ["127.0.0.1:8000"]
