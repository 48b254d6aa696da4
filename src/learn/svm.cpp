#include "oncoloom/learn/svm.hpp"

#include <svm.h>

#include <algorithm>
#include <cmath>
#include <memory>
#include <mutex>
#include <numeric>

#include "oncoloom/core/ranking.hpp"
#include "oncoloom/learn/gram.hpp"

namespace oncoloom::learn {
namespace {

// libsvm takes its own dot products a term at a time, so it is handed them where they fit in memory.
constexpr std::size_t max_kernel_samples = 6000;
constexpr std::size_t max_kernel_pair = 2500;
/// With fewer features, the few dot products that it needs cost less than all of them.
constexpr std::size_t min_kernel_features = 64;

/// The samples of two classes in libsvm's form.
struct Nodes {
  std::vector<svm_node> nodes;
  std::vector<svm_node*> rows;
  int kernel_type = LINEAR;

  /// `kernel` may be empty.
  void assign(const Matrix<float>& values, const Matrix<float>& kernel, const Indices& members) {
    const bool precomputed = kernel.size() > 0 && members.size() <= max_kernel_pair;
    kernel_type = precomputed ? PRECOMPUTED : LINEAR;
    const std::size_t width = precomputed ? members.size() : values.cols();
    nodes.resize(std::max(nodes.size(), members.size() * (width + 2)));
    rows.clear();
    svm_node* next = nodes.data();
    for (const Index member : members) {
      rows.push_back(next);
      if (precomputed) *next++ = {0, static_cast<double>(rows.size())};
      for (std::size_t j = 0; j < width; ++j) {
        *next++ = {static_cast<int>(j + 1), precomputed ? kernel(member, members[j]) : values(member, j)};
      }
      *next++ = {-1, 0};
    }
  }
};

using Fitted =
    std::unique_ptr<svm_model, decltype([](svm_model* model) { svm_free_and_destroy_model(&model); })>;

/// The first `positives` rows are one class, and the rest the other.
Fitted fit(Nodes& data, std::size_t positives) {
  static std::once_flag silenced;
  std::call_once(silenced, [] { svm_set_print_string_function([](const char*) {}); });
  std::vector<double> labels(data.rows.size(), -1);
  std::fill_n(labels.begin(), positives, 1);
  const svm_problem problem{static_cast<int>(labels.size()), labels.data(), data.rows.data()};
  svm_parameter parameter{};
  parameter.svm_type = C_SVC;
  parameter.kernel_type = data.kernel_type;
  parameter.cache_size = 200;
  parameter.eps = 1e-3;
  parameter.C = 1;
  parameter.shrinking = 1;
  return Fitted(svm_train(&problem, &parameter));
}

}  // namespace

LinearSvm::LinearSvm(const Matrix<float>& values, std::span<const Index> classes, Monitor& monitor)
    : features_(values.cols()), last_class_(std::ranges::max(classes)) {
  std::vector<Indices> members(last_class_ + 1);
  for (Index i = 0; i < classes.size(); ++i) members[classes[i]].push_back(i);
  const Matrix<float> kernel = values.rows() <= max_kernel_samples && features_ >= min_kernel_features
                                   ? compute::download(cross_product(compute::Tensor(values), true))
                                   : Matrix<float>();
  Nodes data;
  for (Index first = 0; first < members.size(); ++first) {
    monitor.progress("fitting", first / static_cast<double>(members.size()));
    for (Index second = first + 1; second < members.size(); ++second) {
      if (members[first].empty() || members[second].empty()) continue;
      Indices both = members[first];
      both.insert(both.end(), members[second].begin(), members[second].end());
      data.assign(values, kernel, both);
      const Fitted model = fit(data, members[first].size());
      Pair& pair = pairs_.emplace_back(Pair{first, second, std::vector<double>(features_), model->rho[0]});
      for (int i = 0; i < model->l; ++i) {
        const std::span<const float> support = values.row(both[model->sv_indices[i] - 1]);
        const double weight = model->sv_coef[0][i];
        for (std::size_t j = 0; j < features_; ++j) pair.weights[j] += weight * support[j];
      }
    }
  }
}

Index LinearSvm::predict(std::span<const float> sample) const {
  if (pairs_.empty()) return last_class_;
  Indices votes(last_class_ + 1);
  for (const Pair& pair : pairs_) {
    const double side = std::transform_reduce(sample.begin(), sample.end(), pair.weights.begin(), 0.0);
    ++votes[side > pair.threshold ? pair.first : pair.second];
  }
  return static_cast<Index>(std::ranges::max_element(votes) - votes.begin());
}

std::vector<double> LinearSvm::importances() const {
  std::vector<double> squares(features_);
  for (const Pair& pair : pairs_) {
    for (std::size_t j = 0; j < features_; ++j) squares[j] += pair.weights[j] * pair.weights[j];
  }
  return squares;
}

Indices eliminate_features(const Matrix<float>& values, std::span<const Index> classes, std::size_t count,
                           Monitor& monitor) {
  const auto share_done = [&](std::size_t left) {
    return 1 - static_cast<double>(left) / static_cast<double>(values.cols());
  };
  Indices left = all_indices(values.cols());
  do {
    const std::size_t next = std::max(count, left.size() * 9 / 10);
    Stage stage(monitor, share_done(left.size()), share_done(next));
    std::ranges::sort(left);
    const LinearSvm svm(values.select(all_indices(values.rows()), left), classes, stage);
    left = pick(left, largest(svm.importances(), next));
  } while (left.size() > count);
  return left;
}

}  // namespace oncoloom::learn
