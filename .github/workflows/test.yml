name: Test

on:
  push:
    branches: [main]
  pull_request:
  schedule:
    - cron: "17 4 * * 1" # weekly, against the newest dependencies
  workflow_dispatch:
    inputs:
      newest:
        description: Use the newest dependencies
        type: boolean

permissions:
  contents: read

jobs:
  test:
    strategy:
      fail-fast: false
      matrix:
        include:
          - { os: ubuntu-latest, python: "3.11" }
          - { os: ubuntu-latest, python: "3.14" }
          - { os: macos-latest, python: "3.13" }
          - { os: windows-latest, python: "3.12" }
    runs-on: ${{ matrix.os }}
    timeout-minutes: 90
    steps:
      - uses: actions/checkout@v5
        with:
          fetch-depth: 0  # tests/test_release.py reads the first release
      - uses: actions/setup-python@v6
        with:
          python-version: ${{ matrix.python }}
      - name: Drop the pins
        if: github.event_name == 'schedule' || inputs.newest
        shell: bash
        run: sed -i.bak 's/==.*//' requirements*.txt
      - run: python start.py test

  binder:
    runs-on: ubuntu-latest
    timeout-minutes: 45
    steps:
      - uses: actions/checkout@v5
      - uses: actions/setup-python@v6
        with:
          python-version: "3.13"
      - run: pip install jupyter-repo2docker
      - name: Build the image as Binder does
        run: repo2docker --no-run --image-name course --user-name jovyan --user-id 1000 .
      - name: Run pip check, lesson 0 and an upload, offline and within Binder's limits
        run: docker run --rm --network none --cpus 1 --memory 2g course python tools/binder_check.py
