# Rules of your own: every tool whose name matches `tools` must satisfy `schema`.
house-rules:
  - id: admin-is-consequential
    message: Admin tools must set consequentialHint, so that the user is asked first.
    severity: error
    tools: "admin.*"
    schema:
      required: [annotations]
      properties:
        annotations:
          required: [consequentialHint]
          properties:
            consequentialHint: { const: true }
