name: webmcp-lint
description: Check the tools that pages offer to AI agents through WebMCP.
branding:
  icon: check-circle
  color: blue

inputs:
  paths:
    description: Files and folders to lint, one on each line.
    default: .
  config:
    description: A config file to use in place of the nearest .webmcp-lint.yaml.
    default: ""
  preset:
    description: recommended, strict or portable.
    default: ""
  fail-on:
    description: The lowest severity that fails the job (error, warning, info or never).
    default: error
  baseline:
    description: A baseline file, whose findings are hidden.
    default: ""
  diff-base:
    description: A git revision, or a range such as origin/main...HEAD. Breaking changes since the merge base fail the job.
    default: ""
  probe:
    description: Addresses to load in the runner's browser, one on each line. Their tools are held against the paths.
    default: ""
  as-visitor:
    description: Set to true to probe with the browser's WebMCP flag off, so that each page needs a valid trial token.
    default: "false"
  upload-sarif:
    description: Set to true to upload the findings to code scanning.
    default: "false"

outputs:
  sarif-file:
    description: The path of the SARIF report.
    value: ${{ steps.lint.outputs.sarif-file }}

runs:
  using: composite
  steps:
    - id: python
      uses: actions/setup-python@v6
      with:
        python-version: "3.12"
        update-environment: false

    - name: Install webmcp-lint
      shell: bash
      env:
        PYTHON: ${{ steps.python.outputs.python-path }}
      run: |
        "$PYTHON" -m venv "$RUNNER_TEMP/webmcp-lint"
        if [ -d "$RUNNER_TEMP/webmcp-lint/Scripts" ]; then bin=Scripts; else bin=bin; fi
        "$RUNNER_TEMP/webmcp-lint/$bin/python" -m pip install --quiet "$GITHUB_ACTION_PATH"
        echo "WEBMCP_LINT=$RUNNER_TEMP/webmcp-lint/$bin/webmcp-lint" >> "$GITHUB_ENV"

    - id: lint
      name: Lint
      shell: bash
      env:
        INPUT_PATHS: ${{ inputs.paths }}
        INPUT_CONFIG: ${{ inputs.config }}
        INPUT_PRESET: ${{ inputs.preset }}
        INPUT_FAIL_ON: ${{ inputs.fail-on }}
        INPUT_BASELINE: ${{ inputs.baseline }}
        INPUT_DIFF_BASE: ${{ inputs.diff-base }}
        INPUT_PROBE: ${{ inputs.probe }}
        INPUT_AS_VISITOR: ${{ inputs.as-visitor }}
      run: |
        paths=(--)
        while IFS= read -r path; do
          if [ -n "$path" ]; then paths+=("$path"); fi
        done <<< "$INPUT_PATHS"
        options=(
          "--fail-on=$INPUT_FAIL_ON"
          ${INPUT_CONFIG:+"--config=$INPUT_CONFIG"}
          ${INPUT_PRESET:+"--preset=$INPUT_PRESET"}
          ${INPUT_BASELINE:+"--baseline=$INPUT_BASELINE"}
        )
        # The job fails in the last step, so that the upload comes first.
        status=0
        "$WEBMCP_LINT" check --format=github "${options[@]}" "${paths[@]}" || status=$?
        sarif="$RUNNER_TEMP/webmcp-lint.sarif"
        rm -f "$sarif"
        "$WEBMCP_LINT" check --format=sarif "--output=$sarif" "${options[@]}" "${paths[@]}" > /dev/null 2>&1 || true
        if [ -f "$sarif" ]; then echo "sarif-file=$sarif" >> "$GITHUB_OUTPUT"; fi
        addresses=()
        while read -r address; do
          if [ -n "$address" ]; then addresses+=("$address"); fi
        done <<< "$INPUT_PROBE"
        if [ ${#addresses[@]} -gt 0 ]; then
          # These findings stay out of the SARIF file: code scanning refuses an address as a place.
          probing=(--format=github "${options[@]}")
          for path in "${paths[@]:1}"; do probing+=("--source=$path"); done
          if [ "$INPUT_AS_VISITOR" = true ]; then probing+=(--as-visitor); fi
          "$WEBMCP_LINT" probe "${probing[@]}" -- "${addresses[@]}" || status=$?
        fi
        if [ -n "$INPUT_DIFF_BASE" ]; then
          changes="$RUNNER_TEMP/webmcp-lint.md"
          : > "$changes"
          comparing=(--format=markdown "--output=$changes" ${INPUT_CONFIG:+"--config=$INPUT_CONFIG"})
          # A branch is not blamed for what its base gained. A range or a saved list stands as it is.
          if [ ! -f "$INPUT_DIFF_BASE" ] && [[ "$INPUT_DIFF_BASE" != *..* ]]; then
            if git merge-base -- "$INPUT_DIFF_BASE" HEAD > /dev/null 2>&1; then
              comparing+=(--merge-base)
            else
              echo "::notice title=webmcp-lint::No merge base was found, so diff-base is compared as it stands. In a shallow clone, set fetch-depth: 0 on actions/checkout."
            fi
          fi
          "$WEBMCP_LINT" diff "${comparing[@]}" -- "$INPUT_DIFF_BASE" "${paths[@]:1}" || status=$?
          cat "$changes" >> "$GITHUB_STEP_SUMMARY"
        fi
        echo "status=$status" >> "$GITHUB_OUTPUT"

    - name: Upload SARIF
      if: inputs.upload-sarif == 'true' && steps.lint.outputs.sarif-file != ''
      uses: github/codeql-action/upload-sarif@v4
      with:
        sarif_file: ${{ steps.lint.outputs.sarif-file }}
        category: webmcp-lint

    - name: Pass or fail
      shell: bash
      env:
        STATUS: ${{ steps.lint.outputs.status }}
      run: exit "$STATUS"
