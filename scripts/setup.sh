# Sourced by ./run, ./check and .ci/run, which set $root. All output goes to stderr, so that stdout stays clview's.

run_as_root() {
  if [ "$(id -u)" = 0 ]; then "$@"; else sudo "$@"; fi
}

# The distribution's OpenCL runtimes for the Intel and AMD GPUs in this machine, where its archive has them.
list_gpu_packages() {
  local device package
  for device in /sys/bus/pci/devices/*; do
    grep -qs '^0x03' "$device/class" || continue
    case $(cat "$device/vendor") in
      0x8086) set -- intel-opencl-icd ;;
      0x1002) set -- rocm-opencl-icd mesa-opencl-icd ;;
      *) continue ;;
    esac
    for package; do
      if apt-cache show "$package" 2>/dev/null | grep -q '^Package:'; then
        echo "$package"
        break
      fi
    done
  done
}

filter_missing_packages() {
  grep -vxFf <(dpkg-query -W -f '${db:Status-Status} ${Package}\n' | sed -n 's/^installed //p') || true
}

# install_packages PURPOSE... installs what third_party/packages.txt lists for the purposes.
install_packages() {
  local required missing
  required=$(awk -v purposes=" $* " '!/^#/ && NF && index(purposes, " " $2 " ") { print $1 }' "$root/third_party/packages.txt")
  if ! command -v apt-get >/dev/null; then
    [ -d "$root/build" ] || echo "This system has no apt-get. Install its equivalents of:" $required
    return
  fi
  # Asking apt about GPU runtimes takes a second, so that happens only until the first build.
  missing=$({ echo "$required"; [ -x "$root/build/clview" ] || list_gpu_packages; } | filter_missing_packages)
  [ -n "$missing" ] || return 0
  echo "Installing" $missing
  run_as_root apt-get update -q
  run_as_root env DEBIAN_FRONTEND=noninteractive apt-get install -y -q --no-install-recommends \
    $({ echo "$required"; list_gpu_packages; } | filter_missing_packages)
} >&2

# configure OPTION... prepares build/ unless it already has these options (each as NAME:TYPE=VALUE).
configure() {
  local option current=true
  [ -f "$root/build/build.ninja" ] || current=false
  for option; do grep -qsx "$option" "$root/build/CMakeCache.txt" || current=false; done
  $current || cmake -S "$root" --preset release --log-level=WARNING "${@/#/-D}"
} >&2
