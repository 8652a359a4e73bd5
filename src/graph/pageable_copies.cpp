#include "graph/pageable_copies.hpp"

#include <sys/uio.h>
#include <unistd.h>

#include <algorithm>
#include <system_error>

#include "graph/kernel_call.hpp"

namespace echelon::ECHELON_DETAIL {
namespace {

constexpr const char* copying = "examine a captured copy";

/// How far below its caller's frame a function's variables are looked for.
constexpr std::uintptr_t frame_reach = 65'536;

/// The source or the destination of a copy.
struct copy_side {
  CUmemorytype type;
  const void* host;
  CUdeviceptr device;
  size_t x, y, z, pitch, height;

  /// Its base, or 0 if CUDA knows that memory. It does not know pageable memory, nor yet that of a
  /// captured `cudaMallocAsync`.
  [[nodiscard]] std::uintptr_t unknown_base() const {
    if (type != CU_MEMORYTYPE_HOST && type != CU_MEMORYTYPE_UNIFIED) return 0;
    const std::uintptr_t base =
        type == CU_MEMORYTYPE_HOST ? reinterpret_cast<std::uintptr_t>(host) : device;
    CUpointer_attribute question = CU_POINTER_ATTRIBUTE_MEMORY_TYPE;
    unsigned known_as = 0;
    void* answer = &known_as;
    require(driver().pointer_attributes(1, &question, &answer, base), copying);
    return known_as == 0 ? base : 0;
  }

  /// From its base to the end of its last row.
  [[nodiscard]] size_t reach(const CUDA_MEMCPY3D& copy) const {
    return ((z + copy.Depth - 1) * height + y + copy.Height - 1) * pitch + x + copy.WidthInBytes;
  }
};

using addresses = pageable_copies::addresses;

bool overlaps(const std::vector<addresses>& ranges, addresses one) {
  return std::ranges::any_of(
      ranges, [&](addresses each) { return one.first < each.end && each.first < one.end; });
}

// NOLINTNEXTLINE(performance-no-int-to-ptr): the driver gives it as a number
std::byte* bytes_at(std::uintptr_t address) { return reinterpret_cast<std::byte*>(address); }

/// The operating system tries to read it, since that cannot crash.
bool is_host_memory(std::uintptr_t address) {
  if (address == 0) return false;
  std::byte first{};
  const iovec to{&first, 1};
  const iovec from{bytes_at(address), 1};
  if (process_vm_readv(getpid(), &to, 1, &from, 1, 0) == 1) return true;
  if (errno == EFAULT) return false;
  refuse_in_graph("cannot examine the memory of a captured copy: process_vm_readv failed with \"" +
                  std::generic_category().message(errno) + "\". Use pinned memory");
}

}  // namespace

void pageable_copies::begin_run(const void* frame) {
  body_thread_ = std::this_thread::get_id();
  run_frame_ = reinterpret_cast<std::uintptr_t>(frame);
  written_.clear();
}

void pageable_copies::begin_step(const void* frame) {
  step_frame_ = reinterpret_cast<std::uintptr_t>(frame);
  read_.clear();
}

void pageable_copies::require_alive(std::uintptr_t address, bool in_graph) const {
  const bool of_work = address < step_frame_ && step_frame_ - address < frame_reach;
  const bool of_body =
      std::this_thread::get_id() == body_thread_ && step_frame_ <= address && address < run_frame_;
  if (!of_work && !(of_body && in_graph)) return;
  refuse_in_graph(std::string("a captured copy uses a variable of ") +
                  (of_work ? "capture's own function" : "the graph's body") +
                  ", which ends before the graph runs. Declare it outside the body");
}

void pageable_copies::take(CUgraphNode node, plan& run, bool is_nested) {
  CUDA_MEMCPY3D copy;
  require(driver().node_copy(node, &copy), copying);
  const copy_side from{copy.srcMemoryType, copy.srcHost, copy.srcDevice, copy.srcXInBytes,
                       copy.srcY,          copy.srcZ,    copy.srcPitch,  copy.srcHeight};
  const copy_side to{copy.dstMemoryType, copy.dstHost, copy.dstDevice, copy.dstXInBytes,
                     copy.dstY,          copy.dstZ,    copy.dstPitch,  copy.dstHeight};
  const std::uintptr_t source = from.unknown_base();
  const std::uintptr_t target = to.unknown_base();
  const addresses read{source, source + from.reach(copy)};
  const bool is_written = overlaps(written_, read);
  require_alive(source, is_written);
  require_alive(target, true);
  if (is_host_memory(target)) {
    written_.push_back({target, target + to.reach(copy)});
    run.uses_pageable_memory = true;
  }
  if (!is_host_memory(source)) return;
  run.uses_pageable_memory = true;
  if (is_written) return;

  if (!is_nested) {
    if (overlaps(read_, read)) {
      refuse_in_graph(
          "two copies of one captured step read the same pageable memory, so a change between "
          "them would be lost. Give each a capture of its own");
    }
    read_.push_back(read);
  }
  const auto kept =
      std::make_shared<const std::vector<std::byte>>(bytes_at(read.first), bytes_at(read.end));
  copy.srcMemoryType = CU_MEMORYTYPE_HOST;
  copy.srcHost = kept->data();
  require(driver().set_node_copy(node, &copy), copying);
  run.keep(kept);
}

}  // namespace echelon::ECHELON_DETAIL
