#pragma once

/// For the definition of a function that keeps state in a static, or returns its address. The
/// loader may run another binary's copy of it, so no caller may be optimised for this one. Clang
/// would do that, and `-fsemantic-interposition` also stops it from inlining anything at all.
#define ECHELON_JOINED __attribute__((weak))
