# The toolchain that ./dev installs.
name: echelon
channels:
  - conda-forge
dependencies:
  - cuda-version=13.0
  - cuda-nvcc
  - cuda-nvrtc-dev
  - libnvjitlink-dev=13.0
  - cuda-driver-dev
  - cuda-cudart-dev
  - libcurand-dev # clang's CUDA wrapper includes it
  - cuda-cuobjdump
  - cuda-nvdisasm
  - clangxx=22
  - clang-tools=22
  - compiler-rt=22 # sanitizers and libFuzzer
  - gxx=14
  - cmake=4
  - ninja
  - make
  - catch2=3
  - xxhash
  - benchmark
  - hyperfine
