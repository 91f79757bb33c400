groups:
  - name: pagefold
    rules:
      - alert: PagefoldStageWithoutWorker
        expr: absent(pagefold_partitions{stage="extract"} > 0) or absent(pagefold_partitions{stage="match"} > 0)
        for: 2m
        labels: {severity: critical}
        annotations:
          summary: A stage has no worker. If workers keep exiting, the last lines of their log say why.

      - alert: PagefoldStageHeldUp
        expr: pagefold_ready == 0 or pagefold_silence_seconds > 60
        for: 2m
        labels: {severity: critical}
        annotations:
          summary: "{{ $labels.stage }} on {{ $labels.instance }} is held up. Its /ready says by what."

      - alert: PagefoldFallingBehind
        expr: sum by (stage) (pagefold_lag_messages) > 600 * sum by (stage) (rate(pagefold_messages_total[10m]))
        for: 15m
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.stage }} is more than ten minutes behind. Add workers, or shards for match."

      - alert: PagefoldRefusingInput
        expr: >-
          sum(rate(pagefold_dead_letters_total[15m]))
          > 0.01 * sum(rate(pagefold_messages_total{stage="extract"}[15m]))
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: Over 1% of the input is refused. `pagefold dead-letters` says why.

      - alert: PagefoldTemplateNoLongerFits
        expr: min by (site) (pagefold_template_fit) < 0.5
        for: 1h
        labels: {severity: warning}
        annotations:
          summary: "Most pages of {{ $labels.site }} fit no template. See `pagefold templates`."

      - alert: PagefoldPagesWithoutRecords
        expr: >-
          sum(rate(pagefold_inputs_total{kind="pages without a record"}[1h]))
          > 0.5 * sum(rate(pagefold_inputs_total{kind="pages"}[1h]))
        for: 30m
        labels: {severity: warning}
        annotations:
          summary: Most pages give no record. A site may have changed its layout, or be blocking the crawler.
