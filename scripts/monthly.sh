#!/bin/sh
# Runs one catalog, then backs up the verdicts and the log of edits, however the run has ended.
# Usage: monthly.sh CATALOG [ENTITY]... [--upload] [other options of `catalink run`]
set -u
: "${CATALINK_BACKUPS:?set it to a folder for backups, best on another disk}"

catalink run "$@"
code=$?
catalink ingester backup "$CATALINK_BACKUPS/catalink-$(date -u +%Y-%m-%d).sqlite" || exit 1
exit "$code"
