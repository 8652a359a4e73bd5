# shellcheck shell=bash disable=SC2154
# The commands of ./dev that measure, or that prepare for a machine with a GPU.

results=build/results

configure_with_peer() {
  local peer compiler
  use_pinned_toolchain
  peer=$(packages peer cccl=3.2.0)
  for compiler in "${compilers[@]}"; do
    configure "build/$compiler" "$compiler" -DECHELON_BUILD_BENCHMARKS=ON -DECHELON_TEST_MATRIX=ON \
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

# time_once FOLDER ROW ROUND HYPERFINE_ARG...
# Each command has a hyperfine of its own, which alone reports its memory, and rounds interleave them.
time_once() {
  (cd "build/${2%.*}" && hyperfine --style none --runs 1 --export-json "../../$1/$2.$3.json" "${@:4}")
}

bench_compile() {
  local -A commands
  local row target round
  for row in {clang,nvcc}.{empty,check,{chevrons,echelon}_{1,10,100}} nvcc.peer_{1,10,100} \
    clang.{plain_chevrons,included}; do
    target=timed_${row#*.}
    build "build/${row%.*}" --target "$target" >/dev/null
    commands[$row]=$(ninja -C "build/${row%.*}" -t commands "$target" | tail -n 1)
  done

  rm -rf "$results/compile"
  mkdir "$results/compile"
  for round in {1..11}; do
    echo "dev: timing compiles, round $round of 11" >&2
    for row in "${!commands[@]}"; do
      [[ $row == nvcc*0 ]] && ((round > 3)) && continue # these take long, and vary less
      time_once "$results/compile" "$row" "$round" "${commands[$row]}"
    done
    time_once "$results/compile" clang.interfaces "$round" --prepare 'ninja -t clean timed_chevrons_1' \
      'ninja -j1 timed_chevrons_1'
  done
}

# A process's first specialisation, beside the same with release 0.2.
bench_first() {
  local round row
  rm -rf "$results/first" build/first/source
  mkdir -p "$results/first" build/first/source
  git archive 93b5064 | tar -x -C build/first/source
  cmake -S benchmarks/serving/first -B build/first -G Ninja --log-level=NOTICE -DRELEASE="$PWD/build/first/source" \
    -DCMAKE_BUILD_TYPE=Release -DCMAKE_PREFIX_PATH="$toolchain" -DCMAKE_CXX_COMPILER="$toolchain/bin/g++" \
    -DCMAKE_CUDA_HOST_COMPILER="$toolchain/bin/g++" -DCMAKE_CUDA_ARCHITECTURES=90
  build build/first
  build build/nvcc --target bench_first
  local -A commands=([first_hierarchy]=bin/bench_first [first_collectives]='bin/bench_first collectives'
    [released_hierarchy]=../first/first [released_collectives]='../first/first collectives')
  for round in {1..11}; do
    for row in "${!commands[@]}"; do
      CUDA_CACHE_DISABLE=1 ECHELON_CACHE_DIR=$PWD/build/first/cache time_once "$results/first" "nvcc.$row" \
        "$round" --prepare 'rm -rf ../first/cache' "${commands[$row]}"
    done
  done
}

machine_code() {
  find "build/clang/benchmarks/project/CMakeFiles/project_$1.dir" -name '*.o' | sort |
    xargs -n 1 cuobjdump -sass
}

bench_project() {
  local row target round
  rm -rf "$results/project"
  mkdir "$results/project"
  for round in 1 2 3; do
    echo "dev: timing clean builds, round $round of 3" >&2
    for row in clang.project_{imported,included,precompiled} nvcc.project_included; do
      target=${row#*.}
      time_once "$results/project" "$row" "$round" --prepare "ninja -t clean $target" \
        "ninja -j $jobs $target"
      time_once "$results/project" "${row/project/file}" "$round" \
        "$(ninja -C "build/${row%.*}" -t commands "$target" | grep center_256.cu.o)"
    done
  done
  machine_code imported >"$results/project/imported.sass"
  machine_code included | cmp - "$results/project/imported.sass" ||
    fail "the project's machine code differs between import and include"
}

bench() {
  local part compiler
  (($# > 0)) || set -- gpu jit serving product compile project
  configure_with_peer
  mkdir -p "$results"
  for part in "$@"; do
    case $part in
      gpu) for compiler in "${compilers[@]}"; do bench_programs "$compiler" 3 launch graph kernels collectives tiles grid; done ;;
      jit) bench_programs nvcc 3 jit workers ;;
      serving)
        bench_programs nvcc 1 serving
        bench_first
        ;;
      product)
        build build/nvcc --target bench_product
        build/nvcc/bin/bench_product "$results/spaces"
        ;;
      compile) bench_compile ;;
      project) bench_project ;;
      report) ;;
      *) fail "there is no benchmark \"$part\". Choose gpu, jit, serving, product, compile, project or report" ;;
    esac
  done
  "$(packages python python=3)/bin/python" scripts/report.py "$results"
}

search() {
  use_pinned_toolchain
  configure build/nvcc nvcc -DECHELON_BUILD_BENCHMARKS=ON
  build build/nvcc --target bench_search
  env --chdir="$caller" "$PWD/build/nvcc/bin/bench_search" "$@"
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
