#!/usr/bin/env bash
# Builds everything with ASan and UBSan, or with TSan, and runs the tests. Further arguments go to ctest.
#   scripts/sanitize.sh asan|tsan [ARGUMENT...]
set -euo pipefail
cd "$(dirname "$0")/.."
case ${1:-} in
  asan) flags="-fsanitize=address,undefined -fno-sanitize-recover=undefined" launcher=() ;;
  tsan) flags=-fsanitize=thread launcher=(taskset -c 0) ;; # TSan cannot see how TBB's workers synchronise
  *) echo "Usage: scripts/sanitize.sh asan|tsan [ARGUMENT...]" >&2 && exit 2 ;;
esac
build=$PWD/build-$1
cmake --preset release -B "$build" -DCMAKE_BUILD_TYPE=None "-DCMAKE_CXX_FLAGS=-Og -g1 -D_GLIBCXX_ASSERTIONS $flags"
ninja -C "$build" -j "$(nproc)"

# Reports go to files, or those of the processes that a test starts would be lost. Some tests crash a kernel on
# purpose, and the LLVM in PoCL and Mesa sets up signal stacks of its own.
rm -rf "$build/reports"
mkdir "$build/reports"
common="log_path=$build/reports/report:handle_segv=0:use_sigaltstack=0"
# TSan cannot see the locks inside Mesa and TBB.
printf '%s\n' race:swrast_dri.so called_from_lib:libtbb.so.12 >"$build/suppressions"
export ASAN_OPTIONS=$common UBSAN_OPTIONS=$common:print_stacktrace=1 TSAN_OPTIONS=$common:suppressions=$build/suppressions
# Away from its own allocator's library, TBB uses malloc, which the sanitizers watch.
mkdir -p "$build/tbb"
cp "$(c++ -print-file-name=libtbb.so.12)" "$build/tbb"
export LD_LIBRARY_PATH=$build/tbb

status=0
"${launcher[@]}" ctest --test-dir "$build" --output-on-failure -E 'install|manual' "${@:2}" || status=1
# Tests drive Assimp into its memory limit, which ASan reports instead of throwing.
if grep -r 'SUMMARY\|runtime error' "$build/reports" | grep -v out-of-memory; then status=1; fi
exit $status
