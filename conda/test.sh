#!/usr/bin/env bash
# In an environment that has the package: builds a user's project by import and by include.
set -euo pipefail

try() {
  local folder=$1 program
  shift
  cmake -S tests/package/consumer -B "$folder" -G Ninja -DCMAKE_CUDA_ARCHITECTURES=90 "$@"
  cmake --build "$folder"
  for program in app collective run_time; do
    # If no worker can be started, run_time only warns.
    "$folder/$program" 2>&1 | diff /dev/null -
  done
}

try imported -DCMAKE_CXX_COMPILER=clang++ -DCMAKE_CUDA_COMPILER=clang++ \
  -DCUDAToolkit_ROOT="$CONDA_PREFIX/targets/x86_64-linux"
try included -DCMAKE_CUDA_COMPILER=nvcc -DCMAKE_CXX_FLAGS=-DINCLUDE_ECHELON
