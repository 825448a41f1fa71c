#!/usr/bin/env bash
# Builds a venv for the grader. The system's Python runs Gradescope's harness, so it is left alone.
set -euo pipefail
umask 022
cd /autograder
version="$(cat source/python-version)"

if ! python3 -m venv --clear venv >/dev/null 2>&1; then
  apt-get update -qq
  DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends python3-venv
  python3 -m venv --clear venv
fi
pip=(venv/bin/python -m pip install --quiet --no-compile --no-cache-dir --disable-pip-version-check)
mkdir -p python

if [ "$version" = system ]; then
  "${pip[@]}" --requirement source/requirements.txt
else
  tools="$(mktemp -d)"
  trap 'rm -rf "$tools"' EXIT
  "${pip[@]}" --target "$tools" uv==0.14.0
  uv=("$tools/bin/uv" --quiet --no-cache)
  export UV_PYTHON_INSTALL_DIR=/autograder/python # by default it is in root's private home
  if ! "${uv[@]}" python find --system "$version" >/dev/null 2>&1 &&
    ! "${uv[@]}" python install --no-bin --compile-bytecode "$version"; then
    echo "uv could not download Python $version. Try again, or set \`python: system\`" \
      "in assignment.yaml and build again."
    exit 1
  fi
  "${uv[@]}" venv --clear --no-project --python "$version" venv
  "${uv[@]}" pip install --python venv --requirements source/requirements.txt
fi

packages="$(venv/bin/python -c 'import sysconfig; print(sysconfig.get_path("purelib"))')"
cp -r source/autograder "$packages/autograder"
# This only saves each run some time, and a package may hold a file for another Python.
venv/bin/python -m compileall -qq -x '/(tests|pip)/' "$packages" || true
venv/bin/python -I -c 'import autograder.classroom.gradescope'
chmod -R a+rX,go-w venv python # submissions run as another user, who may only read these
