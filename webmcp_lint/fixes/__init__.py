"""From the intents that rules name to edits, made on the syntax tree."""
