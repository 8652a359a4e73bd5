#include "arrays.hpp"

#include <algorithm>
#include <memory>
#include <vector>

#include "support/text.hpp"

namespace echelon::python {
namespace {

using detail::concat;
using namespace nb::literals;

struct release_tensor {
  void operator()(managed_tensor* own) const {
    if (own->release != nullptr) own->release(own);
  }
};

CUstream stream_at(std::uintptr_t handle) {
  // NOLINTNEXTLINE(performance-no-int-to-ptr): Python has it as a number
  return handle == 0 ? CU_STREAM_LEGACY : reinterpret_cast<CUstream>(handle);
}

const jit::named_type& element_of(nb::dlpack::dtype type) {
  using enum nb::dlpack::dtype_code;
  struct element {
    nb::dlpack::dtype_code code;
    int bits;
    jit::named_type name;
  };
  const auto named = [](nb::dlpack::dtype_code code, int bits, const char* name) {
    return element{code, bits, jit::type_named(name)};
  };
  static const element all[] = {named(Float, 32, "float"),
                                named(Bfloat, 16, "__nv_bfloat16"),
                                named(Float, 16, "__half"),
                                named(Int, 32, "int"),
                                named(Int, 64, "long"),
                                named(Float, 64, "double"),
                                named(Int, 8, "signed char"),
                                named(Int, 16, "short"),
                                named(UInt, 8, "unsigned char"),
                                named(UInt, 16, "unsigned short"),
                                named(UInt, 32, "unsigned"),
                                named(UInt, 64, "unsigned long"),
                                named(Bool, 8, "bool"),
                                named(Complex, 64, "float2"),
                                named(Complex, 128, "double2"),
                                named(Float8_E4M3FN, 8, "__nv_fp8_e4m3"),
                                named(Float8_E5M2, 8, "__nv_fp8_e5m2")};
  for (const element& any : all) {
    if (type.code == static_cast<int>(any.code) && type.bits == any.bits && type.lanes == 1)
      return any.name;
  }
  throw nb::type_error("its element type has no name in CUDA C++. View it as integers");
}

/// Throws unless its elements lie side by side, in order.
std::int64_t count_packed(const nb::dlpack::dltensor& tensor) {
  std::int64_t count = 1;
  bool is_packed = true;
  for (int axis = tensor.ndim; axis-- > 0; count *= tensor.shape[axis])
    is_packed = is_packed && (tensor.strides == nullptr || tensor.shape[axis] == 1 ||
                              tensor.strides[axis] == count);
  if (!is_packed && count != 0)
    throw nb::value_error("it is not contiguous. Pass a contiguous copy");
  return count;
}

/// PyTorch conjugates a view by a flag that DLPack lacks, and so negates its imaginary part.
void require_plain(nb::handle object) {
  for (const char* flag : {"is_conj", "is_neg"}) {
    if (nb::hasattr(object, flag) && nb::cast<bool>(object.attr(flag)()))
      throw nb::value_error("it is conjugated or negated only by a flag. Pass its clone()");
  }
}

void require_gpu(int device_type) {
  if (device_type == nb::device::cuda::value || device_type == nb::device::cuda_managed::value)
    return;
  throw nb::value_error(device_type == nb::device::cpu::value ||
                                device_type == nb::device::cuda_host::value
                            ? "it is on the CPU. Copy it to the GPU"
                            : "it is not on a CUDA device");
}

/// DLPack lets it be kept for each type, which is kept with it.
const exchange_table* table_of(nb::handle type) {
  static std::vector<std::pair<nb::handle, const exchange_table*>> known;
  for (const auto& [own, table] : known) {
    if (own.is(type)) return table;
  }
  const nb::object capsule = nb::getattr(type, "__dlpack_c_exchange_api__", nb::none());
  if (PyCapsule_IsValid(capsule.ptr(), "dlpack_exchange_api") == 0) return nullptr;
  auto* table = static_cast<const exchange_table*>(
      PyCapsule_GetPointer(capsule.ptr(), "dlpack_exchange_api"));
  while (table != nullptr && table->version.major != 1) table = table->older;
  return known.emplace_back(type.inc_ref(), table).second;
}

/// The object holds its memory for as long as the call lasts, so this may be released at once.
using owned_tensor = std::unique_ptr<managed_tensor, release_tensor>;

/// The framework makes `waiting` wait for its own stream, unless that is -1.
owned_tensor from_capsule(nb::handle object, std::intptr_t waiting) {
  static const nb::handle method = PyUnicode_InternFromString("__dlpack__");
  static const nb::handle version = nb::make_tuple(1, 1).release();
  const nb::object capsule =
      object.attr(method)("stream"_a = waiting, "max_version"_a = version, "copy"_a = false);
  void* const given = PyCapsule_GetPointer(capsule.ptr(), "dltensor_versioned");
  if (given == nullptr) throw nb::python_error();
  PyCapsule_SetName(capsule.ptr(), "used_dltensor_versioned");
  return owned_tensor(static_cast<managed_tensor*>(given));
}

}  // namespace

void array_reader::note_stream(std::uintptr_t handle) {
  if (stream_.value_or(stream_at(handle)) != stream_at(handle))
    throw nb::value_error(
        "its framework's current stream is not that of the arrays before it. Give stream=");
  stream_ = stream_at(handle);
}

array_view array_reader::view_of(nb::handle object, const managed_tensor& own) {
  if (own.version.major != 1) throw nb::type_error("its DLPack is not of version 1");
  const nb::dlpack::dltensor& tensor = own.tensor;
  require_gpu(tensor.device.device_type);
  if (const int device = tensor.device.device_id; device_.value_or(device) != device) {
    throw nb::value_error(concat("it is on device ", device, ", but the arrays before it are on ",
                                 device_.value_or(0))
                              .c_str());
  }
  device_ = tensor.device.device_id;
  const std::int64_t count = count_packed(tensor);
  if (tensor.data == nullptr && count != 0)
    throw nb::value_error("it has no memory of its own. Pass the array that it wraps");
  // An imaginary part of more elements is not contiguous.
  if (count == 1 || tensor.dtype.code == static_cast<int>(nb::dlpack::dtype_code::Complex))
    require_plain(object);
  return {static_cast<char*>(tensor.data) + tensor.byte_offset, &element_of(tensor.dtype),
          (own.flags & managed_tensor::read_only) != 0};
}

std::optional<array_view> array_reader::read(nb::handle object) {
  const bool is_new = !object.type().is(type_);
  if (is_new) {
    const exchange_table* const table = table_of(object.type());
    if (table == nullptr && !nb::hasattr(object, "__dlpack__")) return {};
    type_ = object.type();
    table_ = table;
  }
  if (table_ == nullptr) {
    if (is_new) {
      require_gpu(nb::cast<int>(nb::int_(object.attr("__dlpack_device__")()[0])));
      // DLPack's Python interface does not tell the current stream.
      const nb::object current =
          nb::getattr(object, "__cuda_array_interface__", nb::dict()).attr("get")("stream");
      if (current.is_none() && !chosen_)
        throw nb::value_error("its framework does not tell its current stream. Give stream=");
      if (!chosen_) note_stream(nb::cast<std::uintptr_t>(current));
      // The user cannot order a stream after one that is not known.
      waiting_ = current.is_none() && chosen_ ? reinterpret_cast<std::intptr_t>(*chosen_) : -1;
    }
    return view_of(object, *from_capsule(object, waiting_));
  }
  managed_tensor* given = nullptr;
  if (table_->from_object(object.ptr(), &given) != 0) throw nb::python_error();
  const owned_tensor own(given);
  const array_view view = view_of(object, *own);
  if (void* current = nullptr; is_new && !chosen_) {
    const nb::dlpack::device device = own->tensor.device;
    if (table_->current_stream(device.device_type, device.device_id, &current) != 0)
      throw nb::python_error();
    note_stream(reinterpret_cast<std::uintptr_t>(current));
  }
  return view;
}

std::optional<CUstream> stream_of(nb::handle object) {
  if (object.is_none()) return {};
  const nb::object number = nb::hasattr(object, "__cuda_stream__")
                                ? nb::object(object.attr("__cuda_stream__")()[1])
                                : nb::borrow(object);
  std::uintptr_t handle = 0;
  if (nb::try_cast(number, handle)) return stream_at(handle);
  throw nb::type_error(concat("stream is ", nb::repr(object).c_str(),
                              ", which is neither a handle nor has __cuda_stream__")
                           .c_str());
}

}  // namespace echelon::python
