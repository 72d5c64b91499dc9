name: webmcp-lint
description: Check the tools that pages offer to AI agents through WebMCP.
branding:
  icon: check-circle
  color: blue

inputs:
  paths:
    description: Files, folders and globs to lint, one on each line.
    default: .
  config:
    description: A config file to use in place of the nearest .webmcp-lint.yaml.
    default: ""
  preset:
    description: recommended, strict or portable.
    default: ""
  fail-on:
    description: The lowest severity that fails the job (error, warning, info or never), in place of the config's.
    default: ""
  baseline:
    description: A baseline file, whose findings are hidden, in place of the config's.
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
  category:
    description: The upload's category in code scanning. Each upload of one job needs its own.
    default: webmcp-lint

outputs:
  sarif-file:
    description: The path of the SARIF report.
    value: ${{ steps.lint.outputs.sarif-file }}

runs:
  using: composite
  steps:
    - id: python
      uses: actions/setup-python@v6
      # It has builds for few systems. The next step falls back on the job's own Python.
      continue-on-error: true
      with:
        python-version: "3.12"
        update-environment: false

    - name: Install webmcp-lint
      shell: bash
      env:
        PYTHON: ${{ steps.python.outputs.python-path }}
      run: |
        is_usable() { "$1" -c 'import sys; sys.exit(sys.version_info < (3, 11))' > /dev/null 2>&1; }
        # That Python finds its library by itself only where GitHub's own runners keep it.
        libraries="${PYTHON%/*/*}/lib"
        search_path="$libraries${LD_LIBRARY_PATH:+:$LD_LIBRARY_PATH}"
        if LD_LIBRARY_PATH="$search_path" is_usable "$PYTHON"; then
          export LD_LIBRARY_PATH="$search_path"
        elif is_usable python3; then
          # A container's C library may be too old for it.
          PYTHON=python3
        else
          echo "::error title=webmcp-lint::No Python 3.11 or newer runs in this job. Install python3, or use the npm package."
          exit 2
        fi
        home="$RUNNER_TEMP/webmcp-lint"
        pip=(-m pip)
        if "$PYTHON" -c 'import ensurepip' 2> /dev/null; then
          "$PYTHON" -m venv "$home"
        else
          # Debian's Python comes without pip. The other's is plain Python code.
          "$PYTHON" -m venv --without-pip "$home"
          wheels=("$libraries"/python3*/ensurepip/_bundled/pip-*.whl)
          if [ ! -f "${wheels[0]}" ]; then
            echo "::error title=webmcp-lint::This job's Python has no pip. Install python3-venv, or use the npm package."
            exit 2
          fi
          pip=("${wheels[0]}/pip")
        fi
        if [ -d "$home/Scripts" ]; then bin=Scripts; else bin=bin; fi
        "$home/$bin/python" "${pip[@]}" install --quiet "$GITHUB_ACTION_PATH"
        # The job's later steps keep their own search path.
        printf '#!/usr/bin/env bash\nLD_LIBRARY_PATH=%q exec %q "$@"\n' "${LD_LIBRARY_PATH:-}" "$home/$bin/webmcp-lint" > "$home/run"
        chmod +x "$home/run"
        echo "WEBMCP_LINT=$home/run" >> "$GITHUB_ENV"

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
        INPUT_CATEGORY: ${{ inputs.category }}
      run: |
        paths=(--)
        while IFS= read -r path; do
          if [ -n "$path" ]; then paths+=("$path"); fi
        done <<< "$INPUT_PATHS"
        options=(
          --format=github
          ${INPUT_FAIL_ON:+"--fail-on=$INPUT_FAIL_ON"}
          ${INPUT_CONFIG:+"--config=$INPUT_CONFIG"}
          ${INPUT_PRESET:+"--preset=$INPUT_PRESET"}
          ${INPUT_BASELINE:+"--baseline=$INPUT_BASELINE"}
        )
        # The job fails in the last step, so that the upload comes first.
        status=0
        name="${INPUT_CATEGORY:-webmcp-lint}"
        sarif="$RUNNER_TEMP/${name//[^A-Za-z0-9_-]/_}.sarif"
        rm -f "$sarif"
        "$WEBMCP_LINT" check "--sarif-output=$sarif" "${options[@]}" "${paths[@]}" || status=$?
        if [ -f "$sarif" ]; then echo "sarif-file=$sarif" >> "$GITHUB_OUTPUT"; fi
        addresses=()
        while read -r address; do
          if [ -n "$address" ]; then addresses+=("$address"); fi
        done <<< "$INPUT_PROBE"
        if [ ${#addresses[@]} -gt 0 ]; then
          # These findings stay out of the SARIF file: code scanning refuses an address as a place.
          probing=("${options[@]}")
          for path in "${paths[@]:1}"; do probing+=("--source=$path"); done
          if [ "$INPUT_AS_VISITOR" = true ]; then probing+=(--as-visitor); fi
          "$WEBMCP_LINT" probe "${probing[@]}" -- "${addresses[@]}" || status=$?
        fi
        if [ -n "$INPUT_DIFF_BASE" ]; then
          # In a container, the checkout belongs to another user, and git would refuse to read it.
          count="${GIT_CONFIG_COUNT:-0}"
          export "GIT_CONFIG_KEY_$count=safe.directory" "GIT_CONFIG_VALUE_$count=${GITHUB_WORKSPACE:-$PWD}"
          export GIT_CONFIG_COUNT=$((count + 1))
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
        category: ${{ inputs.category }}

    - name: Pass or fail
      shell: bash
      env:
        STATUS: ${{ steps.lint.outputs.status }}
      run: exit "$STATUS"
