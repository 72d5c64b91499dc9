# Every key that the first release had.
extends: [kit/team.yaml, house-rules]
preset: strict
target: current
max-file-size: 20000
exclude: [legacy/, "*.generated.js"]
rules:
  missing-input-schema: off
  text-too-long: warning
  missing-destructive-hint: info
  name-style: { severity: error, style: snake_case }
overrides:
  - files: [demos/]
    target: preview
    preset: portable
    rules: { generic-name: off }
house-rules:
  - id: loans-have-titles
    message: Give each loan tool a title.
    severity: error
    tools: "*_loan?"
    schema: { $ref: "#/$defs/titled", $defs: { titled: { required: [title] } } }
libraries:
  - package: "@desk/agent"
    export: offerTools
    shape: list
    argument: 0
    key: tools
    execute: handler
    schema: input
    converts-zod: true
