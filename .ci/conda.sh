#!/usr/bin/env bash
# Print the path of a program from conda-forge, first installing its package if the cache lacks it:
#   bash .ci/conda.sh <name> <package> <the program's path in the package> <what to do instead of this>
set -euo pipefail
name=$1 package=$2 program=$3 instead=$4

prefix="${XDG_CACHE_HOME:-$HOME/.cache}/factrail-ci/$name"
if [[ ! -x $prefix/$program ]]; then
    if ! command -v micromamba >/dev/null; then
        echo "error: the tests need $name. $instead, or install micromamba so that this script can." >&2
        exit 1
    fi
    micromamba create --yes --quiet --prefix "$prefix" --override-channels --channel conda-forge "$package" >&2
fi
echo "$prefix/$program"
