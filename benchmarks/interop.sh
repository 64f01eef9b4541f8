#!/usr/bin/env bash
# For each OpenCL-OpenGL interop mode, prints the mode actually used, the transfer time of a 3840x2160 frame, and a
# hash of the window's pixels as read back from GL. Requires a display and xdotool.
#   benchmarks/interop.sh CLVIEW [OPTION...]
set -euo pipefail
clview=$(realpath "$(command -v "$1")")
shift
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cd "$work"
export XDG_CONFIG_HOME=$work/config

wait_for_state() { until grep -qs "$1" state.json; do kill -0 $! && sleep 0.05; done; }

for mode in texture pbo copy; do
  rm -rf config state.json clview-001.png
  CLVIEW_UI_STATE=state.json "$clview" --interop $mode --size 641x359 --samples 4 "$@" 2>log &
  wait_for_state '"drawn":true.*"settled":true'
  xdotool search --all --onlyvisible --pid $! --name clview windowfocus key Tab key Escape
  wait_for_state '"drawn":true.*"presses":4,'
  xdotool key shift+F12 key ctrl+q
  wait $!
  grep -v Saved log || true

  "$clview" --interop $mode --size 3840x2160 --bounces 0 --set window.adaptive=false --set window.spin=20 \
    --quit-after "${HANDOVER_FRAMES:-30}" --stats stats.json "$@" 2>/dev/null
  echo "$mode: $(python3 -c "import json; s = json.load(open('stats.json')); print(s['interop'], 'transfer %.2f ms' % s['handover_ms'])")" \
    "pixels $(md5sum <clview-001.png | cut -c1-12)"
done
