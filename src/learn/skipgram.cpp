#include "oncoloom/learn/skipgram.hpp"

#include <array>
#include <cmath>
#include <numeric>

#include "oncoloom/compute/skipgram.hpp"

namespace oncoloom::learn {
namespace {

constexpr std::size_t width = compute::skipgram_width;
constexpr std::size_t max_window = 5;
constexpr std::size_t epochs = 5;
constexpr double first_rate = 0.025;
constexpr double last_rate = 0.0001;

/// Walker's alias method: a weighted draw in constant time.
class AliasTable {
 public:
  explicit AliasTable(std::vector<double> weights) : slots_(weights.size()) {
    const double scale = static_cast<double>(weights.size()) / std::reduce(weights.begin(), weights.end());
    Indices light;
    Indices heavy;
    for (Index i = 0; i < weights.size(); ++i) {
      slots_[i].other = i;
      ((weights[i] *= scale) < 1 ? light : heavy).push_back(i);
    }
    while (!light.empty() && !heavy.empty()) {
      const Index small = light.back();
      const Index large = heavy.back();
      light.pop_back();
      slots_[small] = {static_cast<std::uint32_t>(std::max(0.0, weights[small]) * 0x1p32), large};
      weights[large] -= 1 - weights[small];
      if (weights[large] < 1) {
        heavy.pop_back();
        light.push_back(large);
      }
    }
  }

  Index draw(Random& random) const {
    const std::uint64_t bits = random.next();
    const auto slot = static_cast<Index>((bits >> 32) * slots_.size() >> 32);
    const std::array<Index, 2> options{slots_[slot].other, slot};  // a branch here would be a coin toss
    return options[static_cast<std::uint32_t>(bits) < slots_[slot].threshold ? 1 : 0];
  }

 private:
  struct Slot {
    std::uint32_t threshold = 0;
    Index other = 0;
  };
  std::vector<Slot> slots_;
};

}  // namespace

Matrix<double> skipgram(const Matrix<Index>& walks, std::size_t nodes, Random& random, Monitor& monitor) {
  std::vector<double> weights(nodes);
  for (const Index node : walks.flat()) ++weights[node];
  for (double& weight : weights) weight = std::pow(weight, 0.75);
  const AliasTable negatives(std::move(weights));

  Matrix<float> start(nodes, width);
  for (float& value : start.flat()) value = static_cast<float>(random.uniform(-1, 1) / width);
  const compute::Tensor inputs(start);
  const compute::Tensor outputs(nodes, width);

  const std::size_t length = walks.cols();
  const std::size_t steps = epochs * walks.rows();
  std::vector<compute::SkipgramPair> pairs;
  for (std::size_t step = 0; step < steps; ++step) {
    const double elapsed = static_cast<double>(step) / static_cast<double>(steps);
    if (step % 1024 == 0) monitor.progress("SkipGram", elapsed);
    const std::span<const Index> walk = walks.row(step % walks.rows());
    pairs.clear();
    for (std::size_t centre = 0; centre < length; ++centre) {
      const std::size_t window = 1 + random.below(max_window);
      for (std::size_t i = centre - std::min(centre, window); i < std::min(length, centre + window + 1);
           ++i) {
        if (i == centre) continue;
        compute::SkipgramPair& pair = pairs.emplace_back(compute::SkipgramPair{walk[i], {walk[centre]}});
        for (Index& negative : std::span(pair.targets).subspan(1)) negative = negatives.draw(random);
      }
    }
    compute::skipgram_steps(pairs, static_cast<float>(std::lerp(first_rate, last_rate, elapsed)), inputs,
                            outputs);
  }
  return compute::download(inputs).transposed().cast<double>();
}

}  // namespace oncoloom::learn
