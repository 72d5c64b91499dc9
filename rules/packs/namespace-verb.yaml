# House style: namespace.verb names, complete definitions, and results in the MCP shape.
rules:
  name-style:
    style: namespace.verb
  missing-input-schema:
    always: true
  missing-required: warning
  missing-property-description: warning
  incomplete-description: warning
  missing-destructive-hint: warning
  result-shape:
    severity: warning
    shape: mcp
