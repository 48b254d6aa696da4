#include "oncoloom/vnn/units.hpp"

#include <cmath>

namespace oncoloom::vnn {

nn::Initialiser small_uniform(Random* random, std::function<std::size_t(std::size_t, std::size_t)> fan_in) {
  if (random == nullptr) return {};
  return [random, count = std::move(fan_in)](std::size_t row, std::size_t col) {
    return random->uniform(-0.1, 0.1) / std::sqrt(static_cast<double>(count(row, col)));
  };
}

nn::Initialiser small_uniform(Random* random, std::size_t fan_in) {
  return small_uniform(random, [fan_in](std::size_t, std::size_t) { return fan_in; });
}

Units::Units(nn::Parameters& parameters, const std::string& name, std::size_t count, std::size_t width,
             Random* random)
    : width_(width),
      neurons_(&parameters.add(
          name + ".neurons", {count * width, 3},
          [draw = small_uniform(random, width)](std::size_t row, std::size_t col) {
            if (col < 2 || !draw) return col == 0 ? 0.1 : 0.0;
            return draw(row, col);
          },
          published_decay)),
      heads_(&parameters.add(
          name + ".heads", {count, 3},
          small_uniform(random, [width](std::size_t, std::size_t col) { return col == 0 ? width : 1; }),
          published_decay)),
      running_(&parameters.add(name + ".running", {count * width, 2},
                               [](std::size_t, std::size_t col) { return static_cast<double>(col); })),
      moments_(count * width, 2),
      neuron_gradients_(count * width, 3),
      head_gradients_(count, 3),
      bias_gradients_(count * width, 1) {}

void Units::add_bias(nn::Parameters& parameters, const std::string& name,
                     const nn::Initialiser& initialiser) {
  bias_ = &parameters.add(name + ".bias", {moments_.rows, 1}, initialiser, published_decay);
}

compute::UnitArrays Units::arrays() const {
  return {{neurons_->value, heads_->value, bias_ != nullptr ? compute::View(bias_->value) : compute::View()},
          {neuron_gradients_, head_gradients_, bias_gradients_},
          moments_,
          running_->value};
}

void Units::update(nn::Optimiser& optimiser, std::size_t first, std::size_t count) const {
  const std::size_t row = first * width_;
  optimiser.update_rows(*neurons_, neuron_gradients_.row_range(row, count * width_), row);
  optimiser.update_rows(*heads_, head_gradients_.row_range(first, count), first);
  if (bias_ != nullptr) optimiser.update_rows(*bias_, bias_gradients_.row_range(row, count * width_), row);
}

}  // namespace oncoloom::vnn
