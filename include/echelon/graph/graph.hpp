#pragma once

#include <cuda/std/type_traits>
#include <echelon/check.hpp>
#include <echelon/graph/borrowed.hpp>
#include <echelon/graph/condition.hpp>
#include <echelon/launch/numbers.hpp>
#include <echelon/launch/request.hpp>
#include <echelon/launch/stream.hpp>

namespace echelon {
namespace ECHELON_DETAIL {
class graph_state;
struct record_action;
struct trial_graph;

template <class Body, class Recorder>
concept records = requires(Body& body, Recorder& steps) { body(steps); };

/// Throws `launch_error` for a count that is negative, or too large for any memory.
std::size_t bytes_of_step(integer_for<std::size_t> count, std::size_t size);
[[noreturn]] void refuse_fill_value();

template <class T>
concept plain_element = !cuda::std::is_const_v<T> && cuda::std::is_trivially_destructible_v<T>;
}  // namespace ECHELON_DETAIL

inline namespace ECHELON_RELEASE {

/// What a `graph` has asked of the driver, over all its runs.
struct graph_statistics {
  /// How often it was instantiated.
  std::size_t builds = 0;
  /// How many steps were changed in place. A captured step counts in each run that is no build.
  std::size_t updated_nodes = 0;
};

/// Runs ordinary launch code as a CUDA graph, and keeps that graph up to date from run to run.
/// One thread may use it at a time. Changing or destroying it does not affect a run in flight.
///
/// A run that changes nothing, or only a launch's arguments, grid, block, shared memory or kernel,
/// allocates nothing. Arguments are compared as bytes, so padding in a struct can cost an update. A
/// step with an empty grid costs the GPU a fraction of a microsecond, and what follows it waits for
/// what it would have waited for. A new value of `shared_carveout` or of a raw attribute updates
/// the graph as a whole, if the driver can and it has no condition. These cost a build:
///
/// - Another number of steps, other dependencies, or another first value of a condition.
/// - Another cluster, `priority` or set of options, or a change to or from a kernel with
///   `__cluster_dims__`.
/// - A change in whether a launch is empty, if it is cooperative or has a programmatic edge.
/// - Work for a launch that was empty at the last build, if it has a cluster or an option.
/// - An update that the driver refuses, or a run in another context.
///
/// Kernels have the priority of the run's stream unless they have their own. They get none of its
/// other attributes, such as an access policy window, so give those in `attributes`.
/// `programmatic_dependency` makes each edge from a kernel programmatic. A `to_kernel_argument`
/// gets the run's stream, and what it enqueues runs ahead of all steps.
///
/// A graph may outlive its context. It keeps the run-time kernels of its last run loaded, and
/// earlier ones may stay until its next build.
class graph {
 public:
  /// A step of one run, for `after`.
  class node {
   public:
    /// No step, which `after` refuses.
    node() = default;

   private:
    friend detail::recording;

    node(const detail::recording* owner, unsigned long long run, std::size_t body,
         std::size_t index)
        : owner_(owner), run_(run), body_(body), index_(index) {}

    const detail::recording* owner_ = nullptr;
    unsigned long long run_ = 0;
    std::size_t body_ = 0;
    std::size_t index_ = 0;
  };

  class recorder;

  /// Where a step goes. `launch` takes it in place of a stream, until the body returns.
  ///
  /// It may serve several steps, which can then run side by side. No step joins branches by itself.
  class position {
   public:
    using echelon_action = detail::record_action;

    /// Adds a step that copies `count` elements, and gives it. A pageable source's bytes are taken
    /// at once, and a pageable destination makes `run` wait. Throws `launch_error` for ranges that
    /// overlap, and for a pageable source that an earlier copy of the run writes.
    ///
    /// It takes device, managed and pinned memory too. `graph::launch` sends a pageable source's
    /// same bytes again.
    template <detail::plain_element T>
    // NOLINTNEXTLINE(modernize-use-nodiscard): most steps need no name
    node copy(T* to, const cuda::std::type_identity_t<T>* from,
              detail::integer_for<std::size_t> count) const {
      return copy_step(to, from, detail::bytes_of_step(count, sizeof(T)));
    }

    /// Adds a step that sets `count` elements of device, managed or pinned memory to `value`, and
    /// gives it. The numbers are checked as a launch's arguments are.
    ///
    /// A value of more than 4 bytes that is no repetition of 4, such as `1.0`, takes several nodes.
    template <detail::plain_element T>
    // NOLINTNEXTLINE(modernize-use-nodiscard): most steps need no name
    node fill(T* to, const detail::argument_for<T>& value,
              detail::integer_for<std::size_t> count) const {
      if constexpr (detail::small_integer<T>) {
        if (!value.fits()) detail::refuse_fill_value();
      }
      const T element = value;
      return fill_step(to, __builtin_addressof(element), sizeof(T),
                       detail::bytes_of_step(count, sizeof(T)));
    }

    /// Adds, as one step, what `work(cudaStream_t)` puts on the stream that it is given, and gives
    /// that step. `work` returns nothing, or a status for `check`, which then names the caller's
    /// file and line. Throws what `work` throws, and `launch_error` if its calls cannot be
    /// captured or copy pageable memory.
    ///
    /// Each run calls `work`, which costs a few microseconds. The graph is rebuilt if the step
    /// makes other calls or launches other kernels than before, or if the driver cannot update it,
    /// as for a copy of two or three dimensions.
    ///
    /// - A library's handle may keep the stream, which lives as long as its context.
    /// - `cudaMallocAsync` needs a driver for CUDA 12.9, and makes every run a build, which can
    ///   take several times as long as a stream. A run is refused unless one of its steps frees
    ///   that memory, and CUDA lets it free no other. cuBLAS allocates so unless it has a
    ///   workspace.
    /// - For an event that is used outside the step, pass `cudaEventRecordExternal` or
    ///   `cudaEventWaitExternal`.
    /// - A conditional node is refused, and so are the recorder, a condition and a launch on a
    ///   stream that is not being captured.
    template <class Work>
    // NOLINTNEXTLINE(modernize-use-nodiscard): most steps need no name
    node capture(Work&& work, [[maybe_unused]] const char* file = __builtin_FILE(),
                 [[maybe_unused]] int line = __builtin_LINE()) const {
      const auto checked = [&](CUstream on) {
        if constexpr (cuda::std::is_void_v<decltype(work(on))>) {
          work(on);
        } else {
          static_assert(
              requires { echelon::check(work(on)); },
              "echelon: capture's function returns nothing, a cudaError_t or a "
              "CUresult. Check any other status in it");
          echelon::check(work(on), "the function given to capture", file, line);
        }
      };
      return capture_step(detail::borrowed_function<CUstream>(&checked));
    }

    /// Adds a step that runs the steps of `body(recorder&)` again and again for as long as `more`
    /// holds, which it tests before each turn, and gives that step. A launch in the body takes
    /// `more` and sets it. Throws what the body throws, and then adds nothing.
    ///
    /// A turn costs a kernel more if its body has steps side by side or `programmatic_dependency`,
    /// and one for each condition that the body makes. These are refused:
    ///
    /// - A condition of another graph or run, or one that decides a second loop or branch.
    /// - A step on the outer recorder within the body, and `after` with a node of another body.
    /// - A loop in which no launch has the condition and a grid that is not empty.
    /// - A copy of pageable memory, and a captured step with anything but kernels, copies and
    ///   fills.
    template <class Body>
    // NOLINTNEXTLINE(modernize-use-nodiscard): most steps need no name
    node repeat_while(const echelon::condition& more, Body&& body) const {
      return with_body(true, more, body);
    }

    /// The same for steps that run once if `holds`, and else not at all.
    template <class Body>
    // NOLINTNEXTLINE(modernize-use-nodiscard): most steps need no name
    node when(const echelon::condition& holds, Body&& body) const {
      return with_body(false, holds, body);
    }

   private:
    friend detail::recording;
    friend graph;

    position() = default;

    template <class Body>
    [[nodiscard]] node with_body(bool repeats, const echelon::condition& test, Body& body) const {
      static_assert(detail::records<Body, recorder>,
                    "echelon: the body of a loop or a branch takes a graph::recorder&, and "
                    "launches on that");
      const auto call = [&](recorder& steps) { body(steps); };
      return body_step(repeats, test, detail::borrowed_function<recorder&>(&call));
    }

    [[nodiscard]] node body_step(bool repeats, const echelon::condition& test,
                                 detail::borrowed_function<recorder&> body) const;
    [[nodiscard]] node capture_step(detail::borrowed_function<CUstream> work) const;
    [[nodiscard]] node copy_step(void* to, const void* from, std::size_t bytes) const;
    [[nodiscard]] node fill_step(void* to, const void* value, std::size_t size,
                                 std::size_t bytes) const;

    detail::recording* owner_ = nullptr;
    unsigned long long run_ = 0;
    std::size_t body_ = 0;  // counts the run's loops and branches, up to the one that it is in
    bool follows_latest_ = true;
    std::size_t first_ = 0;  // else, which of the run's dependencies it has
    std::size_t count_ = 0;
  };

  /// What a body gets. A step that is added to it follows the step that was added last.
  class recorder : public position {
   public:
    /// The position that follows these steps of this run, and no others. Throws `launch_error` for
    /// a node of another graph or of an earlier run.
    template <class... Nodes>
      requires(cuda::std::is_same_v<Nodes, node> && ...)
    [[nodiscard]] position after(const Nodes&... steps) const {
      return after(detail::borrowed_list<node>{steps...});
    }

    /// The same for a container of steps.
    [[nodiscard]] position after(detail::borrowed_list<node> steps) const;

    /// A condition for one loop or branch of this body, or of one within it. It has the value
    /// `initial` whenever this body starts.
    [[nodiscard]] echelon::condition condition(bool initial) const;

   private:
    friend detail::recording;

    recorder() = default;
  };

  /// Makes no CUDA call. A graph that was moved from is as new.
  graph() = default;
  /// Takes the last run and the statistics of `other`.
  graph(graph&& other) noexcept : state_(other.state_) { other.state_ = nullptr; }
  /// The same, in place of its own.
  graph& operator=(graph&& other) noexcept;
  ~graph();

  /// Calls `body(recorder&)`, which adds steps by launching on the recorder. Then it builds or
  /// updates the graph and puts it on `stream`, or adds it to the stream's capture. It does not
  /// wait for the GPU. Throws what the body throws, and `launch_error` if the driver refuses a
  /// step; then none was launched, and the last run stays.
  ///
  /// The body may catch a refusal and go on. A capture gets the run as one child graph, which later
  /// runs do not change. These throw `launch_error` too:
  ///
  /// - A launch on `stream` itself, from the thread and the binary that called `run`.
  /// - A recorder or a position that is used after its body.
  /// - `run`, `launch` or `native_handle` within the graph's own body, or by two threads at once.
  /// - A raw attribute that records an event, which no node can have.
  /// - A loop or a branch, if `stream` is being captured.
  template <class Body>
  void run(any_stream stream, Body&& body) {
    static_assert(detail::records<Body, recorder>,
                  "echelon: the body of run takes a graph::recorder&, and launches on that");
    const auto call = [&](recorder& steps) { body(steps); };
    run_body(stream.handle, detail::borrowed_function<recorder&>(&call));
  }

  /// The last run again, on a stream of the same context. Throws `launch_error` if there is none.
  void launch(any_stream stream) { launch_again(stream.handle); }

  /// The builds and updates of all runs so far.
  [[nodiscard]] graph_statistics statistics() const;

  /// The last run as a `cudaGraph_t`, or null before the first. It belongs to this object, and is
  /// valid until the next run.
  [[nodiscard]] CUgraph native_handle() const;

 private:
  friend detail::trial_graph;

  void run_body(CUstream stream, detail::borrowed_function<recorder&> body,
                const bool* is_whole = nullptr);
  void launch_again(CUstream stream);

  detail::graph_state* state_ = nullptr;
};

}  // namespace ECHELON_RELEASE

namespace ECHELON_DETAIL {

struct ECHELON_PER_BINARY record_action {
  static constexpr bool launches = true;
  static constexpr bool is_recorded = true;
  static constexpr bool may_fall_back = true;
  const graph::position* at;
  CUstream stream;  // the run's

  /// Throws unless a step may be added there.
  explicit record_action(const graph::position& place);

  [[nodiscard]] graph::node empty() const;
  void link(const linked_call& call);
  graph::node operator()(kernel_state& kernel, const launch_request& request, void** arguments,
                         const argument_size* sizes) const;
};

}  // namespace ECHELON_DETAIL
}  // namespace echelon
