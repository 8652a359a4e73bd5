#include <echelon/error.hpp>
#include <echelon/launch/dispatch.hpp>

#include "support/text.hpp"

namespace echelon::ECHELON_DETAIL {

void refuse_dispatch(u64 size, u64 largest_bound) {
  throw error(concat("dispatch has no bound for a size of ", size, ", since its largest is ",
                     largest_bound));
}

}  // namespace echelon::ECHELON_DETAIL
