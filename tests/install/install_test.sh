#!/usr/bin/env bash
# Installs the build, and uses what was installed: the program, its man page and completion, and the library.
set -euxo pipefail
source_directory=$1 scratch=$2/scratch/install
export XDG_CACHE_HOME=$2/test-cache XDG_CONFIG_HOME=$2/test-config PATH=$scratch/prefix/bin:$PATH
rm -rf "$scratch"
cmake --install "$2" --prefix "$scratch/prefix" >/dev/null
cd "$scratch"

printf 'mtllib a.mtl\nusemtl matt\nv 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 3\n' >a.obj
printf 'newmtl matt\nKd 0.5 0.5 0.5\nKs 0 0 0\n' >a.mtl
clview render a.obj --size 160x90 --samples 16 -o expected.png
[ "$(objdump -T prefix/bin/clview | grep -c 'GLIBCXX_\|CXXABI_')" = 0 ] # needs no C++ library as new as the compiler
grep -qxF '.B \-\-shard I/N' prefix/share/man/man1/clview.1

. prefix/share/bash-completion/completions/clview
completion() {
  COMP_WORDS=(clview "$@") COMP_CWORD=$#
  _clview clview "${COMP_WORDS[-1]}" "${COMP_WORDS[-2]}" || true
  echo "${COMPREPLY[*]}"
}
[ "$(completion mer)" = merge ]
[ "$(completion bake --pad)" = --padding ]
[ "$(completion render --set film.exp)" = film.exposure= ]

cmake -S "$source_directory/examples/render" -B example -G Ninja -DCMAKE_PREFIX_PATH="$scratch/prefix" >/dev/null
cmake --build example
example/render a.obj example.png
decode_png() { ffmpeg -v error -i "$1" -f rawvideo -pix_fmt rgba - | sha256sum; }
actual=$(decode_png example.png) expected=$(decode_png expected.png)
[ "$actual" = "$expected" ]

diff -r "$source_directory/include" prefix/include
[ "$(nm -DC prefix/lib*/libclview.so | grep -c 'clview::detail')" = 0 ]

# The C++ listings of the manual, in a shared object that is loaded and unloaded.
sed -n '/^```cpp/,/^```$/{/^```/!p}' "$source_directory/docs/library.md" >listings.inc
cmake -S "$source_directory/tests/install/plugin" -B plugin -G Ninja -DCMAKE_PREFIX_PATH="$scratch/prefix" \
  -DLISTINGS_DIRECTORY="$PWD" >/dev/null
cmake --build plugin
plugin/host plugin/libplugin.so
for file in triangle.{png,exr,jpg,json}; do [ -s "$file" ]; done
