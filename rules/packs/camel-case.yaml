# House style: camelCase names, complete definitions, and errors returned as values.
rules:
  name-style:
    style: camelCase
  missing-input-schema:
    always: true
  missing-required: warning
  missing-property-description: warning
  incomplete-description: warning
  missing-destructive-hint: warning
  throws-error: warning
