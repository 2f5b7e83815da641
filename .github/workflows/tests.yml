name: tests

on: [push, pull_request]

permissions:
  contents: read

jobs:
  tests:
    strategy:
      fail-fast: false
      matrix:
        os: [ubuntu-latest, macos-latest, windows-latest]
        python: ["3.11", "3.13"]
    runs-on: ${{ matrix.os }}
    timeout-minutes: 60
    steps:
      - uses: actions/checkout@v5
      - uses: actions/setup-python@v6
        with:
          python-version: ${{ matrix.python }}
      - name: Install the sandbox
        if: runner.os == 'Linux'
        # Ubuntu 24.04 denies user namespaces to a program that has no AppArmor profile.
        run: |
          sudo apt-get update && sudo apt-get install -y bubblewrap
          sudo sysctl kernel.apparmor_restrict_unprivileged_userns=0
          echo REQUIRE_SANDBOX=1 >> "$GITHUB_ENV"
      - run: python -m pip install --constraint requirements.txt nox uv
      - run: nox -s tests
