#include "suite/suite.hpp"

#include "support/jit.hpp"

TEST_CASE_METHOD(on_gpu, "each real kernel is right in each form, with no local memory added",
                 "[gpu]") {
  need_gpu(9);
  for (const auto& [name, make] : suite::kernels()) {
    const suite::row row = make();
    for (const suite::form& form : row.forms) {
      CAPTURE(name, form.name);
      CHECK(row.passes(form));
      CHECK(form.local_bytes <= row.forms.front().local_bytes);
    }
  }
}
