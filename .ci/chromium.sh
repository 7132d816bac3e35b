#!/usr/bin/env bash
# Install Debian's Chromium, unless there is one on PATH.
set -euo pipefail

if ! command -v chromium >/dev/null; then
    as_root=$([[ $EUID == 0 ]] || echo sudo)
    $as_root apt-get update -qq
    $as_root env DEBIAN_FRONTEND=noninteractive apt-get install -qq --no-install-recommends chromium fonts-dejavu-core >/dev/null
fi
