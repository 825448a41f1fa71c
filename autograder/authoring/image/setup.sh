#!/usr/bin/env bash
# Builds a venv for the grader. The system's Python runs Gradescope's harness, so it is left alone.
set -euo pipefail
umask 022 # submissions run as another user, who must be able to import from the venv
cd /autograder

if ! python3 -m venv --clear venv >/dev/null 2>&1; then
  apt-get update -qq
  DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends python3-venv
  python3 -m venv --clear venv
fi
venv/bin/python -m pip install --quiet --no-cache-dir --disable-pip-version-check \
  --requirement source/requirements.txt

engine="$(venv/bin/python -c 'import sysconfig; print(sysconfig.get_path("purelib"))')/autograder"
cp -r source/autograder "$engine"
chmod -R a+rX "$engine"
venv/bin/python -m compileall -q "$engine"
venv/bin/python -I -c 'import autograder.classroom.gradescope'
