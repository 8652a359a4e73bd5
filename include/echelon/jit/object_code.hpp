#pragma once

#include <echelon/jit/kernel.hpp>
#include <echelon/jit/variable.hpp>
#include <filesystem>

namespace echelon::ECHELON_DETAIL {
struct code_access;
class program_code;
}  // namespace echelon::ECHELON_DETAIL

namespace echelon::jit::inline ECHELON_RELEASE {

/// A form of device code.
enum class code_type : unsigned char {
  ptx,       ///< assembly text, which the driver can compile for a later GPU
  cubin,     ///< machine code for one architecture
  ltoir,     ///< code that `link` optimises across its inputs
  fatbin,    ///< a bundle of those, as from `nvcc -fatbin`
  object,    ///< a host object file with device code inside, for `link`
  optix_ir,  ///< code for OptiX, which echelon does not load
  library,   ///< a static library of objects, for `link`
};

/// Compiled code. Copies share it, and it is loaded at the first launch of one of its kernels.
class object_code {
 public:
  /// Takes code made elsewhere. Throws `error` if `bytes` are not a whole one of `type`.
  object_code(code_type type, std::string_view bytes);

  /// The same, from a file. Throws `error` too if that cannot be read.
  [[nodiscard]] static object_code from_file(code_type type, const std::filesystem::path& path);

  /// A copy shares the code. There is no move, which would leave one with none.
  object_code(const object_code&) = default;
  object_code& operator=(const object_code&) = default;
  ~object_code() = default;

  /// The form of `bytes()`.
  [[nodiscard]] code_type type() const;

  /// The code, valid while a copy of this lives. A NUL that is not counted follows it.
  [[nodiscard]] std::string_view bytes() const;

  /// What the compiler or linker printed, such as warnings.
  [[nodiscard]] std::string log() const;

  /// The symbol of a name that was given to `compile`, or of a kernel in PTX or a cubin. Throws
  /// `error` for any other name.
  [[nodiscard]] std::string lowered_name(std::string_view name) const;

  /// Whether the cache served this, so that nothing was compiled.
  [[nodiscard]] bool from_cache() const { return from_cache_; }

  /// Why the cache will not serve this compile or link next time. Empty if nothing in it prevents
  /// that.
  [[nodiscard]] std::string why_not_cached() const;

  /// The kernel of a name or a symbol. Its first launch checks `Signature` against the parameters.
  /// Throws `error` if it would give its program a second copy of a variable that is written.
  template <class Signature = void>
  [[nodiscard]] jit::kernel<Signature> kernel(std::string_view name) const {
    return jit::kernel<Signature>(find_kernel(name));
  }

  /// The variable of a name such as `weights` or `&physics::dt`, or of a symbol. Throws `error` if
  /// there is none, or if its size is not that of `T`.
  ///
  /// Take it from the code of `compile_runnable` or `link`. A cubin of `compile` serves too, unless
  /// it is relocatable or its `arch` is older than the GPU. Give a variable template, or a name in
  /// an inline namespace, to the compile first, as `&scale<float>`. A link with `kernels_used` or
  /// `optimize_unused_variables` may drop what `variables_used` does not list. A fatbin knows only
  /// symbols, and needs a GPU for the lookup.
  template <class T>
  [[nodiscard]] jit::variable<T> variable(std::string_view name) const {
    return jit::variable<T>(code_, program_.get(), name);
  }

  /// Loads the code. The handle is valid while a copy of this lives. Do not unload it.
  [[nodiscard]] CUlibrary native_handle() const;

 private:
  friend detail::code_access;

  object_code(std::shared_ptr<detail::loaded_code> code,
              std::shared_ptr<detail::program_code> program, bool cached)
      : code_(std::move(code)), program_(std::move(program)), from_cache_(cached) {}

  [[nodiscard]] std::shared_ptr<detail::loaded_kernel> find_kernel(std::string_view name) const;

  std::shared_ptr<detail::loaded_code> code_;
  /// Null unless a program made it, and it has variables.
  std::shared_ptr<detail::program_code> program_;
  bool from_cache_ = false;
};

}  // namespace echelon::jit::inline ECHELON_RELEASE
