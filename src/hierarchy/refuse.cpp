#include <echelon/error.hpp>
#include <echelon/hierarchy/arithmetic.hpp>

#include "support/text.hpp"

namespace echelon::ECHELON_DETAIL {

void refuse_value(quantity what, bool negative, u64 magnitude) {
  throw error(concat(what.name, " is ", negative ? "-" : "", magnitude, ", but must be from ",
                     what.least, " to ", what.most));
}

void refuse_product(u64 left, u64 right, u64 most) {
  throw error(concat("the product of the extents ", left, " and ", right, " is over ", most,
                     ", the most that its type holds"));
}

}  // namespace echelon::ECHELON_DETAIL
