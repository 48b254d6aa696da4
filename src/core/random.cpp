#include "oncoloom/core/random.hpp"

#include <cmath>
#include <numbers>

namespace oncoloom {

Random Random::derive(std::string_view identity) const {
  std::uint64_t state = mix(state_ + identity.size());
  for (const unsigned char byte : identity) state = mix(state + byte + 1);
  return Random(state);
}

bool Random::chance_logit(double logit) { return chance(1 / (1 + std::exp(-logit))); }

double Random::normal() {
  const double radius = std::sqrt(-2 * std::log(1 - uniform()));
  return radius * std::cos(2 * std::numbers::pi * uniform());
}

}  // namespace oncoloom
