#include "oncoloom/learn/skipgram.hpp"

#include <cmath>
#include <cstring>
#include <numeric>

#include "oncoloom/compute/skipgram.hpp"

namespace oncoloom::learn {
namespace {

constexpr std::size_t width = compute::skipgram_width;
constexpr std::size_t max_window = 5;
constexpr std::size_t epochs = 5;
constexpr double first_rate = 0.025;
constexpr double last_rate = 0.0001;

/// Nodes in random order, each about as often as its frequency to the power 0.75 asks.
Indices deal_negatives(const Matrix<Index>& walks, std::size_t nodes, Random& random) {
  std::vector<double> weights(nodes);
  for (const Index node : walks.flat()) ++weights[node];
  for (double& weight : weights) weight = std::pow(weight, 0.75);
  const double scale = static_cast<double>(32 * nodes + 4096) / std::reduce(weights.begin(), weights.end());
  Indices deck;
  double due = 0;
  for (Index node = 0; node < nodes; ++node) deck.resize(std::lround(due += weights[node] * scale), node);
  random.shuffle(deck);
  return deck;
}

}  // namespace

Matrix<double> skipgram(const Matrix<Index>& walks, std::size_t nodes, Random& random, Monitor& monitor) {
  const Indices negatives = deal_negatives(walks, nodes, random);
  Matrix<float> start(nodes, width);
  for (float& value : start.flat()) value = static_cast<float>(random.uniform(-1, 1) / width);
  const compute::Tensor inputs(start);
  const compute::Tensor outputs(nodes, width);

  const std::size_t length = walks.cols();
  const std::size_t steps = epochs * walks.rows();
  std::vector<compute::SkipgramPair> pairs(2 * max_window * length);
  constexpr std::size_t drawn = compute::SkipgramPair().targets.size() - 1;
  for (std::size_t step = 0; step < steps; ++step) {
    const double elapsed = static_cast<double>(step) / static_cast<double>(steps);
    if (step % 1024 == 0) monitor.progress("SkipGram", elapsed);
    const std::span<const Index> walk = walks.row(step % walks.rows());
    std::size_t count = 0;
    for (std::size_t centre = 0; centre < length; ++centre) {
      const std::size_t window = 1 + random.below(max_window);
      const std::size_t first = centre - std::min(centre, window);
      const std::size_t others = std::min(length - 1, centre + window) - first;
      const Index* negative = &negatives[random.below(negatives.size() - 2 * max_window * drawn)];
      for (std::size_t i = first; i < first + others; ++i, negative += drawn) {
        compute::SkipgramPair& pair = pairs[count++];
        pair.input = walk[i < centre ? i : i + 1];
        pair.targets[0] = walk[centre];
        std::memcpy(&pair.targets[1], negative, drawn * sizeof(Index));
      }
    }
    compute::skipgram_steps(std::span(pairs).first(count),
                            static_cast<float>(std::lerp(first_rate, last_rate, elapsed)), inputs, outputs);
  }
  return compute::download(inputs).transposed().cast<double>();
}

}  // namespace oncoloom::learn
