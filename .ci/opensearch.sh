#!/usr/bin/env bash
# Print the folder of an OpenSearch server, first installing one from conda-forge if OPENSEARCH_HOME names none:
#   export OPENSEARCH_HOME="$(.ci/opensearch.sh)"
set -euo pipefail

if [[ -x ${OPENSEARCH_HOME:-}/bin/opensearch ]]; then
    echo "$OPENSEARCH_HOME"
    exit
fi

prefix="${XDG_CACHE_HOME:-$HOME/.cache}/factrail-ci/opensearch"
home="$prefix/libexec/opensearch"
if [[ ! -x $home/bin/opensearch ]]; then
    if ! command -v micromamba >/dev/null; then
        echo "error: the tests need OpenSearch. Set OPENSEARCH_HOME, or install micromamba so that this script can." >&2
        exit 1
    fi
    micromamba create --yes --quiet --prefix "$prefix" --override-channels --channel conda-forge 'opensearch=3' >&2
fi
echo "$home"
