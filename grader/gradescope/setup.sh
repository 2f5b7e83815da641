#!/usr/bin/env bash
# Gradescope runs this once, as root, to build the autograder's image.
set -euo pipefail
cd "${AUTOGRADER:-/autograder}/source"

if /usr/bin/python3 -c 'import sys; sys.exit(sys.version_info < (3, 11))'; then
  /usr/bin/python3 -c 'import ensurepip' || { apt-get update && apt-get install -y python3-venv; }
  /usr/bin/python3 -m venv env
else
  # Ubuntu 22.04 has Python 3.10. The newer one goes where the students' user can read it.
  /usr/bin/python3 -m pip install uv
  UV_PYTHON_INSTALL_DIR="$PWD/python" /usr/bin/python3 -m uv venv --seed --python 3.12 env
fi
env/bin/python -m pip install --quiet --constraint requirements.txt \
  click hatchling mcp opentelemetry-sdk pathvalidate psutil pytest pytest-asyncio rich
env/bin/python -m compileall -q grader pkb
chmod -R a+rX,go-w .  # A zip made on Windows marks every file as writable by all.
