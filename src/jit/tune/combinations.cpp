#include <algorithm>
#include <echelon/jit/combinations.hpp>

#include "support/text.hpp"

namespace echelon::ECHELON_DETAIL {

std::size_t count_combinations(std::initializer_list<std::size_t> sizes) {
  constexpr std::size_t most = std::size_t{1} << 20;
  if (const auto* empty = std::ranges::find(sizes, 0U); empty != sizes.end()) {
    throw error(concat("there are no combinations: axis ", empty - sizes.begin() + 1, " of ",
                       sizes.size(), " is empty"));
  }
  std::size_t count = 1;
  for (const std::size_t size : sizes) {
    if (size > most / count)
      throw error(concat("axes of ", join(sizes, " by "), " give over ", most, " combinations"));
    count *= size;
  }
  return count;
}

}  // namespace echelon::ECHELON_DETAIL
