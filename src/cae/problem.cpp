#include "cae/problem.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "cae/ridge.hpp"
#include "oncoloom/core/ranking.hpp"
#include "oncoloom/learn/search.hpp"
#include "oncoloom/learn/spectral.hpp"
#include "oncoloom/stats/metrics.hpp"

namespace oncoloom::cae {
namespace {

constexpr std::size_t few_samples_per_feature = 10;
constexpr double max_weight = 10;

bool weighs_samples(std::size_t rows, std::size_t k) { return rows <= few_samples_per_feature * k; }

double sum_of_squares(compute::View values) {
  const std::vector<double> squares = column_squares(values);
  return std::reduce(squares.begin(), squares.end());
}

}  // namespace

std::vector<double> column_squares(compute::View values) {
  std::vector<double> squares(values.cols);
  for (std::size_t i = 0; i < values.rows; ++i) {
    const Matrix<float> row = compute::download(values.row_range(i, 1));
    for (std::size_t j = 0; j < squares.size(); ++j) squares[j] += row(0, j) * row(0, j);
  }
  return squares;
}

double remainder(compute::View values, compute::View scores) {
  return std::max(0.0, sum_of_squares(values) - sum_of_squares(scores)) /
         static_cast<double>(values.rows * values.cols);
}

Problem::Problem(const Cohort& cohort, learn::Split split, const Options& options, Random random)
    : profiles_(cohort, std::move(split)),
      k_(std::min(options.k, profiles_.varying.size())),
      rank_(outputs(profiles_.training.rows, profiles_.features(), options)),
      random_(random) {}

std::size_t Problem::outputs(std::size_t rows, std::size_t features, const Options& options) {
  const std::size_t rank =
      std::min(options.rank.value_or(std::max<std::size_t>(128, options.nodes() * 5 / 4)), rows);
  return rank == 0 ? features : std::min(rank, features);
}

double Problem::shared_bytes(std::size_t rows, std::size_t features, const Options& options) {
  const std::size_t rank = outputs(rows, features, options);
  double bytes = rank < features ? 4.0 * static_cast<double>(rank * (rows + features)) : 0;
  if (options.refine == 0) return bytes;
  bytes += learn::Gram::bytes(rows, features);
  if (!weighs_samples(rows, options.k)) return bytes;
  return bytes + learn::Gram::bytes(rows, features) + 4.0 * static_cast<double>(rows * features);
}

const Problem::Components& Problem::components() const {
  return components_.get([&] {
    const compute::View data = profiles_.training;
    Components made;
    if (rank_ == data.cols) return made;
    made.basis = learn::principal_subspace(data, rank_, random_);
    made.scores = learn::product(data, false, made.basis);
    made.remainder = remainder(data, made.scores);
    return made;
  });
}

const learn::Gram& Problem::gram() const {
  return gram_.get([&] { return learn::Gram(profiles_.training); });
}

const Indices& Problem::greedy() const {
  return greedy_.get([&] { return learn::select_greedily(gram(), k_); });
}

const learn::Gram& Problem::search_gram() const {
  const compute::View data = profiles_.training;
  if (!weighs_samples(data.rows, k_)) return gram();
  return weighted_gram_.get([&] {
    const std::vector<double> errors = Ridge(data, Codes::of(profiles_, greedy()).training).left_out_errors();
    const double typical = stats::mean(errors);
    weighted_ = compute::Tensor(data.rows, data.cols);
    for (std::size_t i = 0; i < data.rows; ++i) {
      const double weight = errors[i] * max_weight > typical ? typical / errors[i] : max_weight;
      Matrix<float> row = compute::download(data.row_range(i, 1));
      for (float& value : row.flat()) value *= static_cast<float>(std::sqrt(weight));
      compute::upload(row.flat(), weighted_.row_range(i, 1));
    }
    return learn::Gram(weighted_);
  });
}

Indices Problem::most_variable() const { return largest(column_squares(profiles_.training), k_); }

Indices Problem::at_random(Random random) const {
  Indices features = profiles_.varying;
  random.shuffle(features);
  features.resize(k_);
  return features;
}

std::shared_ptr<const Problem> Problems::get(std::size_t number) {
  const std::scoped_lock lock(mutex_);
  std::shared_ptr<const Problem> problem = in_use_[number].lock();
  if (!problem) {
    latest_.reset();
    in_use_[number] = latest_ = problem = make_(number);
  }
  return problem;
}

}  // namespace oncoloom::cae
