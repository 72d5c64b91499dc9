name: Release
on:
  push:
    tags: ["v*"]
permissions:
  contents: read

jobs:
  build:
    strategy:
      fail-fast: false
      matrix:
        # A Linux build needs a C library at least as new as its builder's, hence the old Ubuntu.
        include:
          - { platform: linux-x64, runner: ubuntu-22.04 }
          - { platform: linux-arm64, runner: ubuntu-22.04-arm }
          - { platform: darwin-arm64, runner: macos-15 }
          - { platform: darwin-x64, runner: macos-15-intel }
          - { platform: win32-x64, runner: windows-2025 }
    name: ${{ matrix.platform }}
    runs-on: ${{ matrix.runner }}
    defaults:
      run:
        shell: bash
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - uses: actions/setup-python@v6
        with:
          python-version: "3.12"
      - uses: actions/setup-node@v5
        with:
          node-version: 22
      - name: Check the tag and the repository's address
        run: |
          python - <<'END'
          import os
          from webmcp_lint.model import product

          home = "{GITHUB_SERVER_URL}/{GITHUB_REPOSITORY}".format_map(os.environ)
          given = os.environ["GITHUB_REF_NAME"], home.lower()
          wanted = f"v{product.VERSION}", product.REPOSITORY.lower()
          if given != wanted:
              raise SystemExit(f"This is {given}, and webmcp_lint/model/product.py says {wanted}.")
          END
      - run: python packaging/build --release dist
      - run: node packaging/smoke.mjs dist
      - uses: actions/upload-artifact@v5
        with:
          name: ${{ matrix.platform }}
          # Each job packs the launcher. Only Linux's is kept, as Windows would change its line ends.
          path: ${{ matrix.platform == 'linux-x64' && 'dist' || format('dist/*-{0}-*', matrix.platform) }}
          if-no-files-found: error

  release:
    needs: build
    runs-on: ubuntu-latest
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v6
        with:
          path: dist
          merge-multiple: true
      - name: Attach the packages to the tag's release
        env:
          GH_TOKEN: ${{ github.token }}
          GH_REPO: ${{ github.repository }}
        run: |
          if gh release view "$GITHUB_REF_NAME" > /dev/null 2>&1; then
            gh release upload "$GITHUB_REF_NAME" dist/* --clobber
          else
            gh release create "$GITHUB_REF_NAME" dist/* --verify-tag --generate-notes
          fi
