#!/usr/bin/env bash
# Print the folder that holds `ollama`, first installing its CPU build from conda-forge if there is none:
#   PATH="$(.ci/ollama.sh):$PATH"
set -euo pipefail

if program=$(command -v ollama); then
    dirname "$program"
    exit
fi

program=$(bash "$(dirname "$0")/conda.sh" ollama 'ollama=*=cpu*' bin/ollama "Put it on PATH")
dirname "$program"
