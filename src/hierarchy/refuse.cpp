#include <echelon/error.hpp>
#include <echelon/hierarchy/arithmetic.hpp>

#include "support/text.hpp"

namespace echelon::ECHELON_DETAIL {

void refuse_value(quantity what, bool negative, u64 magnitude) {
  const std::string range = what.most == largest<u64>
                                ? concat("at least ", what.least)
                                : concat("from ", what.least, " to ", what.most);
  throw error(concat(what.name, " is ", negative ? "-" : "", magnitude, ", but must be ", range));
}

void refuse_product(u64 left, u64 right, u64 most) {
  throw error(concat("the product of the extents ", left, " and ", right, " is over ", most,
                     ", the most that its type holds"));
}

}  // namespace echelon::ECHELON_DETAIL
