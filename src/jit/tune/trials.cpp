#include "jit/tune/trials.hpp"

#include <algorithm>
#include <array>
#include <iomanip>
#include <limits>

#include "driver/stream_scope.hpp"
#include "status/status.hpp"
#include "support/text.hpp"

namespace echelon::ECHELON_DETAIL {
namespace {

using namespace std::chrono_literals;

std::string message_of(const std::exception& failure) {
  return *failure.what() == '\0' ? "it threw an error with no message" : failure.what();
}

}  // namespace

std::string cannot_tune(const tune_request& request) {
  return concat("cannot tune ", std::quoted(request.name), ": ");
}

trials::trials(const tune_request& request)
    : request_(request), watch_(request.stream, code_, request.is_known_by_label) {
  if (const CUresult status = await(request.stream); status != CUDA_SUCCESS) {
    throw cuda_error(
        concat(cannot_tune(request), "earlier work on the device failed with ", describe(status)),
        status);
  }
  start_ = std::chrono::steady_clock::now();
  if (!request.options.cold_cache) return;
  const stream_scope scope(request.stream);
  int bytes = 0;
  require(driver().device_attribute(&bytes, CU_DEVICE_ATTRIBUTE_L2_CACHE_SIZE, scope.device()),
          "read the size of the L2 cache");
  filler_bytes_ = 2 * static_cast<std::size_t>(bytes);
  require(driver().allocate(&filler_, filler_bytes_), "allocate the memory for cold_cache");
}

trials::~trials() {
  try {
    if (filler_ == 0) return;
    const stream_scope scope(request_.stream);
    driver().deallocate(filler_);
  } catch (const std::exception&) {
    return;  // it went with its context
  }
}

CUresult trials::await(CUstream stream) const try {
  const stream_scope scope(request_.stream);
  return driver().await_stream(stream);
} catch (const cuda_error& failure) {
  return static_cast<CUresult>(failure.code());
}

gpu_turn trials::take_turn() const {
  const int device = stream_scope(request_.stream).device();
  return {device, 2s};
}

std::string trials::unchecked_refusal(cudaError_t before) const {
  constexpr std::array refusals{cudaErrorInvalidValue,
                                cudaErrorInvalidConfiguration,
                                cudaErrorLaunchOutOfResources,
                                cudaErrorInvalidDeviceFunction,
                                cudaErrorNoKernelImageForDevice,
                                cudaErrorInvalidClusterSize,
                                cudaErrorCooperativeLaunchTooLarge};
  const cudaError_t now = request_.last_error(false);
  if (now == before || std::ranges::find(refusals, now) == refusals.end()) return "";
  return concat("a call of the CUDA runtime, such as <<<>>>, failed with ",
                describe(request_.last_error(true)), ", which run did not check");
}

void trials::prepare(const contender& one) {
  if (request_.options.reset) {
    const std::string refusal =
        concat(cannot_tune(request_), "reset failed before a run of ", one.label, ": ");
    try {
      request_.options.reset();
      // `cudaMemset` goes to the legacy stream, and does not wait.
      for (CUstream stream : {request_.stream, CU_STREAM_LEGACY})
        require(await(stream), "finish its work");
    } catch (const cuda_error& failure) {
      throw cuda_error(refusal + message_of(failure), failure.code(), failure.api());
    } catch (const std::exception& failure) {
      throw error(refusal + message_of(failure));
    }
  }
  if (filler_ == 0) return;
  const stream_scope scope(request_.stream);
  require(driver().fill(filler_, 0, filler_bytes_, request_.stream), "empty the L2 cache");
}

void trials::fail(contender& one, const std::string& cause) const {
  one.failure = cause;
  if (const CUresult status = await(request_.stream); is_sticky(status)) {
    throw cuda_error(
        concat(cannot_tune(request_), "the candidate ", one.label, " faulted with ",
               describe(status), ". The context stays unusable; compute-sanitizer finds the place"),
        status);
  }
}

void trials::call(contender& one, bool may_skip) {
  code_.begin_recording();
  if (!request_.is_recorded) return request_.run(nullptr, one.index);
  const auto body = [&](graph::recorder& steps) { request_.run(&steps, one.index); };
  if (!may_skip) return one.recorded.own.run(request_.stream, body);
  one.recorded.run(request_.stream, borrowed_function<graph::recorder&>(&body), code_.is_whole());
}

void trials::run_first(contender& one, bool may_skip) {
  const gpu_turn turn = take_turn();
  const auto start = std::chrono::steady_clock::now();
  const tuning_code::seconds compiled = code_.compiling();
  prepare(one);
  const cudaError_t earlier_error = request_.last_error(false);
  try {
    reading seen = watch_.time([&] { call(one, may_skip); });
    if (const std::string refusal = unchecked_refusal(earlier_error); !refusal.empty())
      throw error(refusal);
    if (!code_.is_whole()) return;
    one.first = std::move(seen);
  } catch (const split_variable& failure) {
    throw error(cannot_tune(request_) + failure.what());
  } catch (const error& failure) {
    // Left in the runtime, the error would hide the same one of a later candidate.
    (void)unchecked_refusal(earlier_error);
    return fail(one, message_of(failure));
  }
  one.cost = std::chrono::steady_clock::now() - start - (code_.compiling() - compiled);

  if (one.first->kernels.empty() && one.first->empty_launches > 0) {
    one.failure = "it launched nothing: each of its grids was empty";
  } else if (request_.is_recorded && one.recorded.outline().empty()) {
    one.failure = "it recorded nothing to do";
  } else if (request_.options.check) {
    std::string cause;
    try {
      if (!request_.options.check()) cause = "check returned false";
    } catch (const std::exception& failure) {
      cause = "check threw: " + message_of(failure);
    } catch (...) {
      cause = "check threw";
    }
    if (!cause.empty()) fail(one, cause);
  }
}

std::optional<reading> trials::run_timed(contender& one, bool holds_stream) {
  using seconds = tuning_code::seconds;
  const gpu_turn turn = take_turn();
  prepare(one);
  // For a thread that is set aside. But each run that waits for the GPU loses this much.
  const seconds grace = has_seen_gap_ ? 10ms : std::clamp<seconds>(time_left() / 8, 10ms, 250ms);
  const seconds patience = std::min<seconds>(grace + 2 * one.cost, 2s);
  const auto work = [&] {
    request_.is_recorded ? one.recorded.own.launch(request_.stream) : call(one, false);
  };
  try {
    reading seen = watch_.time(work, holds_stream ? std::optional(patience) : std::nullopt);
    has_seen_gap_ |= seen.has_gap;
    if (!seen.has_stray) return seen;
    one.failure =
        "it launches on another stream, where the time is not seen. Launch on the stream that tune "
        "was given, or fork from that and join it with events";
  } catch (const error& failure) {
    fail(one, message_of(failure));
  }
  return {};
}

tuning_code::seconds trials::time_left() const {
  constexpr tuning_code::seconds endless(std::numeric_limits<double>::infinity());
  return request_.options.budget.value_or(endless) - time_spent();
}

double trials::time_nothing() {
  const gpu_turn turn = take_turn();
  return watch_.time([] {}, 2s).milliseconds;
}

}  // namespace echelon::ECHELON_DETAIL
