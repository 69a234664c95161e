# Alerts on what XTableSparkSync --status --prometheus --max-lag prints.
groups:
  - name: xtable-status
    rules:
      - alert: XTableTableLate
        expr: xtable_mirror_late == 1
        labels:
          severity: warning
        annotations:
          summary: "The {{ $labels.target }} mirror of {{ $labels.table }} is late"
          description: It is missing, or further behind than --max-lag allows. Check the job that writes the table, or sync it.
      - alert: XTableTableHeld
        expr: xtable_mirror_state{state="HELD"} == 1
        labels:
          severity: warning
        annotations:
          summary: "The {{ $labels.target }} mirror of {{ $labels.table }} is held: {{ $labels.code }}"
          description: A held mirror breaks once the source cleans up its files. CALL xtable.status() has the remedy.
      - alert: XTableTableUnreadable
        expr: xtable_mirror_state{state=~"BROKEN|FAILED|NO_SOURCE"} == 1
        labels:
          severity: critical
        annotations:
          summary: "{{ $labels.table }} or its mirror cannot be read: {{ $labels.state }}"
          description: CALL xtable.status() has the cause.
