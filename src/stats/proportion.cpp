#include "oncoloom/stats/proportion.hpp"

#include <boost/math/special_functions/beta.hpp>

namespace oncoloom::stats {

Proportion proportion(std::size_t successes, std::size_t trials) {
  if (trials == 0) return {};
  const auto yes = static_cast<double>(successes);
  const auto no = static_cast<double>(trials - successes);
  return {yes / (yes + no), yes == 0 ? 0 : boost::math::ibeta_inv(yes, no + 1, 0.025),
          no == 0 ? 1 : boost::math::ibeta_inv(yes + 1, no, 0.975)};
}

}  // namespace oncoloom::stats
