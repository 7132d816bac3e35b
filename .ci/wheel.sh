#!/usr/bin/env bash
# Install factrail as its users do, from a wheel and then from a git URL, and use each outside the checkout.
set -euo pipefail
cd "$(dirname "$0")/.."

checkout=$PWD
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cd "$work"
"${PYTHON:-python3}" -m venv venv
pip() { venv/bin/python -m pip --quiet "$@"; }

pip wheel --no-deps "$checkout"
# No constraints file: users get the newest versions that pyproject.toml allows.
pip install ./factrail-*.whl
venv/bin/python -I "$checkout/.ci/try_installed.py"

if ! git -C "$checkout" rev-parse --verify --quiet HEAD >/dev/null; then
    echo "This is not a git checkout, so the git URL was not tried."
    exit
fi
pip install --no-deps --force-reinstall "git+file://$checkout"
venv/bin/python -I "$checkout/.ci/try_installed.py"
