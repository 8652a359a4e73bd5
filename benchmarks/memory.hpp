#pragma once

// What the process holds, in megabytes.

#include <malloc.h>
#include <unistd.h>

#include <echelon/check.hpp>
#include <fstream>

inline double resident_megabytes() {
  malloc_trim(0);
  double pages = 0;
  std::ifstream("/proc/self/statm") >> pages >> pages;
  return pages * getpagesize() / 1e6;
}

inline double free_gpu_megabytes() {
  std::size_t free = 0;
  std::size_t total = 0;
  echelon::check(cudaMemGetInfo(&free, &total));
  return static_cast<double>(free) / 1e6;
}
