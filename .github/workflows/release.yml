# A tag such as v0.2.0 builds the wheels and the npm package, and drafts a release with them.
name: release
on:
  push:
    tags: ["v*"]
  workflow_dispatch:
permissions:
  contents: read

jobs:
  wheel:
    strategy:
      fail-fast: false
      matrix:
        runner: [ubuntu-24.04, ubuntu-24.04-arm, macos-14]
    runs-on: ${{ matrix.runner }}
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with: { python-version: "3.12" }
      - run: python -m pip install "cibuildwheel>=3,<4"
      - run: python -m cibuildwheel --output-dir dist
      - uses: actions/upload-artifact@v4
        with: { name: "wheel-${{ matrix.runner }}", path: dist/*.whl }

  npm:
    runs-on: ubuntu-24.04
    steps:
      - uses: actions/checkout@v4
      - run: make js
      - uses: actions/upload-artifact@v4
        with: { name: npm, path: dist/*.tgz }

  release:
    if: github.ref_type == 'tag'
    needs: [wheel, npm]
    runs-on: ubuntu-24.04
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v4
        with: { path: dist, merge-multiple: true }
      - run: gh release create "$GITHUB_REF_NAME" dist/* --draft --repo "$GITHUB_REPOSITORY"
        env:
          GH_TOKEN: ${{ github.token }}
