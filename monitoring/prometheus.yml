global:
  scrape_interval: 15s
  evaluation_interval: 15s

rule_files:
  - alerts.yml

scrape_configs:
  - job_name: spark-drivers
    metrics_path: /metrics/prometheus/
    static_configs:
      - targets: ["127.0.0.1:4040"]
    # Spark puts the application's id into each name. These rules make it a label, and give the
    # series the names that alerts.yml and the dashboard use. Spark's own series stay as they are.
    metric_relabel_configs:
      - source_labels: [__name__]
        regex: metrics_(.+)_driver_xtable_.+
        target_label: app
        replacement: $1
      - source_labels: [__name__]
        regex: metrics_.+_driver_xtable_syncs_(.+)_Count
        target_label: outcome
        replacement: $1
      - source_labels: [__name__]
        regex: metrics_.+_driver_xtable_files_(.+)_Count
        target_label: change
        replacement: $1
      - source_labels: [__name__]
        regex: metrics_.+_driver_xtable_duration_millis_(50|95|99)thPercentile
        target_label: quantile
        replacement: 0.$1
      - source_labels: [__name__]
        regex: metrics_.+_driver_xtable_holds_(.+)_Value
        target_label: code
        replacement: $1
      - source_labels: [__name__]
        regex: metrics_.+_driver_xtable_holds_.+_Value
        target_label: __name__
        replacement: xtable_holds
      - source_labels: [__name__]
        regex: metrics_.+_driver_xtable_(syncs|files)_.+_Count
        target_label: __name__
        replacement: xtable_${1}_total
      - source_labels: [__name__]
        regex: metrics_.+_driver_xtable_sync_millis_Count
        target_label: __name__
        replacement: xtable_sync_milliseconds_total
      - source_labels: [__name__]
        regex: metrics_.+_driver_xtable_duration_millis_(50|95|99)thPercentile
        target_label: __name__
        replacement: xtable_sync_duration_milliseconds
      - source_labels: [__name__]
        regex: metrics_.+_driver_xtable_(.+)_Value
        target_label: __name__
        replacement: xtable_$1
