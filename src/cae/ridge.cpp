#include "cae/ridge.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "oncoloom/core/parallel.hpp"
#include "oncoloom/learn/search.hpp"
#include "oncoloom/learn/solve.hpp"

namespace oncoloom::cae {
namespace {

using compute::Tensor;

/// Each row's squared error over the values that are not missing. targets(row, first, count) gives a run of
/// those.
template <class Targets>
std::vector<double> row_errors(const Matrix<float>& codes, compute::View coefficients, Targets targets) {
  constexpr std::size_t block_rows = 192;
  constexpr std::size_t block_cols = 768;
  const Tensor inputs(codes);
  Matrix<double> parts(codes.rows(), (coefficients.cols + block_cols - 1) / block_cols);
  parallel_blocks(coefficients.cols, block_cols, [&](std::size_t start, std::size_t cols) {
    parallel_blocks(codes.rows(), block_rows, [&](std::size_t first, std::size_t rows) {
      const Tensor product =
          learn::product(inputs.row_range(first, rows), false, coefficients.col_range(start, cols));
      for (std::size_t i = 0; i < rows; ++i) {
        Matrix<float> misses = compute::download(product.row_range(i, 1));
        std::ranges::transform(misses.flat(), targets(first + i, start, cols).flat(), misses.data(),
                               [](float rebuilt, float truth) { return rebuilt - truth; });
        misses = imputed(std::move(misses));
        parts(first + i, start / block_cols) =
            std::transform_reduce(misses.data(), misses.data() + cols, misses.data(), 0.0);
      }
    });
  });
  std::vector<double> errors;
  for (std::size_t i = 0; i < parts.rows(); ++i)
    errors.push_back(std::reduce(parts.row(i).begin(), parts.row(i).end()));
  return errors;
}

}  // namespace

Codes Codes::of(const Profiles& profiles, const Indices& panel) {
  return {compute::download(learn::columns_of(profiles.training, panel)),
          imputed(profiles.held_out.select(all_indices(profiles.held_out.rows()), panel))};
}

Ridge::Ridge(compute::View targets, const Matrix<float>& codes) : targets_(targets), codes_(codes) {
  const Matrix<double> transposed = codes.transposed().cast<double>();
  inverse_ = learn::Cholesky(learn::combine(transposed, Tensor(codes)), learn::subset_penalty).inverse();
  const Tensor solver(learn::combine(inverse_, Tensor(codes.transposed())).cast<float>());
  coefficients_ = learn::product(solver, false, targets);
}

std::vector<double> Ridge::training_errors() const {
  return row_errors(codes_, coefficients_, [&](std::size_t row, std::size_t first, std::size_t count) {
    return compute::download(targets_.row_range(row, 1).col_range(first, count));
  });
}

double Ridge::training_mse() const {
  const std::vector<double> errors = training_errors();
  return std::reduce(errors.begin(), errors.end()) / static_cast<double>(targets_.rows * targets_.cols);
}

double Ridge::mse(const Matrix<float>& codes, const Matrix<float>& targets) const {
  const std::vector<double> errors =
      row_errors(codes, coefficients_, [&](std::size_t row, std::size_t first, std::size_t count) {
        return Matrix<float>(1, count, targets.row(row).subspan(first));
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
