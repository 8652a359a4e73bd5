#pragma once

// echelon's entries. It is the last include, since it may import.

#include <stdexcept>

#include "contest.hpp"
#include "elementwise_source.embedded.hpp"
#include "rows_source.embedded.hpp"

#ifdef ECHELON_IMPORT
import echelon.collectives;
import echelon.jit;
#else
#include <echelon/collectives.hpp>
#include <echelon/jit.hpp>
#endif

namespace contest {

namespace ec = echelon;

inline const ec::jit::program& program() {
  // NOLINTNEXTLINE(bugprone-dynamic-static-initializers): its first use makes it
  static const ec::jit::program made =
      ec::jit::program(
          "#include <cuda_bf16.h>\n#include <echelon/collectives.hpp>\n"
          "#include <elementwise>\n#include <rows>\n")
          .add_header("elementwise", elementwise_source)
          .add_header("rows", rows_source);
  return made;
}

/// `specialization` gives the functor by its name.
template <class Functor, class H, class Specialization, class... Args>
entry tiled(std::string shape, H h, Specialization specialization, Args... args) {
  if (ec::inspect(nullptr, h, Functor{}, args...).local_bytes != 0) shape += " (local memory)";
  const auto specialize = [=]() -> launcher {
    const auto kernel = specialization();
    const auto code = std::make_shared<decltype(kernel.compile_async(h, args...))>(
        kernel.compile_async(h, args...));
    return [=](cudaStream_t on) {
      code->wait();
      ec::launch(on, h, kernel, args...);
    };
  };
  return {"echelon", shape, [=](cudaStream_t on) { ec::launch(on, h, Functor{}, args...); },
          specialize};
}

}  // namespace contest
