#!/usr/bin/env bash
# Fails if a file includes a directory that comes after its own, or if OpenGL is used before src/display.
set -euo pipefail
cd "$(dirname "$0")/.."
status=0

# reject PATTERN DIRECTORY prints each line below DIRECTORY that matches PATTERN, as a failure.
reject() {
  if grep -rnE "$1" "$2"; then status=1; fi
}

# check_order ROOT PREFIX NAME... checks that each directory ROOT/PREFIXNAME includes none of those after it.
check_order() {
  local root=$1 prefix=$2 name
  shift 2
  while [ $# -gt 1 ]; do
    name=$1
    shift
    reject "^#include \"$prefix($(IFS='|' && echo "$*"))/" "$root/$prefix$name"
  done
}

read -ra layers <<<"$(sed -n '/^set(layers/,/)/p' CMakeLists.txt | tr -s '\n)' ' ' | sed 's/^set(layers//')"
for directory in src/*/; do
  [[ " ${layers[*]} " == *" $(basename "$directory") "* ]] || { echo "$directory is not in CMakeLists.txt" && status=1; }
done
check_order src "" "${layers[@]}"
check_order src io/ image model video
check_order src user_kernel/ parse run workbench
check_order src ui/ widgets panels

for layer in "${layers[@]}"; do
  [ "$layer" != display ] || break
  reject '^#include <(GL/|GLFW/|imgui)' "src/$layer"
done

# The public headers include only each other and the standard library.
if grep -rn '^#include' include | grep -vE '#include (<[a-z_]+>|[<"]clview/[a-z]+\.h[>"])'; then status=1; fi
exit $status
