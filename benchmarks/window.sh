#!/usr/bin/env bash
# Times the window on the display in $DISPLAY, and prints one line per measurement.
#   benchmarks/window.sh CLVIEW SPONZA.obj ENVIRONMENT.hdr WxH [OPTION...]
set -euo pipefail
clview=$1 sponza=$2 environment=$3 size=$4
shift 4
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
export XDG_CONFIG_HOME=$work/config
scene=("$sponza" --env "$environment" --eye -100,20,-3.5 --target 0,20,-3.5 --fov 60 --bounces 8)
common=(--size "$size" --stats "$work/stats.json" "$@")

read_statistic() { python3 -c "import json; s = json.load(open('$work/stats.json')); print($1)"; }
run_clview() { "$clview" "$@" 2>"$work/log" || cat "$work/log"; }

# time_first_frame RUNS ARGUMENT...: the minimum over RUNS runs.
time_first_frame() {
  for _ in $(seq "$1"); do
    run_clview "${@:2}" "${common[@]}" --quit-after 1
    read_statistic "round(s['first_picture_seconds'], 3)"
  done | sort -n | head -1
}

# The CPU usage of process $1 and its children over two seconds, in percent of one core.
measure_cpu_percent() {
  count_ticks() { for pid in "$1" $(cat /proc/"$1"/task/*/children); do awk '{ print $14 + $15 }' "/proc/$pid/stat"; done | awk '{ sum += $1 } END { print sum }'; }
  local before
  before=$(count_ticks "$1")
  sleep 2
  awk "BEGIN { printf \"%.1f\", ($(count_ticks "$1") - $before) / 2 * 100 / $(getconf CLK_TCK) }"
}

echo "first frame, empty caches, demo: $(XDG_CACHE_HOME=$work/cache POCL_CACHE_DIR=$work/cache/pocl \
  CUDA_CACHE_PATH=$work/cache/nv time_first_frame 1) s"
run_clview "${common[@]}" --samples 1 --quit-after 1000
run_clview "${scene[@]}" "${common[@]}" --samples 1 --quit-after 1000
echo "device: $(read_statistic "s['device'], s['interop']")"
echo "first frame, demo: $(time_first_frame 3) s"
echo "first frame, Sponza: $(time_first_frame 3 "${scene[@]}") s"

# The orbit is a small circle that stays in the nave.
run_clview "${scene[@]}" --target -90,20,-3.5 "${common[@]}" --set window.spin=45 --quit-after "${ORBIT_FRAMES:-200}"
echo "orbit: $(read_statistic "{k: round(v, 1) for k, v in s['motion'].items()}, 'transfer ms', round(s['handover_ms'], 2)")"

still=("${scene[@]}" "${common[@]}" --samples "${STILL_SAMPLES:-8}")
run_clview "${still[@]}" --quit-after 100000
in_window=$(read_statistic "s['samples_per_second']")
run_clview render "${still[@]}" -o "$work/image.jpg"
echo "still: $(read_statistic "f\"{$in_window / 1e6:.2f} Msamples/s, {$in_window / s['samples_per_second']:.0%} of render's\"")"
echo "denoiser: $(read_statistic "round(1000 * s['stages']['denoise']['seconds'], 2)") ms"

CLVIEW_UI_STATE=$work/state.json "$clview" "${common[@]}" --samples 1 2>/dev/null &
until grep -qs '"settled":true' "$work/state.json"; do sleep 0.2; done
sleep 0.5
echo "converged: $(measure_cpu_percent $!)% of a core"
kill $!
wait
