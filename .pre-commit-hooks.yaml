- id: certbound-check
  name: certbound check
  description: Fail if a displayed step of a LaTeX paper is suspect or refuted.
  entry: certbound check --flags-only --format lines
  language: python
  files: \.(tex|ltx)$
  require_serial: true
