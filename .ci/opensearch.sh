#!/usr/bin/env bash
# Print the folder of an OpenSearch server, first installing one from conda-forge if OPENSEARCH_HOME names none:
#   export OPENSEARCH_HOME="$(.ci/opensearch.sh)"
set -euo pipefail

if [[ -x ${OPENSEARCH_HOME:-}/bin/opensearch ]]; then
    echo "$OPENSEARCH_HOME"
    exit
fi

program=$(bash "$(dirname "$0")/conda.sh" opensearch 'opensearch=3' libexec/opensearch/bin/opensearch "Set OPENSEARCH_HOME")
echo "${program%/bin/opensearch}"
