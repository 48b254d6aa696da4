#include "oncoloom/nn/palm.hpp"

#include <algorithm>
#include <cmath>

#include "oncoloom/compute/linear.hpp"

namespace oncoloom::nn {
namespace {

/// Changes no weight, and keeps the gradient of one parameter, or of none.
class Observer : public Optimiser {
 public:
  Observer(const Parameter* wanted, compute::View kept) : wanted_(wanted), kept_(kept) {}

  void update_rows(const Parameter& parameter, compute::View gradient, std::size_t first_row) override {
    if (&parameter == wanted_) compute::copy(gradient, kept_.row_range(first_row, gradient.rows));
  }

 private:
  const Parameter* wanted_;
  compute::View kept_;
};

}  // namespace

BacktrackingStep::BacktrackingStep(const Parameter& parameter, float max_size, std::optional<float> last_size)
    : parameter_(parameter),
      row_weights_(parameter.value.rows, 1),
      gradient_(parameter.value.rows, parameter.value.cols),
      max_size_(max_size),
      size_(last_size.value_or(max_size)) {}

Matrix<float> BacktrackingStep::moved(const Matrix<float>& from, const Matrix<float>& gradient,
                                      float size) const {
  Matrix<float> to(from.rows(), from.cols());
  for (std::size_t i = 0; i < to.rows(); ++i) {
    const float reach = size * row_weights_[i];
    float squares = 0;
    for (std::size_t j = 0; j < to.cols(); ++j) {
      const float weight = from(i, j) - size * gradient(i, j);
      to(i, j) = weight * weight < 2 * reach * parameter_.penalty.l0 ? 0 : weight;
      squares += to(i, j) * to(i, j);
    }
    if (parameter_.penalty.group == 0 || squares == 0) continue;
    const float factor = std::max(0.0F, 1 - reach * parameter_.penalty.group / std::sqrt(squares));
    for (float& weight : to.row(i)) weight *= factor;
  }
  return to;
}

void BacktrackingStep::take(const Pass& pass, const std::function<double()>& forward,
                            const std::function<bool()>& acceptable) {
  constexpr int max_halvings = 30;
  const compute::FlushDenormals flush;
  Observer with_gradient(&parameter_, gradient_);
  Observer without(nullptr, {});
  const double loss = pass(with_gradient);
  const Matrix<float> gradient = compute::download(gradient_);
  const Matrix<float> before = compute::download(parameter_.value);
  float size = std::min(max_size_, 2 * size_);
  for (int halving = 0; halving < max_halvings; ++halving, size /= 2) {
    const Matrix<float> after = moved(before, gradient, size);
    compute::upload(after.flat(), parameter_.value);
    double bound = loss;
    for (std::size_t i = 0; i < after.size(); ++i) {
      const double change = after.flat()[i] - before.flat()[i];
      bound += change * (gradient.flat()[i] + change / (2 * size));
    }
    if ((!acceptable || acceptable()) && (forward ? forward() : pass(without)) <= bound) {
      size_ = size;
      return;
    }
    compute::upload(before.flat(), parameter_.value);
  }
}

}  // namespace oncoloom::nn
