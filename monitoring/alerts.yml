groups:
  - name: xtable
    rules:
      - alert: XTableMirrorHeld
        expr: xtable_mirrors_held > 0
        for: 5m
        labels:
          severity: warning
        annotations:
          summary: "{{ $value }} mirrors of {{ $labels.app }} are held"
          description: A held mirror breaks once the source cleans up its files. xtable_holds has the code, and the driver's XTable tab the remedy.
      - alert: XTableSyncFailing
        expr: xtable_mirrors_failed > 0
        for: 10m
        labels:
          severity: critical
        annotations:
          summary: "{{ $value }} mirrors of {{ $labels.app }} keep failing to sync"
          description: The driver's XTable tab and log have the cause. CALL xtable.doctor() checks storage.
      - alert: XTableMirrorLagging
        expr: xtable_lag_seconds > 1800
        for: 5m
        labels:
          severity: warning
        annotations:
          summary: "A mirror of {{ $labels.app }} is {{ $value | humanizeDuration }} behind"
          description: A sync hangs, keeps failing or is held. CALL xtable.status() names the table.
      - alert: XTableMirrorNotPublished
        expr: xtable_mirrors_unpublished > 0
        for: 10m
        labels:
          severity: warning
        annotations:
          summary: "{{ $value }} mirrors of {{ $labels.app }} cannot be published to a catalog"
          description: Readers of the catalog see an older version, or none. CALL xtable.doctor() checks each catalog.
