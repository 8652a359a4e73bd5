# shellcheck shell=bash disable=SC2154
# The commands of ./dev that measure, or that prepare for a machine with a GPU.

results=build/results

configure_with_peer() {
  local peer compiler
  use_pinned_toolchain
  peer=$(packages peer cccl=3.2.0)
  for compiler in "${compilers[@]}"; do
    configure "build/$compiler" "$compiler" -DECHELON_BUILD_BENCHMARKS=ON \
      -DECHELON_PEER_INCLUDE_DIR="$peer/include/cccl"
  done
}

# bench_programs COMPILER RUNS NAME...
bench_programs() {
  local compiler=$1 runs=$2 name run
  shift 2
  for name in "$@"; do
    build "build/$compiler" --target "bench_$name"
    for ((run = 1; run <= runs; ++run)); do
      "build/$compiler/bin/bench_$name" --benchmark_out="$results/$compiler.$name.$run.json"
    done
  done
}

# Each command has a hyperfine of its own, which alone reports its memory, and rounds interleave them.
bench_compile() {
  local -A commands
  local row target round
  for row in {clang,nvcc}.{empty,check,{chevrons,echelon}_{1,10,100}} nvcc.peer_{1,10,100}; do
    target=timed_${row#*.}
    build "build/${row%.*}" --target "$target" >/dev/null
    commands[$row]=$(ninja -C "build/${row%.*}" -t commands "$target" | tail -n 1)
  done
  commands[clang.interfaces]=$(ninja -C build/clang -t commands timed_echelon_1 |
    grep echelon-precompile | paste -sd ';')

  rm -rf "$results/compile"
  mkdir "$results/compile"
  for round in {1..11}; do
    echo "dev: timing compiles, round $round of 11" >&2
    for row in "${!commands[@]}"; do
      [[ $row == *0 ]] && ((round > 3)) && continue # the large files vary less
      (cd "build/${row%.*}" && hyperfine --style none --runs 1 \
        --export-json "../../$results/compile/$row.$round.json" "${commands[$row]}")
    done
  done
}

bench() {
  local part compiler
  (($# > 0)) || set -- gpu jit compile
  configure_with_peer
  mkdir -p "$results"
  for part in "$@"; do
    case $part in
      gpu) for compiler in "${compilers[@]}"; do bench_programs "$compiler" 3 launch kernels collectives; done ;;
      jit) bench_programs nvcc 3 jit ;;
      compile) bench_compile ;;
      report) ;;
      *) fail "there is no benchmark \"$part\". Choose gpu, jit, compile or report" ;;
    esac
  done
  "$(packages python python=3)/bin/python" scripts/report.py "$results"
}

# The other machine needs only a CUDA toolkit of the same major version on its library path.
pack() {
  (($# == 1)) || fail "usage: ./dev pack FOLDER"
  local compiler program
  configure_with_peer
  mkdir -p "$1/lib"
  for compiler in "${compilers[@]}"; do
    build "build/$compiler" --target all benchmarks
    mkdir -p "$1/$compiler"
    for program in "build/$compiler"/bin/*; do
      strip -o "$1/$compiler/${program##*/}" "$program"
    done
  done
  for program in "$toolchain"/lib/lib{Catch2,benchmark.}*; do
    [[ $program != *.a ]] && cp -P "$program" "$1/lib"
  done
  echo "Run the programs with $1/lib and the toolkit's lib64 in LD_LIBRARY_PATH."
}
