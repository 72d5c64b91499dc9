rules:
  too-many-tools: { max: 5 }
