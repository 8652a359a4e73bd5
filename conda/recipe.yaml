# The conda package. `./dev package` builds and tests it, and gives it the version.
package:
  name: echelon
  version: ${{ env.get("ECHELON_VERSION") }}

source:
  path: ..

build:
  number: 0
  string: cuda13_${{ hash }}_0
  script:
    - >-
      cmake -S . -B build -G Ninja $CMAKE_ARGS -DECHELON_BUILD_TESTS=OFF -DECHELON_BUILD_EXAMPLES=OFF
      -DECHELON_BUILD_BENCHMARKS=OFF
    - cmake --build build --parallel "$CPU_COUNT"
    - cmake --install build

requirements:
  build:
    - gxx_linux-64 14.*
    - sysroot_linux-64 2.28.*
    - cuda-nvcc 13.0.*
    - cmake 4.*
    - ninja
  host:
    - cuda-version 13.0.*
    - cuda-cudart-dev
    - cuda-driver-dev
    - cuda-nvrtc-dev
    - libnvjitlink-dev 13.0.*
    - xxhash
  # The libraries are static, so a user's build needs what they link. The compiler is the user's.
  run:
    - cuda-version >=13.0,<14
    - cuda-cudart-dev
    - cuda-nvrtc-dev
    - libnvjitlink-dev
  ignore_run_exports:
    from_package:
      - xxhash # Only its header is used.

tests:
  - script: bash conda/test.sh
    files:
      source:
        - conda/test.sh
        - tests/package/consumer/
    requirements:
      run:
        - cuda-version 13.0.*
        - cuda-nvcc
        - libcurand-dev # clang's CUDA wrapper includes it
        - clangxx 22.*
        - clang-tools 22.*
        - gxx 14.*
        - cmake 4.*
        - ninja

about:
  summary: Typed CUDA kernel launches for C++20
  license: Apache-2.0
  license_file: LICENSE
