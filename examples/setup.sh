# shellcheck shell=bash
# The set-up that examples/run, test/run and .ci/run share. They source this file.

root=$(CDPATH='' cd -- "$(dirname -- "${BASH_SOURCE[0]}")/.." && pwd)
missing=()

# want PACKAGE PROBE...: notes the apt package as missing if the probe fails.
want() {
  "${@:2}" >/dev/null 2>&1 || missing+=("$1")
}

has_header() {
  "${CXX:-c++}" -E -x c++ - <<<"#if !__has_include(<$1>)
#error
#endif"
}

# PoCL, a driver that the user has named, or any other that is known to have a device.
has_device() {
  [[ -e /etc/OpenCL/vendors/pocl.icd || -n ${OCL_ICD_FILENAMES-}${OCL_ICD_VENDORS-} ]] ||
    [[ $(clinfo --list) == *Device* ]]
}

want_examples() {
  want g++ "${CXX:-c++}" --version
  want pkg-config pkg-config --version
  want meson meson --version
  want ninja-build ninja --version
  want python3 python3 --version
  want ocl-icd-opencl-dev pkg-config --exists OpenCL
  want opencl-clhpp-headers has_header CL/opencl.hpp
  want pocl-opencl-icd has_device
  want libcli11-dev pkg-config --exists CLI11
  want libexif-dev pkg-config --exists libexif
  want libstb-dev pkg-config --exists stb
  # Only clops-onnx needs these, so a system without apt may do without.
  if command -v apt-get >/dev/null; then
    want libonnx-dev has_header onnx/onnx_pb.h
    want libprotobuf-dev pkg-config --exists protobuf
  fi
}

want_tests() {
  want_examples
  # The package was renamed with Catch2 3, after Debian 12.
  if grep -qs bookworm /etc/os-release; then
    want catch2 pkg-config --exists catch2
  else
    want libcatch2-dev pkg-config --exists catch2
  fi
  want git git --version
  want cmake cmake --version
  # Without these, some tests are left out.
  if command -v apt-get >/dev/null; then
    want libdlpack-dev has_header dlpack/dlpack.h
    want libopenmpi-dev pkg-config --exists ompi-cxx
    want openmpi-bin command -v mpiexec
  fi
}

# Installs the packages noted so far. Without the right to, it prints the command and exits.
install_missing() {
  ((${#missing[@]} > 0)) || return 0
  if ! command -v apt-get >/dev/null; then
    echo "Install your system's equivalents of these Debian packages: ${missing[*]}" >&2
    exit 1
  fi
  local as_root=()
  if ((EUID != 0)); then
    as_root=(sudo)
    if ! sudo -n true 2>/dev/null && ! { [[ -t 0 ]] && command -v sudo >/dev/null && sudo -v; }; then
      echo "Some packages are missing. Install them as root, then run this again:" >&2
      echo "  apt-get update && apt-get install --no-install-recommends ${missing[*]}" >&2
      exit 1
    fi
  fi
  echo "Installing ${missing[*]}"
  # One unreachable source fails the update, although the others may have all that is needed.
  "${as_root[@]}" apt-get -qq update || true
  "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive \
    apt-get -qq install --no-install-recommends "${missing[@]}"
  missing=()
}

# quietly COMMAND...: shows the command's output only if it fails.
quietly() {
  local output
  output=$("$@" 2>&1) || { echo "$output" >&2 && return 1; }
}

# configure FOLDER OPTION...: sets up a build folder, or changes only these options in it.
configure() {
  if [[ -e $1/build.ninja ]]; then
    # An older folder must first learn of any new option. A stale option may fail this.
    ninja -C "$1" build.ninja >/dev/null 2>&1 || true
    quietly meson configure "$@"
    quietly ninja -C "$1" build.ninja
  else
    quietly meson setup "$1" "$root" "${@:2}"
  fi
}
