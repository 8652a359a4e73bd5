#pragma once

#include <echelon/jit/kernel_template.hpp>

#include "jit/source/program_text.hpp"

namespace echelon::ECHELON_DETAIL {

std::shared_ptr<template_state> make_template(const std::shared_ptr<const program_text>& text,
                                              std::shared_ptr<program_code> program,
                                              std::string_view name, size_t capacity);

}  // namespace echelon::ECHELON_DETAIL
