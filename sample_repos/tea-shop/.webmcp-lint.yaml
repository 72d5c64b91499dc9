extends: camel-case
target: preview
