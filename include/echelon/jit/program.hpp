#pragma once

#include <echelon/jit/compile_owner.hpp>
#include <echelon/jit/kernel_template.hpp>
#include <echelon/jit/options.hpp>
#include <functional>

namespace echelon::ECHELON_DETAIL {
struct program_text;

/// Is given a function that returns the code, or throws.
using code_receiver = std::function<void(const std::function<jit::object_code()>&)>;
}  // namespace echelon::ECHELON_DETAIL

namespace echelon::jit::inline ECHELON_RELEASE {

/// CUDA source and the options to compile it with. It can include echelon's device headers and the
/// toolkit's. Its const members may be called from several threads.
///
/// It compiles on any thread, with no temporary folder, in a forked child and in a static's
/// destructor. A byte-order mark and line ends of CRLF or CR change nothing, in a source or a
/// header. Headers on disk of more than 256 MiB in all are refused, as are includes more than 2,000
/// deep. With `lineinfo` or `debug`, sources in memory are saved in the cache, where profilers find
/// them. It keeps its last 64 results, and any whose variables may have changed.
///
/// With no `arch`, a kernel is for the device in use at the compile, and a specialisation for each
/// device. A GPU that is newer than NVRTC gets the newest code that it runs. `sm_80` runs on sm_80,
/// sm_86 and sm_89, and `compute_80` on every later GPU too. `sm_90a` runs on sm_90 alone, and an
/// error for lack of that suffix names it.
///
/// For a later GPU, a kernel for `compute_80` is PTX, which the driver assembles. With an option
/// for the assembler or the linker, such as `max_register_count` or `lineinfo`, or with a driver
/// that is older than NVRTC, it is linked for the device in use instead.
/// `compile(code_type::cubin)` always gives a cubin for the number in `arch`.
///
/// NVRTC makes a device variable of each constant in a header, so echelon takes the unused ones of
/// the toolkit and its own out of a cubin. Your variables stay. It takes nothing out of relocatable
/// code, or with `lineinfo`, `debug`, `extra_flags` or an option for precompiled headers or compile
/// times.
class program {
 public:
  /// Holds a copy of `source`, and compiles nothing yet. Throws `error` if it holds a NUL or is
  /// over 64 MiB, or if the options contradict each other.
  explicit program(std::string_view source, const program_options& options = {});

  /// Reads the source now, and throws `error` if it cannot. It can include the files beside it.
  [[nodiscard]] static program from_file(const std::filesystem::path& path,
                                         const program_options& options = {});

  /// A module of NVVM IR, as text or bitcode, which libNVVM compiles. Names are its symbols.
  ///
  /// It has `kernel`, and `compile` for PTX, LTO-IR and cubins, but for no relocatable cubin. C++
  /// that links with it declares its functions `extern "C"`.
  ///
  /// - A kernel's signature is checked at the first launch, by number and size.
  /// - libdevice is added if the IR names a function that starts with `__nv_`.
  /// - The IR states its version in `!nvvmir.version`. CUDA 13.0 takes 2.0, in the dialect of LLVM
  ///   7 with typed pointers, and from sm_100 also in a later one. Bitcode is from LLVM 5 or later.
  /// - Bitcode has no checksum, so check what you store or send. One that is cut short is refused.
  ///   libNVVM may accept changed bytes, and crashes on about 2% of single flipped bits. In the
  ///   worker that is a `compile_error`.
  /// - It takes the options that have a libNVVM spelling, and `name`, `no_cache`, `lineinfo` and
  ///   `relocatable_device_code`. A cubin or a kernel also takes `max_register_count` and
  ///   `ptxas_options`. Any other is refused, and of the defaults only those for PTX apply.
  [[nodiscard]] static program from_nvvm_ir(std::string_view ir,
                                            const program_options& options = {});

  /// A copy shares the source. There is no move, which would leave one with none.
  program(const program&) = default;
  program& operator=(const program&) = default;
  ~program() = default;

  /// Makes `#include <name>` give `text`, ahead of any file. Replaces an earlier one of that name.
  program& add_header(std::string_view name, std::string_view text);

  /// Compiles, or asks the cache. `names` are kernels and variables to instantiate and look up,
  /// such as `scale<float>` or `&counter`. Throws `compile_error`.
  object_code compile(code_type form, const std::vector<std::string>& names = {}) const;

  /// `compile`, into the form that `kernel` uses: a cubin, linked if need be, or PTX for a later
  /// GPU.
  object_code compile_runnable(const std::vector<std::string>& names = {}) const;

  /// Compiles the kernel `name`, or asks the cache. The compiler checks `Signature` and the layout
  /// of its structs. Throws `compile_error`, and `error` if the program would get a second copy of
  /// a variable that is written. In a recorded tuning it may return before the code is ready.
  template <class Signature = void>
  [[nodiscard]] jit::kernel<Signature> kernel(std::string_view name) const {
    if constexpr (std::is_void_v<Signature>) {
      return jit::kernel<Signature>(compile_kernel(name, nullptr));
    } else {
      const detail::type_list parameters = detail::loaded_binder<Signature>::parameters();
      return jit::kernel<Signature>(compile_kernel(name, &parameters));
    }
  }

  /// `kernel` with no signature, for which the compiler also tells the types of the parameters. So
  /// the arguments of an `extern "C"` kernel are checked like any other's.
  [[nodiscard]] jit::kernel<> typed_kernel(std::string_view name) const;

  /// `kernel`, compiled in a worker process. The future throws what `kernel` would. It may be
  /// dropped, and may outlive the program object.
  ///
  /// The source, its headers, the default options, the cache's options, the working directory and
  /// the device are those of the call. On a cache hit the future is ready at once. Equal jobs that
  /// can be cached compile once, also if one is a plain call or the compiler refuses them.
  template <class Signature = void>
  ECHELON_PER_BINARY std::shared_future<jit::kernel<Signature>> kernel_async(
      std::string_view name) const {
    const auto promise = std::make_shared<std::promise<jit::kernel<Signature>>>();
    std::shared_future<jit::kernel<Signature>> future = promise->get_future();
    const detail::code_receiver receive = [promise, own = std::string(name)](const auto& code) {
      detail::keep_promise(*promise, [&] { return code().template kernel<Signature>(own); });
    };
    if constexpr (std::is_void_v<Signature>) {
      start_kernel(name, nullptr, receive, detail::this_binary());
    } else {
      const detail::type_list parameters = detail::loaded_binder<Signature>::parameters();
      start_kernel(name, &parameters, receive, detail::this_binary());
    }
    return future;
  }

  /// The functor `name<arguments...>` of the source. Each argument is a `jit::type<T>`, a
  /// `type_named`, an integer, a bool or an enum, or a span of `template_argument` stands for all.
  /// Nothing is compiled until the shape of a launch is known. Throws `error` if `name` is not
  /// identifiers joined by `::`.
  template <class... Arguments>
  // NOLINTNEXTLINE(performance-unnecessary-value-param): a static const member may have no address
  [[nodiscard]] specialization specialize(std::string_view name, Arguments... values) const {
    return specialize_with(name, detail::listed(values...));
  }

  /// The functor template `name`, for arguments that change from launch to launch. It reads the
  /// headers and the default options now. It keeps the last `capacity` shapes, each of which is a
  /// list of template arguments with a block, a cluster and the types of a launch's arguments.
  /// Throws `error` for such a name as `specialize` refuses, or a capacity of 0.
  ///
  /// So to take up an edit, make another.
  [[nodiscard]] jit::kernel_template<> kernel_template(std::string_view name,
                                                       std::size_t capacity = 1024) const;

 private:
  [[nodiscard]] std::shared_ptr<detail::loaded_kernel> compile_kernel(
      std::string_view name, const detail::type_list* parameters) const;
  void start_kernel(std::string_view name, const detail::type_list* parameters,
                    const detail::code_receiver& receive, detail::compile_owner& owner) const;
  [[nodiscard]] specialization specialize_with(std::string_view name,
                                               detail::template_arguments values) const;

  std::shared_ptr<detail::program_text> text_;
  std::shared_ptr<detail::program_code> code_;
};

}  // namespace echelon::jit::inline ECHELON_RELEASE
