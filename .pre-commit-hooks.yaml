# `files` and not `types`, as pre-commit has no type for .mts, .cts or most templates.
# `verbose` shows the warnings of a run that passes.
- id: webmcp-lint
  name: webmcp-lint
  description: Check the tools that pages offer to AI agents through WebMCP.
  entry: webmcp-lint check --force-exclude
  language: python
  files: &sources '(?i)(\.([cm]?[jt]s|[jt]sx|x?html|htm|vue|svelte|astro|php|phtml|twig|jinja2?|j2|njk|erb|ejs|liquid|hbs|handlebars|mustache|gohtml|tmpl|tpl|jsp|cshtml|razor|h?eex|pug|jade|haml|slim|coffee)|(^|/)\.webmcp-lint\.ya?ml)$'
  require_serial: true
  verbose: true

- id: webmcp-lint-fix
  name: webmcp-lint --fix
  description: Check WebMCP tools, and apply the safe fixes.
  entry: webmcp-lint check --force-exclude --fix
  language: python
  files: *sources
  require_serial: true
  verbose: true
