#pragma once

#include <echelon/jit/options.hpp>
#include <echelon/jit/specialization.hpp>
#include <echelon/jit/template_argument.hpp>

namespace echelon::ECHELON_DETAIL {
struct program_text;
class code_keeper;
}  // namespace echelon::ECHELON_DETAIL

namespace echelon::jit::inline ECHELON_RELEASE {

/// CUDA source and the options to compile it with. It can include echelon's device headers and the
/// toolkit's. Its const members may be called from several threads.
class program {
 public:
  /// Throws if `source` holds a NUL or is over 64 MiB, or if the options contradict each other.
  explicit program(std::string_view source, const program_options& options = {});

  /// Reads the source now. It can include the files beside it.
  [[nodiscard]] static program from_file(const std::filesystem::path& path,
                                         const program_options& options = {});

  // No move, which would leave one with no source.
  program(const program&) = default;
  program& operator=(const program&) = default;
  ~program() = default;

  /// Makes `#include <name>` give `text`, ahead of any file. Replaces an earlier one of that name.
  program& add_header(std::string_view name, std::string_view text);

  /// Compiles, or asks the cache. `names` are kernels and variables to instantiate and look up,
  /// such as `scale<float>` or `&counter`. Throws `compile_error`.
  object_code compile(code_type form, const std::vector<std::string>& names = {}) const;

  /// Compiles the kernel `name`. The compiler checks `Signature` and the layout of its structs.
  template <class Signature = void>
  [[nodiscard]] jit::kernel<Signature> kernel(std::string_view name) const {
    if constexpr (std::is_void_v<Signature>) {
      return compile_kernel(name, nullptr).kernel(name);
    } else {
      const detail::type_list parameters = detail::loaded_binder<Signature>::parameters();
      return compile_kernel(name, &parameters).template kernel<Signature>(name);
    }
  }

  /// The functor `name<arguments...>` of the source. Each argument is a `jit::type<T>`, an integer,
  /// a bool or an enum. Nothing is compiled until the shape of a launch is known.
  template <class... Arguments>
  [[nodiscard]] specialization specialize(std::string_view name, Arguments... arguments) const {
    return specialize_texts(name, {detail::template_argument(arguments)...});
  }

 private:
  [[nodiscard]] object_code compile_kernel(std::string_view name,
                                           const detail::type_list* parameters) const;
  [[nodiscard]] specialization specialize_texts(std::string_view name,
                                                const std::vector<std::string>& arguments) const;

  std::shared_ptr<detail::program_text> text_;
  std::shared_ptr<detail::code_keeper> made_;
};

}  // namespace echelon::jit::inline ECHELON_RELEASE
