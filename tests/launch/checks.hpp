#pragma once

// What a launch refuses of the callables in checked.cuh, compiled in or specialised. It comes after
// "support/test.hpp", and needs the model of a driver with graphs.

inline constexpr auto alone = ec::grid_dims(1) & ec::block_dims<1>();

/// Why a launch is refused, or nothing. A stream and both kinds of graph must agree.
template <class Config, class Kernel, class... Args>
std::string refusal_of(const Config& config, const Kernel& kernel, const Args&... args) {
  const auto why = [](const auto& attempt) -> std::string {
    try {
      attempt();
      return "";
    } catch (const ec::launch_error& refusal) {
      return refusal.what();
    }
  };
  const std::string on_stream = why([&] { ec::launch(nullptr, config, kernel, args...); });
  CHECK(why([&] {
          ec::graph().run(nullptr, [&](auto& g) { ec::launch(g, config, kernel, args...); });
        }) == on_stream);
  model_graphs::graph own;
  CHECK(why([&] {
          ec::add_kernel_node(reinterpret_cast<CUgraph>(&own), {}, config, kernel, args...);
        }) == on_stream);
  return on_stream;
}

inline long long* const no_output = nullptr;

void check_int_parameter(const auto& kernel) {
  CHECK(refusal_of(alone, kernel, no_output, static_cast<long long>(INT_MAX)).empty());
  CHECK(refusal_of(alone, kernel, no_output, static_cast<long long>(INT_MIN)).empty());
  CHECK_THAT(refusal_of(alone, kernel, no_output, (1LL << 32) + 5),
             says("argument 2 is 4294967301", "2147483647"));
  CHECK_THAT(refusal_of(alone, kernel, no_output, INT_MIN - 1LL), says("is -2147483649"));
  CHECK_NOTHROW(ec::prepare(nullptr, alone, kernel, no_output, 1LL << 32));
}

void check_unsigned_parameter(const auto& kernel) {
  CHECK(refusal_of(alone, kernel, no_output, INT_MAX).empty());
  CHECK_THAT(refusal_of(alone, kernel, no_output, -1), says("argument 2 is -1,"));
}

void check_restricted(const auto& kernel, const auto&... more) {
  int cells[2] = {};
  int* const x = cells;
  int* const y = cells + 1;
  int* const none = nullptr;
  CHECK(refusal_of(alone, kernel, x, 0L, x, y, more...).empty());
  CHECK(refusal_of(alone, kernel, none, 0L, x, none, more...).empty());
  CHECK_THAT(refusal_of(alone, kernel, x, 0L, y, x, more...),
             says("arguments 1 and 4", "restrict_pointers"));
  CHECK_THAT(refusal_of(alone, kernel, x, 0L, y, y, more...), says("arguments 3 and 4"));
  CHECK_THAT(refusal_of(alone, kernel, x, 1L << 31, x, y, more...), says("argument 2 is"));
  CHECK_NOTHROW(ec::prepare(nullptr, alone, kernel, x, 0L, x, x, more...));

  CUlaunchAttribute raw{CU_LAUNCH_ATTRIBUTE_PROGRAMMATIC_STREAM_SERIALIZATION, {}, {}};
  raw.value.programmaticStreamSerializationAllowed = 1;
  const auto with = [&](const ec::launch_options& options) {
    return refusal_of(ec::make_config(alone, options), kernel, x, 0L, x, y, more...);
  };
  CHECK_THAT(with({.programmatic_dependency = true}), says("restrict_pointers", "old values"));
  CHECK_THAT(with({.attributes = {raw}}), says("restrict_pointers", "old values"));
  CHECK(with({.priority = 1, .programmatic_dependency = false}).empty());
}
