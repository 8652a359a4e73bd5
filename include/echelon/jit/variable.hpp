#pragma once

#include <echelon/launch/stream.hpp>
#include <memory>
#include <new>
#include <span>
#include <string>
#include <type_traits>
#include <vector>

namespace echelon::ECHELON_DETAIL {

class loaded_code;
class program_code;

/// A variable as bytes.
class loaded_variable {
 public:
  /// Throws unless `code` has it, with `size` bytes or, for `is_array`, a multiple of that.
  /// `program` is the one that made it, or null.
  loaded_variable(const std::shared_ptr<loaded_code>& code, program_code* program,
                  std::string_view name, size_t size, bool is_array);

  // No move, which would leave one with no code.
  loaded_variable(const loaded_variable&) = default;
  loaded_variable& operator=(const loaded_variable&) = default;
  ~loaded_variable() = default;

  [[nodiscard]] void* address(CUstream stream) const;
  [[nodiscard]] size_t size() const { return size_; }
  void write(CUstream stream, const void* bytes, size_t size) const;
  void read(CUstream stream, void* bytes) const;

 private:
  /// In the current context.
  CUdeviceptr find(size_t* size) const;

  std::shared_ptr<loaded_code> code_;
  std::string name_;
  std::string symbol_;
  size_t size_ = 0;
};

}  // namespace echelon::ECHELON_DETAIL

namespace echelon::jit::inline ECHELON_RELEASE {

/// A `__device__`, `__constant__` or `__managed__` variable, which keeps its code alive. `T` is its
/// type, or `Element[]` for an array of any length. Each context has its own, unless it is managed.
///
/// Only its size is checked, so `std::array<float, 64>` serves for `float[64]`. As with
/// `cudaMemcpyToSymbol`, kernels may not see a `set` of a `const` one. A capture takes `set` and
/// keeps the value, but refuses `get`. In a `graph`, call `set` within `capture`, on that stream,
/// since the run's own refuses both.
///
/// The kernels of one compile share it. A second program, a program after `add_header` and each
/// result of `link` have their own. To take a kernel or a variable from a program's second compile
/// throws, if it would use a second copy of a variable that the host has asked for or that device
/// code may write. A table that is only read works in any number of compiles. If a kernel stores
/// its address or computes an index from it, declare it `const` outside any function, or
/// `__constant__`.
///
/// After an edit to a header, or a change of the default options, a program starts afresh with new
/// variables. It throws instead if the host has asked for one, or you still hold a kernel of the
/// old code.
template <class T>
class variable {
  static_assert(!std::is_bounded_array_v<T>,
                "echelon: for an array, a variable's type is std::array<T, N> or T[]");
  static_assert(std::is_trivially_destructible_v<std::remove_extent_t<T>> &&
                    !std::is_polymorphic_v<T>,
                "echelon: a variable is copied as bytes, so its type can have no destructor and no "
                "virtual function");

 public:
  /// `T`, or the type of its elements if it is an array.
  using element_type = std::remove_extent_t<T>;

  /// Later work on `stream` sees the value, and earlier work does not. `value` need not outlive the
  /// call. Throws `error` unless an array has the variable's length.
  void set(
      any_stream stream,
      const std::conditional_t<std::is_array_v<T>, std::span<const element_type>, T>& value) const {
    static_assert(!std::is_const_v<element_type>, "echelon: a const variable cannot be set");
    if constexpr (std::is_array_v<T>)
      bytes_.write(stream.handle, value.data(), value.size_bytes());
    else
      bytes_.write(stream.handle, static_cast<const void*>(std::addressof(value)), sizeof(T));
  }

  /// Waits for the work on `stream`, and gives a `T`, or a vector for an array.
  [[nodiscard]] auto get(any_stream stream) const {
    using plain = std::remove_cv_t<element_type>;
    if constexpr (std::is_array_v<T>) {
      // A vector of `bool` has no bytes to read into, and the type need have no default
      // constructor.
      const std::size_t count = size_bytes() / sizeof(plain);
      const auto give_back = [count](plain* room) {
        std::allocator<plain>().deallocate(room, count);
      };
      const std::unique_ptr<plain, decltype(give_back)> values(
          std::allocator<plain>().allocate(count), give_back);
      bytes_.read(stream.handle, static_cast<void*>(values.get()));
      return std::vector<plain>(values.get(), values.get() + count);
    } else {
      alignas(plain) unsigned char value[sizeof(plain)];
      bytes_.read(stream.handle, value);
      return *std::launder(reinterpret_cast<plain*>(value));
    }
  }

  /// Its address on the device of `stream`, or on the device in use.
  ///
  /// That of a managed variable also serves the host.
  [[nodiscard]] element_type* data(any_stream stream = CU_STREAM_LEGACY) const {
    return static_cast<element_type*>(bytes_.address(stream.handle));
  }

  /// The size of the whole variable.
  [[nodiscard]] std::size_t size_bytes() const { return bytes_.size(); }

 private:
  friend class object_code;

  variable(const std::shared_ptr<detail::loaded_code>& code, detail::program_code* program,
           std::string_view name)
      : bytes_(code, program, name, sizeof(element_type), std::is_array_v<T>) {}

  detail::loaded_variable bytes_;
};

}  // namespace echelon::jit::inline ECHELON_RELEASE
