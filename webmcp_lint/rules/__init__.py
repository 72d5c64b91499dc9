"""The rules: one folder for each category, one module for each rule."""
