name: CI

on:
  push:
    branches: [main]
  pull_request:
  schedule:
    - cron: "17 4 * * 1" # New advisories need no new commit.

permissions:
  contents: read

jobs:
  check:
    runs-on: ubuntu-24.04
    timeout-minutes: 45
    env:
      # Ubuntu has Chromium only as a snap.
      PRESSGATE_CHROMIUM: /usr/bin/google-chrome
    steps:
      - uses: actions/checkout@v4
        with:
          persist-credentials: false
      - name: Put the runner's conda on the path
        run: echo "$CONDA/condabin" >>"$GITHUB_PATH"
      - run: .ci/run
      # These two need the advisory databases, so .ci/run, which also runs offline, leaves them out.
      - run: ./x run ~/.cache/pressgate/linters/bin/cargo-deny check advisories
      - run: ./x run npm audit --omit=dev
