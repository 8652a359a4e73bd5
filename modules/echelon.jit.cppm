module;

#include <echelon/module.hpp>

#include <echelon/jit.hpp>

export module echelon.jit;

export import echelon;

// GCC refuses the typeid in a template unless the file that instantiates it can see this.
export namespace std {
using std::type_info;
}

export namespace echelon {

// The overloads for NVRTC and nvJitLink
using echelon::check;
using echelon::check_no_throw;

namespace jit {

// Errors
using echelon::jit::compile_error;
using echelon::jit::link_error;

// GCC exports a member of an inline namespace only from within it.
inline namespace ECHELON_RELEASE {

// Options
using echelon::jit::backend;
using echelon::jit::default_options;
using echelon::jit::linker;
using echelon::jit::linker_options;
using echelon::jit::program_options;
using echelon::jit::set_default_options;

// Compiling and linking
using echelon::jit::code_type;
using echelon::jit::link;
using echelon::jit::object_code;
using echelon::jit::program;
using echelon::jit::type_name;

// Workers
using echelon::jit::get_workers;
using echelon::jit::set_workers;

// Kernels and variables
using echelon::jit::arguments;
using echelon::jit::kernel;
using echelon::jit::local;
using echelon::jit::runtime_accessor;
using echelon::jit::variable;

// The cache
using echelon::jit::cache_options;
using echelon::jit::cache_statistics;
using echelon::jit::get_cache_options;
using echelon::jit::get_cache_statistics;
using echelon::jit::set_cache_options;

// Specialising and tuning
using echelon::jit::combinations;
using echelon::jit::kernel_template;
using echelon::jit::named_type;
using echelon::jit::problem_size;
using echelon::jit::search;
using echelon::jit::specialization;
using echelon::jit::specialization_or;
using echelon::jit::template_argument;
using echelon::jit::template_statistics;
using echelon::jit::terminal_progress;
using echelon::jit::timing;
using echelon::jit::trial;
using echelon::jit::tune;
using echelon::jit::tune_options;
using echelon::jit::tune_progress;
using echelon::jit::tuning;
using echelon::jit::type;
using echelon::jit::type_named;
using echelon::jit::type_tag;
using echelon::jit::winners;

// GCC drops a header's deduction guide. The constraint makes this one no redefinition of it.
#ifndef __clang__
template <class Stream, class Range>
  requires true
winners(const Stream&, std::string_view, const Range& space)
    -> winners<std::remove_cvref_t<decltype(*std::begin(space))>>;
#endif

}  // namespace ECHELON_RELEASE
}  // namespace jit
}  // namespace echelon
