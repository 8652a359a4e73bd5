#include "jit/code/link.hpp"

#include <algorithm>
#include <deque>
#include <echelon/jit/error.hpp>
#include <iomanip>

#include "jit/code/loaded_code.hpp"
#include "jit/options/parse.hpp"
#include "jit/support/digest.hpp"
#include "jit/support/status.hpp"
#include "support/binary.hpp"
#include "support/text.hpp"

namespace echelon::ECHELON_DETAIL {
namespace {

using jit::code_type;
using input_list = std::vector<jit::object_code>;

class linker {
 public:
  linker() = default;
  linker(const linker&) = delete;
  linker& operator=(const linker&) = delete;
  ~linker() {
    if (handle_ != nullptr) nvJitLinkDestroy(&handle_);
  }

  artifact run(const input_list& inputs, const std::vector<std::string>& flags, bool as_ptx) {
    std::vector<const char*> arguments = c_strings(flags);
    require(nvJitLinkCreate(&handle_, static_cast<u32>(arguments.size()), arguments.data()),
            "with " + join(flags, " "));
    for (size_t at = 0; at < inputs.size(); ++at) add(inputs[at], at);
    require(nvJitLinkComplete(handle_),
            concat(inputs.size(), inputs.size() == 1 ? " input" : " inputs"));

    artifact made;
    size_t size = 0;
    ECHELON_TRY(as_ptx ? nvJitLinkGetLinkedPtxSize(handle_, &size)
                       : nvJitLinkGetLinkedCubinSize(handle_, &size));
    made.bytes.resize(size);
    ECHELON_TRY(as_ptx ? nvJitLinkGetLinkedPtx(handle_, made.bytes.data())
                       : nvJitLinkGetLinkedCubin(handle_, made.bytes.data()));
    if (as_ptx) made.bytes.resize(made.bytes.find_last_not_of('\0') + 1);
    made.log = log();
    return made;
  }

 private:
  void add(const jit::object_code& input, size_t at) {
    constexpr std::array kinds{NVJITLINK_INPUT_PTX, NVJITLINK_INPUT_CUBIN, NVJITLINK_INPUT_LTOIR,
                               NVJITLINK_INPUT_FATBIN, NVJITLINK_INPUT_OBJECT};
    const std::string& name =
        names_.emplace_back(concat("input ", at + 1, " (", name_of(input.type()), ')'));
    if (input.type() == code_type::optix_ir)
      throw error(concat("cannot link ", name, ": only OptiX takes it"));
    const size_t size = input.bytes().size() + (input.type() == code_type::ptx ? 1 : 0);
    // nvJitLinkComplete would report success after a failed add.
    require(nvJitLinkAddData(handle_, kinds.at(static_cast<size_t>(input.type())),
                             input.bytes().data(), size, name.c_str()),
            name);
  }

  [[nodiscard]] std::string log() const {
    const auto read = [&](auto get_size, auto get) {
      size_t size = 0;
      if (handle_ == nullptr || get_size(handle_, &size) != NVJITLINK_SUCCESS) return std::string();
      std::string text(size + 1, '\0');
      get(handle_, text.data());
      return text.erase(text.find('\0'));
    };
    return read(nvJitLinkGetErrorLogSize, nvJitLinkGetErrorLog) +
           read(nvJitLinkGetInfoLogSize, nvJitLinkGetInfoLog);
  }

  void require(nvJitLinkResult status, const std::string& subject) const {
    if (status != NVJITLINK_SUCCESS)
      throw jit::link_error(concat("cannot link ", subject, ": ", describe(status)), log());
  }

  nvJitLinkHandle handle_ = nullptr;
  std::deque<std::string> names_;  // nvJitLink keeps the pointers
};

/// With no GPU, inputs that agree on a target settle it.
architecture default_target(const input_list& inputs) {
  if (const auto arch = fold_extra_flags(settings(jit::default_options())).get("arch"))
    return architecture::parse(*arch);
  std::optional<architecture> newest;
  for (const jit::object_code& input : inputs) {
    const std::optional<architecture>& own = code_access::of(input)->facts.target;
    if (own &&
        (!newest || std::tie(own->number, own->suffix) > std::tie(newest->number, newest->suffix)))
      newest = own;
  }
  try {
    const architecture device = architecture::in_use();
    return newest && newest->number == device.number ? *newest : device;  // keeps the `a` of 90a
  } catch (const cuda_error&) {
    if (!newest) throw;
    return *newest;
  }
}

/// nvJitLink takes only symbols, and drops without a word whatever a name was meant to keep.
void lower_used_names(settings& options, const input_list& inputs) {
  for (const char* list : {"kernels_used", "variables_used"}) {
    const std::vector<std::string> names = options.all(list);
    options.erase(list);
    for (const std::string& name : names) {
      std::vector<std::string> symbols;
      for (const jit::object_code& input : inputs) {
        const loaded_code& code = *code_access::of(input);
        const auto& lowered = code.made->lowered_names;
        for (const std::string& given : {name, '&' + name}) {
          if (lowered.contains(given)) symbols.push_back(lowered.at(given));
        }
        if (code.facts.kernels)
          std::ranges::copy(symbols_named(name, *code.facts.kernels), std::back_inserter(symbols));
      }
      if (symbols.empty()) symbols.push_back(name);
      for (const std::string& symbol : symbols) options.add(list, symbol);
    }
  }
}

void require_used_kernels(const settings& options, const loaded_code& result) {
  for (const std::string& symbol : options.all("kernels_used")) {
    if (result.facts.kernels && symbols_named(symbol, *result.facts.kernels).empty()) {
      throw jit::link_error(
          concat(
              "kernels_used has ", std::quoted(symbol),
              ", but the link kept no such kernel. Give its symbol, or give the name to compile"),
          result.made->log);
    }
  }
}

void settle_mode(settings& options, const input_list& inputs) {
  const bool has_ir =
      std::ranges::find(inputs, code_type::ltoir, &jit::object_code::type) != inputs.end();
  if (has_ir)
    options.add(*find_field("link_time_optimization", stage::link), "true",
                "LTO-IR among the inputs");
  if (options.is_on("link_time_optimization")) return;
  // Without it no code is generated from IR, and nvJitLink would accept these to no effect.
  for (const char* name : {"fma", "ftz", "jump_table_density", "prec_div", "prec_sqrt", "ptx",
                           "split_compile_extended"}) {
    if (options.has(name) && (name != std::string_view("ptx") || options.is_on(name))) {
      throw error(concat("nvJitLink cannot apply ", name,
                         " without link-time optimisation. Link LTO-IR, or leave it unset"));
    }
  }
}

const std::string& linker_version() {
  static const std::string version = [] {
    unsigned major = 0;
    unsigned minor = 0;
    ECHELON_TRY(nvJitLinkVersion(&major, &minor));
    return concat("nvJitLink ", major, '.', minor, ' ',
                  build_stamp(binary_of(reinterpret_cast<const void*>(&nvJitLinkVersion))));
  }();
  return version;
}

}  // namespace

settings link_settings_from(const settings& compile) {
  settings link(stage::link);
  const bool generates_code = compile.is_on("link_time_optimization");
  for (const option& field : option_table()) {
    const bool shared =
        field.kind(stage::compile) == field.kind(stage::link) && field.name != "extra_flags";
    if (!shared || (!generates_code && field.name != "arch" && field.name != "debug" &&
                    field.name != "lineinfo" && field.name != "no_cache"))
      continue;
    for (const std::string& value : compile.all(field.name)) link.add(field.name, value);
  }
  return link;
}

jit::object_code link_inputs(const input_list& inputs, settings options) {
  if (inputs.empty()) throw error("cannot link: there are no inputs");
  settle_mode(options, inputs);
  lower_used_names(options, inputs);
  const std::optional<std::string> arch = options.get("arch");
  const architecture target = arch ? architecture::parse(*arch) : default_target(inputs);
  if (!arch) options.add("arch", target.real_name());
  const std::vector<std::string> flags = options.flags(jit::backend::nvjitlink);

  digest_builder key;
  key.add(linker_version()).add_all(flags);
  decltype(artifact::lowered_names) lowered;
  for (const jit::object_code& input : inputs) {
    key.add(name_of(input.type()), input.bytes());
    const auto& own = code_access::of(input)->made->lowered_names;
    lowered.insert(own.begin(), own.end());
  }
  for (const auto& [name, symbol] : lowered) key.add(name, symbol);

  const bool as_ptx = options.is_on("ptx");
  const bool cached = !options.is_on("no_cache") && !options.is_on("time");
  const served result = serve(cached ? std::optional(key.finish()) : std::nullopt, [&] {
    artifact made = linker().run(inputs, flags, as_ptx);
    made.lowered_names = lowered;
    return made;
  });
  auto code = std::make_shared<loaded_code>(as_ptx ? code_type::ptx : code_type::cubin, result.made,
                                            target);
  require_used_kernels(options, *code);
  return code_access::make(std::move(code), result.from_cache);
}

}  // namespace echelon::ECHELON_DETAIL

echelon::jit::object_code echelon::jit::link(const std::vector<object_code>& inputs,
                                             const linker_options& options) {
  return detail::link_inputs(inputs, detail::fold_extra_flags(detail::settings(options)));
}
