#include "cae/rivals.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <set>

#include "oncoloom/core/error.hpp"
#include "oncoloom/core/ranking.hpp"
#include "oncoloom/learn/elastic_net.hpp"
#include "oncoloom/learn/forest.hpp"
#include "oncoloom/learn/graph_scores.hpp"
#include "oncoloom/learn/svm.hpp"

namespace oncoloom::cae {
namespace {

/// UDFS costs the cube of the features, so it chooses among this many of the most variable.
constexpr std::size_t udfs_features = 1000;

/// The summed absolute coefficients of each class against the rest, at the first penalty of a falling path
/// that lets k features in.
std::vector<double> lasso_scores(const Matrix<float>& values, const Indices& classes, std::size_t k,
                                 Monitor& monitor) {
  constexpr int steps = 180;
  constexpr double fall = 0.95;
  Matrix<double> indicators(std::ranges::max(classes) + 1, classes.size());
  for (std::size_t i = 0; i < classes.size(); ++i) indicators(classes[i], i) = 1;
  learn::ElasticNet lasso(learn::Predictors(values), indicators, {});
  std::vector<double> sums(values.cols());
  for (int step = 1; step <= steps && sums.size() - std::ranges::count(sums, 0.0) < k; ++step) {
    Stage stage(monitor, (step - 1.0) / steps, static_cast<double>(step) / steps);
    const Matrix<double>& fitted =
        lasso.fit(lasso.largest_penalty() * std::pow(fall, step), stage).coefficients;
    std::ranges::fill(sums, 0);
    for (std::size_t i = 0; i < fitted.size(); ++i) sums[i % sums.size()] += std::abs(fitted.flat()[i]);
  }
  return sums;
}

}  // namespace

double rival_bytes(std::string_view rival, std::size_t rows, std::size_t features) {
  constexpr std::size_t most_in_a_graph = 100000;
  if ((rival == "mcfs" || rival == "udfs") && rows > most_in_a_graph) {
    throw InputError(
        fmt::format("{} compares every pair of samples, so it takes at most {} in a fold, and there are {}",
                    rival, most_in_a_graph, rows),
        "name the other selectors with --selectors");
  }
  const auto copies = [&](double count, std::size_t cols) {
    return count * sizeof(float) * static_cast<double>(rows * cols);
  };
  if (rival == "greedy") return learn::Gram::bytes(rows, features);
  if (rival == "variance" || rival == "random") return 0;
  if (rival == "mcfs") return copies(1, 1500);  // Lanczos's vectors, and then the active features
  if (rival == "udfs") return copies(6, std::min(features, udfs_features));
  return copies(rival == "svm-rfe" ? 3 : 2, features);
}

Indices select_by(std::string_view rival, const Problem& problem, const Indices& classes, std::size_t k,
                  Random random, Monitor& monitor) {
  if (rival == "greedy") return problem.greedy();
  if (rival == "variance") return problem.most_variable();
  if (rival == "random") return problem.at_random(random);

  const Profiles& profiles = problem.profiles();
  const std::size_t clusters = std::set(classes.begin(), classes.end()).size();
  if (rival == "mcfs") {
    return largest(learn::mcfs_scores(profiles.training, clusters, k, monitor), k, profiles.varying);
  }
  const Indices pool = rival == "udfs" ? largest(column_squares(profiles.training),
                                                 std::max(udfs_features, k), profiles.varying)
                                       : profiles.varying;
  const Matrix<float> values = compute::download(learn::columns_of(profiles.training, pool));
  if (rival == "svm-rfe") return pick(pool, learn::eliminate_features(values, classes, k, monitor));
  std::vector<double> scores;
  if (rival == "udfs") {
    scores = learn::udfs_scores(values, clusters, monitor);
  } else if (rival == "lasso") {
    scores = lasso_scores(values, classes, k, monitor);
  } else {
    scores =
        learn::Forest::classification(learn::Predictors(values), classes, {}, random, monitor).importances();
  }
  return pick(pool, largest(scores, k));
}

}  // namespace oncoloom::cae
