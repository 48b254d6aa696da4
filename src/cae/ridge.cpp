#include "cae/ridge.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "oncoloom/compute/linear.hpp"
#include "oncoloom/core/parallel.hpp"
#include "oncoloom/learn/spectral.hpp"
#include "oncoloom/learn/subset.hpp"

namespace oncoloom::cae {
namespace {

using compute::Tensor;

/// Each row's squared error over the values that are not missing. targets(i) gives row i of those.
template <class Targets>
std::vector<double> row_errors(const Matrix<float>& codes, compute::View coefficients, Targets targets) {
  constexpr std::size_t block = 96;
  const Tensor inputs(codes);
  std::vector<double> errors(codes.rows());
  parallel_for((codes.rows() + block - 1) / block, [&](std::size_t number) {
    const std::size_t first = number * block;
    const Tensor product(std::min(block, codes.rows() - first), coefficients.cols);
    compute::multiply(inputs.row_range(first, product.rows), coefficients, product);
    for (std::size_t i = 0; i < product.rows; ++i) {
      const Matrix<float> rebuilt = compute::download(product.row_range(i, 1));
      const Matrix<float> truth = targets(first + i);
      errors[first + i] =
          std::transform_reduce(truth.data(), truth.data() + truth.size(), rebuilt.data(), 0.0, std::plus(),
                                [](double a, double b) { return std::isnan(a) ? 0 : (a - b) * (a - b); });
    }
  });
  return errors;
}

}  // namespace

Codes Codes::of(const Profiles& profiles, const Indices& panel) {
  return {compute::download(learn::columns_of(profiles.training, panel)),
          imputed(profiles.held_out.select(all_indices(profiles.held_out.rows()), panel))};
}

Ridge::Ridge(compute::View targets, const Matrix<float>& codes) : targets_(targets), codes_(codes) {
  const Matrix<double> transposed = codes.transposed().cast<double>();
  Matrix<double> gram = learn::combine(transposed, Tensor(codes));
  for (std::size_t i = 0; i < gram.rows(); ++i) gram(i, i) += learn::subset_penalty;
  inverse_ = learn::Cholesky(std::move(gram)).inverse();
  const Tensor solver(learn::combine(inverse_, Tensor(codes.transposed())).cast<float>());
  coefficients_ = learn::product(solver, false, targets);
}

std::vector<double> Ridge::training_errors() const {
  return row_errors(codes_, coefficients_,
                    [&](std::size_t row) { return compute::download(targets_.row_range(row, 1)); });
}

double Ridge::training_mse() const {
  const std::vector<double> errors = training_errors();
  return std::reduce(errors.begin(), errors.end()) / static_cast<double>(targets_.rows * targets_.cols);
}

double Ridge::mse(const Matrix<float>& codes, const Matrix<float>& targets) const {
  const std::vector<double> errors = row_errors(codes, coefficients_, [&](std::size_t row) {
    return Matrix<float>(1, targets.cols(), targets.row(row));
  });
  const auto known = std::ranges::count_if(targets.flat(), [](float value) { return !std::isnan(value); });
  return known == 0 ? not_available : std::reduce(errors.begin(), errors.end()) / static_cast<double>(known);
}

std::vector<double> Ridge::left_out_errors() const {
  std::vector<double> errors = training_errors();
  const Matrix<double> solver = learn::combine(inverse_, Tensor(codes_.transposed()));
  for (std::size_t i = 0; i < errors.size(); ++i) {
    double leverage = 0;
    for (std::size_t j = 0; j < codes_.cols(); ++j) leverage += codes_(i, j) * solver(j, i);
    errors[i] /= (1 - leverage) * (1 - leverage);
  }
  return errors;
}

}  // namespace oncoloom::cae
