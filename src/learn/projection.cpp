#include "learn/projection.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "oncoloom/compute/columns.hpp"
#include "oncoloom/compute/host.hpp"
#include "oncoloom/compute/linear.hpp"
#include "oncoloom/core/parallel.hpp"
#include "oncoloom/learn/subset.hpp"

namespace oncoloom::learn {
namespace {

using compute::add_scaled;
using compute::Paired;
using compute::Tensor;

double dot(std::span<const double> a, std::span<const double> b) {
  return std::transform_reduce(a.begin(), a.end(), b.begin(), 0.0);
}

/// The residuals of some features under C with the penalty, and under C squared.
template <class T>
struct Residuals {
  std::vector<T> own, shared;

  Residuals(const Gram& gram, std::size_t first, std::size_t count) {
    for (std::size_t j = first; j < first + count; ++j) {
      own.push_back(static_cast<T>(gram.diagonal()[j] + subset_penalty));
      shared.push_back(static_cast<T>(gram.diagonal()[j] > 0 ? gram.squared_diagonal()[j] : -HUGE_VAL));
    }
  }

  /// `products` are Projection::weights() times the columns of the basis from `first`.
  void subtract(const Matrix<T>& products, std::size_t first) {
    const std::size_t members = products.rows() / 2;
    for (std::size_t t = 0; t < members; ++t) {
      const std::span<const T> plain = products.row(t);
      const std::span<const T> crossed = products.row(members + t);
      for (std::size_t j = 0; j < plain.size(); ++j) {
        own[first + j] = std::max(own[first + j] - plain[j] * plain[j], static_cast<T>(subset_penalty));
        shared[first + j] -= 2 * plain[j] * crossed[j];
      }
    }
  }
};

/// Prices each swap of some features as Tableau::find_gains() does, and keeps the best of each.
void find_offers(const Residuals<float>& left, const Matrix<float>& tableau,
                 const std::vector<Paired<double>>& duals, std::span<Offer> offers) {
  std::vector<float> merits(offers.size());
  for (Index position = 0; position < duals.size(); ++position) {
    const auto inverse = static_cast<float>(1 / duals[position].plain);
    const auto squared = static_cast<float>(duals[position].squared);
    const std::span<const float> b = tableau.row(position);
    const std::span<const float> p = tableau.row(duals.size() + position);
    for (std::size_t j = 0; j < merits.size(); ++j) {
      const float t = b[j] * inverse;
      merits[j] =
          (left.shared[j] + t * (t * squared + 2 * p[j])) / (left.own[j] + t * b[j]) - squared * inverse;
    }
    for (std::size_t j = 0; j < merits.size(); ++j) {
      if (merits[j] > offers[j].merit) offers[j] = {merits[j], position};
    }
  }
}

}  // namespace

Projection::Projection(const Gram& gram, std::size_t capacity)
    : gram_(gram),
      plain_(capacity, gram.basis().rows),
      squared_(capacity, gram.basis().rows),
      crossed_(capacity, gram.basis().rows),
      residuals_(capacity, capacity),
      overlaps_(capacity, capacity) {}

void Projection::add(std::span<const Index> features) {
  const Gram::Rows factors = gram_.factors(features);
  const Matrix<float> columns = compute::download(columns_of(gram_.basis(), features)).transposed();
  for (std::size_t i = 0; i < features.size(); ++i) {
    add(columns.row(i), factors.plain.row(i), factors.squared.row(i));
    members_.push_back(features[i]);
  }
}

void Projection::add(std::span<const float> column, std::span<const double> plain,
                     std::span<const double> squared) {
  const std::size_t t = members_.size();
  std::vector<double> along(t), across(t);
  for (std::size_t s = 0; s < t; ++s) {
    along[s] = compute::dot_column(column, plain_.row(s));
    across[s] = compute::dot_column(column, squared_.row(s));
  }
  const double scale =
      1 / std::sqrt(std::max(compute::dot_column(column, plain) - dot(along, along), 0.0) + subset_penalty);
  add_scaled(scale, plain, plain_.row(t));
  add_scaled(scale, squared, squared_.row(t));
  residuals_(t, t) = scale;
  for (std::size_t s = 0; s < t; ++s) {
    overlaps_(t, s) = overlaps_(s, t) = scale * (across[s] - dot(along, overlaps_.row(s)));
    add_scaled(-scale * along[s], plain_.row(s), plain_.row(t));
    add_scaled(-overlaps_(t, s), plain_.row(s), crossed_.row(t));
    add_scaled(-scale * along[s], squared_.row(s), squared_.row(t));
    add_scaled(-scale * along[s], residuals_.row(s), residuals_.row(t));
  }
  overlaps_(t, t) = scale * (compute::dot_column(column, squared_.row(t)) - dot(along, overlaps_.row(t)));
  add_scaled(1, squared_.row(t), crossed_.row(t));
  add_scaled(-overlaps_(t, t) / 2, plain_.row(t), crossed_.row(t));
}

Matrix<double> Projection::weights(std::size_t first) const {
  const std::size_t count = members_.size() - first;
  Matrix<double> both(2 * count, plain_.cols());
  for (std::size_t i = 0; i < count; ++i) {
    std::ranges::copy(plain_.row(first + i), both.row(i).begin());
    std::ranges::copy(crossed_.row(first + i), both.row(count + i).begin());
  }
  return both;
}

void Projection::grow() {
  Residuals<double> left(gram_, 0, gram_.features());
  for (std::size_t done = 0; members_.size() < plain_.rows();) {
    if (done < members_.size()) {
      const Matrix<double> newest = weights(done);
      parallel_blocks(gram_.features(), 2048, [&](std::size_t first, std::size_t count) {
        left.subtract(combine(newest, gram_.basis().col_range(first, count)), first);
      });
    }
    for (; done < members_.size(); ++done) left.shared[members_[done]] = -HUGE_VAL;
    const Index best = most_gainful({left.own, left.shared});
    if (best == absent) return;
    add({&best, 1});
  }
}

Matrix<double> Projection::to_tableau() const {
  const std::size_t size = members_.size();
  Matrix<double> map(2 * size, 2 * size);
  for (std::size_t s = 0; s < size; ++s) {
    const std::span<double> squared = map.row(size + s);
    for (std::size_t t = s; t < size; ++t) {
      const double share = map(s, t) = squared[size + t] = residuals_(t, s);
      add_scaled(-share, overlaps_.row(t).subspan(t, size - t), squared.subspan(t, size - t));
      squared[t] += share * overlaps_(t, t) / 2;
    }
  }
  return map;
}

std::vector<Offer> Projection::offers() const {
  const std::size_t size = members_.size();
  const Matrix<double> map = to_tableau();
  std::vector<Paired<double>> duals;
  for (std::size_t s = 0; s < size; ++s) {
    const std::span<const double> dual = map.row(s).first(size);
    duals.push_back({dot(dual, dual), -2 * dot(dual, map.row(size + s))});
  }
  const Tensor from_basis(weights(0).cast<float>());
  const Tensor from_products(map.cast<float>());
  std::vector<Offer> offers(gram_.features());
  parallel_blocks(offers.size(), 768, [&](std::size_t first, std::size_t count) {
    const Tensor products = product(from_basis, false, gram_.basis().col_range(first, count));
    Residuals<float> left(gram_, first, count);
    left.subtract(compute::download(products), 0);
    find_offers(left, compute::download(product(from_products, false, products)), duals,
                std::span(offers).subspan(first, count));
  });
  for (const Index member : members_) offers[member] = {};
  return offers;
}

}  // namespace oncoloom::learn
