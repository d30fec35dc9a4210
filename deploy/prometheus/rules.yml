# Recording rules and alerts for linklog. See docs/reference/monitoring.md, and run `make docs` after a change.
groups:
  # 99.999% of visits get an answer other than 503, over 30 days. Each alert needs a long
  # window, to be sure, and a short one, to end soon after the trouble does.
  - name: linklog-redirects
    rules:
      - record: linklog:visit_errors:ratio_rate5m
        expr: sum by (job) (rate(linklog_visits_total{status="503"}[5m])) / sum by (job) (rate(linklog_visits_total[5m]))
      - record: linklog:visit_errors:ratio_rate30m
        expr: sum by (job) (rate(linklog_visits_total{status="503"}[30m])) / sum by (job) (rate(linklog_visits_total[30m]))
      - record: linklog:visit_errors:ratio_rate1h
        expr: sum by (job) (rate(linklog_visits_total{status="503"}[1h])) / sum by (job) (rate(linklog_visits_total[1h]))
      - record: linklog:visit_errors:ratio_rate6h
        expr: sum by (job) (rate(linklog_visits_total{status="503"}[6h])) / sum by (job) (rate(linklog_visits_total[6h]))
      - record: linklog:visit_errors:ratio_rate3d
        expr: sum by (job) (rate(linklog_visits_total{status="503"}[3d])) / sum by (job) (rate(linklog_visits_total[3d]))
      - alert: LinklogRedirectsBurnFast
        expr: linklog:visit_errors:ratio_rate1h > 14.4 * 0.00001 and linklog:visit_errors:ratio_rate5m > 14.4 * 0.00001
        for: 2m
        labels: {severity: page}
        annotations:
          summary: Failed redirects took 2% of the month's budget in an hour.
          description: The share of 503s was 14.4 times the allowed 0.001% over both the last hour and the last 5 minutes.
      - alert: LinklogRedirectsBurnSteadily
        expr: linklog:visit_errors:ratio_rate6h > 6 * 0.00001 and linklog:visit_errors:ratio_rate30m > 6 * 0.00001
        for: 15m
        labels: {severity: page}
        annotations:
          summary: Failed redirects took 5% of the month's budget in 6 hours.
          description: The share of 503s was 6 times the allowed 0.001% over both the last 6 hours and the last 30 minutes.
      - alert: LinklogRedirectsBurnSlowly
        expr: linklog:visit_errors:ratio_rate3d > 0.00001 and linklog:visit_errors:ratio_rate6h > 0.00001
        for: 1h
        labels: {severity: ticket}
        annotations:
          summary: Failed redirects took 10% of the month's budget in 3 days.
          description: The share of 503s was above the allowed 0.001% over both the last 3 days and the last 6 hours.
      - alert: LinklogRedirectsSlow
        expr: histogram_quantile(0.99, sum by (job, le) (rate(linklog_visit_duration_seconds_bucket[5m]))) > 0.015
        for: 15m
        labels: {severity: ticket}
        annotations:
          summary: Over 1% of visits take more than 15 ms. Look at the cache tiers.

  - name: linklog-nodes
    rules:
      - alert: LinklogNodeDown
        expr: up{job=~"linklog.*"} == 0
        for: 2m
        labels: {severity: page}
        annotations:
          summary: A node can't be scraped, so the visits that it fails are not counted.
      - alert: LinklogTailStopped
        expr: linklog_tail_stopped == 1
        for: 2m
        labels: {severity: page}
        annotations:
          summary: A node can't follow the event log or read its view. Its log says why.
      - alert: LinklogTailFilling
        expr: linklog_tail_fullness_ratio > 0.75
        for: 5m
        labels: {severity: page}
        annotations:
          summary: The link projector is far behind, and commands will soon get 503.
      - alert: LinklogProjectionStopped
        expr: max without (partition) (linklog_projection_stopped) == 1
        for: 5m
        labels: {severity: page}
        annotations:
          summary: A projection is stopped. Run `linklog status`.
      - alert: LinklogProjectionBehind
        expr: max without (partition) (linklog_projection_lag_records) > 100000
        for: 15m
        labels: {severity: ticket}
        annotations:
          summary: A projection stays over 100,000 records behind the log. Add project nodes.
      - alert: LinklogCommandsFailing
        expr: sum by (job) (rate(linklog_commands_total{outcome=~"unavailable|unknown"}[5m])) / sum by (job) (rate(linklog_commands_total[5m])) > 0.01
        for: 5m
        labels: {severity: page}
        annotations:
          summary: Over 1% of commands find a store out of reach, or wait too long for their turn on one link.
      - alert: LinklogWritesShed
        expr: rate(linklog_writes_shed_total[5m]) > 0
        for: 10m
        labels: {severity: ticket}
        annotations:
          summary: A node keeps refusing writes for overload. Add write nodes.
      - alert: LinklogClicksSpooling
        expr: rate(linklog_clicks_spooled_total[5m]) > 0
        for: 15m
        labels: {severity: ticket}
        annotations:
          summary: Clicks go to the disk, as the click log is slow or unavailable.
      - alert: LinklogClicksDropped
        expr: increase(linklog_clicks_dropped_total[10m]) > 0
        labels: {severity: page}
        annotations:
          summary: Clicks are lost for lack of room in the buffer, the spool or the disk.
      - alert: LinklogDiskFilling
        expr: linklog_disk_free_bytes < 2 * linklog_disk_reserve_bytes
        for: 5m
        labels: {severity: ticket}
        annotations:
          summary: The data folder's disk is near its reserve, at which clicks are dropped. Free space, or set --click-retention.
      - alert: LinklogScansFailing
        expr: sum without (by) (rate(linklog_scans_total{outcome="failed"}[5m])) > 0
        for: 30m
        labels: {severity: ticket}
        annotations:
          summary: The scanner gets no verdict on some destinations.
      - alert: LinklogPurgesFailing
        expr: rate(linklog_purges_total{outcome="failed"}[2m]) > 0
        for: 3m
        labels: {severity: page}
        annotations:
          summary: The CDN refuses purges, so suspended links may still redirect.
      - alert: LinklogCheckpointStale
        expr: min by (job) (linklog_tlog_checkpoint_age_seconds) > 60
        for: 5m
        labels: {severity: ticket}
        annotations:
          summary: The transparency log signs no new checkpoint, so new events can't be proved. A write node's log says why.
      - alert: LinklogWitnessRefusing
        expr: max by (job, witness) (linklog_tlog_witness_refusing) == 1
        for: 10m
        labels: {severity: ticket}
        annotations:
          summary: A witness does not cosign. It is out of reach, lacks the log's key, or has seen a fork. A write node's log says which.
      - alert: LinklogKeysRunningOut
        expr: min by (job) (linklog_keys_left) < 0.1 * 62 ^ 7
        for: 1h
        labels: {severity: ticket}
        annotations:
          summary: Under 10% of the generated keys are left.
      - alert: LinklogCertificateExpiring
        expr: linklog_tls_certificate_expiry_timestamp_seconds - time() < 7 * 86400
        for: 1h
        labels: {severity: ticket}
        annotations:
          summary: A node's TLS certificate expires within a week.

  # A receiver that fails is its owner's concern, until the webhook is paused or loses clicks.
  - name: linklog-webhooks
    rules:
      - alert: LinklogWebhooksHeldUp
        expr: rate(linklog_webhook_errors_total[5m]) > 0
        for: 10m
        labels: {severity: page}
        annotations:
          summary: A scan node can't deliver webhooks, because a store is unavailable or it lacks the secret key. Its log says why.
      - alert: LinklogWebhooksSlow
        expr: histogram_quantile(0.9, sum by (job, le) (rate(linklog_webhook_delay_seconds_bucket[5m]))) > 5
        for: 15m
        labels: {severity: ticket}
        annotations:
          summary: Over 10% of deliveries to healthy webhooks start more than 5 seconds late. Look at the node's CPU and the receivers' speed.
      - alert: LinklogWebhookPaused
        expr: increase(linklog_webhook_pauses_total[1h]) > 0
        labels: {severity: ticket}
        annotations:
          summary: A webhook was paused for its receiver's failures. Run `linklog webhooks list`.
      - alert: LinklogWebhookGap
        expr: increase(linklog_webhook_gaps_total[1h]) > 0
        labels: {severity: ticket}
        annotations:
          summary: The click retention dropped clicks before a webhook was sent them.
