#!/usr/bin/env bash
# Print the python of an environment that has factrail and the frameworks it plugs into, first making it if need be:
#   "$(bash .ci/hosts.sh)" -m pytest -m hosts tests/integrations
set -euo pipefail
cd "$(dirname "$0")/.."

prefix="${XDG_CACHE_HOME:-$HOME/.cache}/factrail-ci/hosts"
# The install is editable, so another clone needs its own.
wanted="$PWD $(cat .ci/hosts.txt pyproject.toml | cksum)"
if [[ ! -f $prefix/installed || $(<"$prefix/installed") != "$wanted" ]]; then
    [[ -x $prefix/bin/python ]] || "${PYTHON:-python3}" -m venv "$prefix" >&2
    "$prefix/bin/python" -m pip install --quiet --no-compile --requirement .ci/hosts.txt --editable . >&2
    echo "$wanted" >"$prefix/installed"
fi
echo "$prefix/bin/python"
