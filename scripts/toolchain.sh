# shellcheck shell=bash
# Finds or installs the compilers for ./dev, and configures build folders with them.

cache=${XDG_CACHE_HOME:-$HOME/.cache}/echelon/toolchains
jobs=${CMAKE_BUILD_PARALLEL_LEVEL:-$(nproc)}
toolchain=   # the prefix of the pinned toolchain, or empty for the machine's own
compilers=()

fail() {
  echo "dev: $*" >&2
  exit 1
}

package_manager() { command -v micromamba || command -v mamba || command -v conda; }

# packages NAME SPEC...: prints a prefix that holds these conda-forge packages, installed if need be.
packages() {
  local name=$1 manager prefix
  shift
  prefix=$cache/$name-$(sha256sum <<<"$*" | cut -c1-8)
  if [[ ! -e $prefix/.complete ]]; then
    manager=$(package_manager) || fail "this command needs micromamba, mamba or conda"
    echo "dev: installing $name into $prefix" >&2
    rm -rf "$prefix"
    "$manager" create --yes --quiet --prefix "$prefix" --override-channels --channel conda-forge \
      "$@" >&2 || fail "$manager could not install $*"
    touch "$prefix/.complete"
  fi
  echo "$prefix"
}

# use_pinned_toolchain [CUDA version]
# shellcheck disable=SC2120
use_pinned_toolchain() {
  local specs
  mapfile -t specs < <(sed -nE '/^dependencies:/,$ s/^ *- *([^ #\r]+).*/\1/p' environment.yml)
  (($# == 0)) || specs=("${specs[@]/%=13.0/=$1}")
  toolchain=$(packages cuda "${specs[@]}")
  PATH=$toolchain/bin:$PATH
  # For separable compilation with clang, CMake looks for these in the toolkit's own folder.
  ln -sfn "$toolchain"/bin/{nvlink,fatbinary,crt} "$toolchain/targets/"*-linux/bin
  # shellcheck disable=SC2034
  compilers=(clang nvcc)
}

use_own_toolchain() {
  local way_out="Or install micromamba, and ./dev sets up everything."
  PATH=$PATH:${CUDA_HOME:-/usr/local/cuda}/bin
  command -v cmake >/dev/null || fail "install CMake 3.25 or later. $way_out"
  command -v "${CXX:-c++}" >/dev/null || fail "install g++ 12 or later. $way_out"
  command -v "${CUDACXX:-nvcc}" >/dev/null ||
    fail "install the CUDA toolkit, 12.9 or later, with nvcc on PATH. $way_out"
  # shellcheck disable=SC2034
  compilers=(system)
}

use_toolchain() {
  if [[ ${ECHELON_TOOLCHAIN:-} != system ]] && package_manager >/dev/null; then
    use_pinned_toolchain
  else
    use_own_toolchain
  fi
}

# The architecture of the first GPU, or Hopper's where there is none.
architecture() {
  local found
  found=$(nvidia-smi --query-gpu=compute_cap --format=csv,noheader 2>/dev/null | head -n 1) || true
  [[ $found =~ ^[0-9]+\.[0-9]$ ]] || found=9.0
  echo "${CUDAARCHS:-${found/./}}"
}

# configure FOLDER COMPILER [CMAKE ARG...]
configure() {
  local folder=$1 compiler=$2
  shift 2
  local settings=(-DCMAKE_CUDA_ARCHITECTURES="$(architecture)")
  if [[ $compiler != system ]]; then
    settings+=(-G Ninja -DCMAKE_COMPILE_WARNING_AS_ERROR=ON -DCMAKE_PREFIX_PATH="$toolchain"
      -DCMAKE_LIBRARY_PATH="$toolchain/$(uname -m)-conda-linux-gnu/sysroot/usr/lib64")
  fi
  case $compiler in
    clang)
      settings+=(-DCMAKE_CXX_COMPILER="$toolchain/bin/clang++"
        -DCMAKE_CUDA_COMPILER="$toolchain/bin/clang++"
        -DCUDAToolkit_ROOT="$(echo "$toolchain"/targets/*-linux)")
      # From CUDA 13.2 a header uses this macro, whose definition clang 22 does not read.
      if grep -qs _NV_RSQRT_SPECIFIER "$toolchain"/targets/*-linux/include/crt/math_functions.hpp; then
        settings+=(-DCMAKE_CUDA_FLAGS=-D_NV_RSQRT_SPECIFIER=)
      fi
      ;;
    nvcc)
      settings+=(-DCMAKE_CXX_COMPILER="$toolchain/bin/g++" -DCMAKE_CUDA_COMPILER="$toolchain/bin/nvcc"
        -DCMAKE_CUDA_HOST_COMPILER="$toolchain/bin/g++")
      ;;
  esac
  # CMake forgets every other setting when a compiler changes, so start over then.
  grep -qsF "PREFIX_PATH:UNINITIALIZED=$toolchain" "$folder/CMakeCache.txt" ||
    [[ $compiler == system ]] || settings+=(--fresh)
  cmake -S . -B "$folder" --log-level=NOTICE "${settings[@]}" "$@"
}

build() { cmake --build "$@" --parallel "$jobs"; }
