#include <cstdlib>
#include <cstring>
#include <echelon/error.hpp>
#include <echelon/jit/variable.hpp>
#include <iomanip>

#include "driver/captures.hpp"
#include "driver/stream_scope.hpp"
#include "jit/load/program_code.hpp"
#include "jit/source/symbols.hpp"
#include "launch/kernel_state.hpp"
#include "support/text.hpp"

namespace echelon::ECHELON_DETAIL {
namespace {

/// The symbol, if `name` was given to `compile` in either form. Else the name, plainly.
std::string looked_up(const built_code& code, std::string_view name) {
  if (name.find('\0') != std::string_view::npos) throw error("a variable's name holds a NUL byte");
  const text_map& known = code.made->lowered_names;
  if (const auto found = known.find(name); found != known.end()) return found->second;
  name = trim(name);
  consume(name, "&");
  if (const auto found = known.find(concat('&', name)); found != known.end()) return found->second;
  name = trim(name);
  consume(name, "::");
  return std::string(name);
}

[[noreturn]] void refuse_name(const built_code& code, const std::string& name) {
  std::vector<std::string> names;
  names.reserve(code.facts.variables.size());
  for (const variable_facts& variable : code.facts.variables)
    names.push_back(variable_name(variable.symbol));
  throw error(concat("this ", name_of(code.type),
                     " has no __device__, __constant__ or __managed__ variable ", std::quoted(name),
                     ". If it is a template, give its address to compile, as in \"&name\". If a "
                     "link dropped it, list it in variables_used. Its variables are: ",
                     listing(names)));
}

void require_in_order(const char* verb, const std::string& name, CUstream stream) {
  if (const char* objection =
          current_observer != nullptr ? current_observer->objection_to(stream) : nullptr)
    throw error(concat("cannot ", verb, " the variable ", name, ": ", objection));
}

}  // namespace

loaded_variable::loaded_variable(const std::shared_ptr<loaded_code>& code, program_code* program,
                                 std::string_view name, size_t size, bool is_array)
    : code_(code), name_(name), symbol_(looked_up(code->code, name)) {
  code->require_loadable();
  const variable_facts* known = find_variable(code->code.facts, symbol_);
  if (known != nullptr) {
    size_ = known->size;
  } else if (code->code.type == jit::code_type::fatbin) {
    const stream_scope scope(CU_STREAM_LEGACY);
    find(&size_);
  } else {
    refuse_name(code->code, name_);
  }
  if (is_array ? size_ % size != 0 : size_ != size) {
    throw error(concat("the variable ", name_, " has ", size_, " bytes, but its ",
                       is_array ? "element" : "type", " on the host has ", size));
  }
  if (known == nullptr) return;
  const std::string plain = variable_name(known->symbol);
  if (count_variables(code->code.facts, plain) > 1) {
    throw error(concat("several variables are named ", plain,
                       ", since each is static in its own source. Give them different names"));
  }
  if (program != nullptr) code_ = program->use(code, code->code.kernels(), plain);
  if (code_->code.type == jit::code_type::cubin && !code_->code.facts.is_finished) {
    throw error(concat("the variable ", plain,
                       " is in a relocatable cubin, where the driver does not find it. Take it "
                       "from a link, or from the program's compile_runnable()"));
  }
  symbol_ = (code_ == code ? known : find_variable(code_->code.facts, plain))->symbol;
}

CUdeviceptr loaded_variable::find(size_t* size) const {
  CUdeviceptr address = 0;
  CUlibrary library = nullptr;
  CUresult status = code_->load(&library);
  if (status == CUDA_SUCCESS)
    status = driver().library_variable(&address, size, library, symbol_.c_str());
  if (status == CUDA_ERROR_NO_BINARY_FOR_GPU) {
    throw cuda_error(concat("the variable ", name_, " is in a ", name_of(code_->code.type),
                            " for another GPU. Take it from the program's compile_runnable()"),
                     status);
  }
  if (status == CUDA_ERROR_NOT_FOUND)
    status = driver().library_managed(&address, size, library, symbol_.c_str());
  if (status == CUDA_ERROR_NOT_FOUND) {
    throw error(concat("the driver finds no variable with the symbol ", std::quoted(symbol_),
                       " in this ", name_of(code_->code.type)));
  }
  if (status != CUDA_SUCCESS) require(status, concat("find the variable ", name_).c_str());
  return address;
}

void* loaded_variable::address(CUstream stream) const {
  const stream_scope scope(stream);
  return reinterpret_cast<void*>(find(nullptr));  // NOLINT(performance-no-int-to-ptr)
}

void loaded_variable::write(CUstream stream, const void* bytes, size_t size) const {
  if (size != size_)
    throw error(
        concat("cannot set the variable ", name_, ", which has ", size_, " bytes, from ", size));
  require_in_order("set", name_, stream);
  const stream_scope scope(stream);
  const CUdeviceptr address = find(nullptr);
  // The driver may read the source when the stream gets there, and a graph does at each launch.
  if (const capture_state capture = capture_of(stream);
      capture.status == CU_STREAM_CAPTURE_STATUS_ACTIVE) {
    const auto copy = std::make_shared<const std::string>(static_cast<const char*>(bytes), size);
    share_with(capture.graph, {copy, code_});
    if (current_observer != nullptr) current_observer->copying_from(copy);
    return require(driver().copy_to_device(address, copy->data(), size, stream), "set a variable");
  }
  std::unique_ptr<void, CUhostFn> copy(std::malloc(size), std::free);
  if (!copy) throw std::bad_alloc();
  std::memcpy(copy.get(), bytes, size);
  require(driver().copy_to_device(address, copy.get(), size, stream), "set a variable");
  // The C library's own function, which outlasts any binary.
  require(driver().call_on_host(stream, std::free, copy.release()), "set a variable");
}

void loaded_variable::read(CUstream stream, void* bytes) const {
  require_in_order("get", name_, stream);
  const stream_scope scope(stream);
  if (capture_of(stream).status != CU_STREAM_CAPTURE_STATUS_NONE) {
    throw error(concat("cannot get the variable ", name_,
                       " on a stream that is being captured. Capture a copy from data() instead"));
  }
  const sparing_captures sparing(driver());
  require(driver().copy_to_host(bytes, find(nullptr), size_, stream), "get a variable");
  require(driver().await_stream(stream), "get a variable");
}

}  // namespace echelon::ECHELON_DETAIL
