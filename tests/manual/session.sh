#!/usr/bin/env bash
# session.sh DIRECTORY COMMAND runs COMMAND in DIRECTORY, with the variables that earlier lines of its page have set.
set -euo pipefail
PATH=$(dirname "$0")/bin:$PATH
cd "$1"

camera() { head -c $((2 * 640 * 480)) /dev/urandom; }
recorder() { [ "$(wc -c)" = $((2 * 640 * 480)) ]; }

if [ -f ../../variables ]; then . ../../variables; fi
export HOME=$PWD LC_ALL=C
eval "$2"
if [[ $2 =~ ^([a-z]+)= ]]; then declare -p "${BASH_REMATCH[1]}" >>../../variables; fi
