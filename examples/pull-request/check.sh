#!/usr/bin/env bash
# Comments on a pull request with what its definitions would do to the stored numbers.
#
# Usage: check.sh PULL_REQUEST [OPTIONS OF CAIRN...]
# Needs the GitHub CLI, and cairn on the PATH or in CAIRN. It writes to no table.
set -euo pipefail

request=${1:?Give the number of the pull request}
shift
comment=$(mktemp)
trap 'rm -f "$comment"' EXIT

# A mistake in the definitions fails the check here, and nothing is posted.
"${CAIRN:-cairn}" diff --all --format markdown "$@" >"$comment"
gh pr comment "$request" --body-file "$comment" --edit-last --create-if-none
