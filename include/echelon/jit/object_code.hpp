#pragma once

#include <echelon/jit/kernel.hpp>
#include <echelon/jit/variable.hpp>
#include <filesystem>

namespace echelon::ECHELON_DETAIL {
struct code_access;
}  // namespace echelon::ECHELON_DETAIL

namespace echelon::jit::inline ECHELON_RELEASE {

/// A form of device code. `object` is a host object file with device code inside, and `library` a
/// static library of those. Both are for `link`.
enum class code_type : unsigned char { ptx, cubin, ltoir, fatbin, object, optix_ir, library };

/// Compiled code. Copies share it, and it is loaded at the first launch of one of its kernels.
class object_code {
 public:
  /// Takes code made elsewhere. Throws if `bytes` are not a whole one of `type`.
  object_code(code_type type, std::string_view bytes);

  /// The same, from a file.
  [[nodiscard]] static object_code from_file(code_type type, const std::filesystem::path& path);

  // No move, which would leave one with no code.
  object_code(const object_code&) = default;
  object_code& operator=(const object_code&) = default;
  ~object_code() = default;

  [[nodiscard]] code_type type() const;

  /// The code, valid while a copy of this lives. A NUL that is not counted follows it.
  [[nodiscard]] std::string_view bytes() const;

  /// What the compiler or linker printed, such as warnings.
  [[nodiscard]] std::string log() const;

  /// The symbol of a name that was given to `compile`, or of a kernel in PTX or a cubin.
  [[nodiscard]] std::string lowered_name(std::string_view name) const;

  /// Whether the cache served this, so that nothing was compiled.
  [[nodiscard]] bool from_cache() const { return from_cache_; }

  /// Why the cache will not serve this compile or link next time. Empty if nothing in it prevents
  /// that.
  [[nodiscard]] std::string why_not_cached() const;

  /// The kernel of a name or a symbol. Its first launch checks `Signature` against the parameters.
  template <class Signature = void>
  [[nodiscard]] jit::kernel<Signature> kernel(std::string_view name) const {
    return jit::kernel<Signature>(find_kernel(name));
  }

  /// The variable of a name such as `weights` or `&physics::dt`, or of a symbol. Throws if there is
  /// none, or if its size is not that of `T`.
  template <class T>
  [[nodiscard]] jit::variable<T> variable(std::string_view name) const {
    return jit::variable<T>(code_, name);
  }

  /// Loads the code. The handle is valid while a copy of this lives.
  [[nodiscard]] CUlibrary native_handle() const;

 private:
  friend detail::code_access;

  object_code(std::shared_ptr<detail::loaded_code> code, bool cached)
      : code_(std::move(code)), from_cache_(cached) {}

  [[nodiscard]] std::shared_ptr<detail::loaded_kernel> find_kernel(std::string_view name) const;

  std::shared_ptr<detail::loaded_code> code_;
  bool from_cache_ = false;
};

}  // namespace echelon::jit::inline ECHELON_RELEASE
