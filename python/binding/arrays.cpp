#include "arrays.hpp"

#include <algorithm>
#include <memory>

#include "dlpack.hpp"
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

bool is_contiguous(const nb::dlpack::dltensor& tensor) {
  if (tensor.strides == nullptr) return true;
  std::int64_t step = 1;
  bool is_packed = true;
  for (int axis = tensor.ndim; axis-- > 0; step *= tensor.shape[axis])
    is_packed = is_packed && (tensor.shape[axis] == 1 || tensor.strides[axis] == step);
  return is_packed || step == 0;
}

void require_gpu(int device_type) {
  if (device_type == nb::device::cuda::value || device_type == nb::device::cuda_managed::value)
    return;
  throw nb::value_error(device_type == nb::device::cpu::value ||
                                device_type == nb::device::cuda_host::value
                            ? "it is on the CPU. Copy it to the GPU"
                            : "it is not on a CUDA device");
}

/// The object holds its memory for as long as the call lasts, so this releases the tensor.
array_view take(managed_tensor* given, std::optional<CUstream> stream,
                const exchange_table* table) {
  const std::unique_ptr<managed_tensor, release_tensor> own(given);
  if (own->version.major != 1) throw nb::type_error("its DLPack is not of version 1");
  const nb::dlpack::dltensor& tensor = own->tensor;
  require_gpu(tensor.device.device_type);
  if (!is_contiguous(tensor)) throw nb::value_error("it is not contiguous. Pass a contiguous copy");
  void* current = nullptr;
  if (!stream &&
      table->current_stream(tensor.device.device_type, tensor.device.device_id, &current) != 0)
    throw nb::python_error();
  return {static_cast<char*>(tensor.data) + tensor.byte_offset, &element_of(tensor.dtype),
          (own->flags & managed_tensor::read_only) != 0, tensor.device.device_id,
          stream.value_or(stream_at(reinterpret_cast<std::uintptr_t>(current)))};
}

const exchange_table* table_of(nb::handle object) {
  static const nb::handle name = PyUnicode_InternFromString("__dlpack_c_exchange_api__");
  const nb::object capsule = nb::getattr(object.type(), name, nb::none());
  if (PyCapsule_IsValid(capsule.ptr(), "dlpack_exchange_api") == 0) return nullptr;
  auto* table = static_cast<const exchange_table*>(
      PyCapsule_GetPointer(capsule.ptr(), "dlpack_exchange_api"));
  while (table != nullptr && table->version.major != 1) table = table->older;
  return table;
}

/// DLPack's Python interface does not tell it.
CUstream current_stream_of(nb::handle object) {
  const nb::object described = nb::getattr(object, "__cuda_array_interface__", nb::dict());
  const nb::object stream = described.attr("get")("stream");
  if (stream.is_none())
    throw nb::value_error("its framework does not tell its current stream. Give stream=");
  return stream_at(nb::cast<std::uintptr_t>(stream));
}

}  // namespace

std::optional<array_view> view_of(nb::handle object, std::optional<CUstream> stream) {
  if (const exchange_table* const table = table_of(object)) {
    managed_tensor* given = nullptr;
    if (table->from_object(object.ptr(), &given) != 0) throw nb::python_error();
    return take(given, stream, table);
  }
  if (!nb::hasattr(object, "__dlpack__")) return {};
  require_gpu(nb::cast<int>(nb::int_(object.attr("__dlpack_device__")()[0])));
  // The framework makes a stream wait for its own, unless that is -1.
  const auto waiting = stream ? reinterpret_cast<std::intptr_t>(*stream) : -1;
  if (!stream) stream = current_stream_of(object);
  const nb::object capsule = object.attr("__dlpack__")(
      "stream"_a = waiting, "max_version"_a = nb::make_tuple(1, 1), "copy"_a = false);
  void* const given = PyCapsule_GetPointer(capsule.ptr(), "dltensor_versioned");
  if (given == nullptr) throw nb::python_error();
  PyCapsule_SetName(capsule.ptr(), "used_dltensor_versioned");
  return take(static_cast<managed_tensor*>(given), stream, nullptr);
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
