#pragma once

// The compile errors that name an argument of a callable. NVRTC compiles this file too.

#include <echelon/hierarchy/arithmetic.hpp>

#ifdef __CUDACC__

namespace echelon::ECHELON_DETAIL {

enum class mistake : unsigned char { type, fraction, missing, surplus };

/// `Position` counts from 1, and is 0 if it is not known.
template <mistake What, size_t Position>
__device__ auto blame() {  // `auto`, so that this error comes first
#define ECHELON_ORDER "takes the hierarchy, then the launch's arguments"
#define ECHELON_BLAME(n, what, text)                      \
  static_assert(What != mistake::what || Position != (n), \
                "echelon: argument " #n " after the callable " text)
#define ECHELON_BLAME_ALL(n)                                                                    \
  ECHELON_BLAME(n, type, "does not convert to its parameter of operator()");                    \
  ECHELON_BLAME(n, fraction,                                                                    \
                "is no integer. A floating-point argument goes to an integer parameter; check " \
                "the order of the arguments, or cast it");                                      \
  ECHELON_BLAME(n, missing,                                                                     \
                "is missing. operator() " ECHELON_ORDER                                         \
                ", and a public shared_storage between them");                                  \
  ECHELON_BLAME(n, surplus, "is one too many. operator() " ECHELON_ORDER)
#define ECHELON_BLAME_FOUR(a, b, c, d) \
  ECHELON_BLAME_ALL(a);                \
  ECHELON_BLAME_ALL(b);                \
  ECHELON_BLAME_ALL(c);                \
  ECHELON_BLAME_ALL(d)
  ECHELON_BLAME_FOUR(1, 2, 3, 4);
  ECHELON_BLAME_FOUR(5, 6, 7, 8);
  ECHELON_BLAME_FOUR(9, 10, 11, 12);
  // A fraction has an error of its own.
  static_assert((Position >= 1 && Position <= 12) || What == mistake::fraction,
                "echelon: a callable needs a __device__ operator() that " ECHELON_ORDER
                ". A public shared_storage goes between them, by reference");
#undef ECHELON_BLAME_FOUR
#undef ECHELON_BLAME_ALL
#undef ECHELON_BLAME
#undef ECHELON_ORDER
}

}  // namespace echelon::ECHELON_DETAIL

#endif
