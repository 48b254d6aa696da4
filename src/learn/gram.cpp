#include "oncoloom/learn/gram.hpp"

#include <algorithm>
#include <numeric>

#include "oncoloom/compute/linear.hpp"
#include "oncoloom/compute/tableau.hpp"
#include "oncoloom/core/parallel.hpp"

namespace oncoloom::learn {
namespace {

using compute::Tensor;
using compute::transposed;
using compute::View;

constexpr std::size_t tile = 384;

/// Calls use(first, count) for each run of at most `size`, the last one first.
template <class Use>
void for_each_tile(std::size_t total, std::size_t size, Use use) {
  const std::size_t tiles = (total + size - 1) / size;
  parallel_for(tiles, [&](std::size_t i) {
    const std::size_t first = (tiles - 1 - i) * size;
    use(first, std::min(size, total - first));
  });
}

/// Adds factor times the dot product of each column of `a` with that of `b`.
void add_column_dots(View a, View b, double factor, double* sums) {
  const Matrix<float> left = compute::download(a);
  const Matrix<float> right = compute::download(b);
  for (std::size_t i = 0; i < left.rows(); ++i) {
    for (std::size_t j = 0; j < left.cols(); ++j) sums[j] += factor * left(i, j) * right(i, j);
  }
}

/// Adds x' K x for each column x, reading only the lower triangle of the symmetric K.
void add_quadratic_forms(View kernel, View columns, double* sums) {
  const Tensor buffer(tile, columns.cols);
  for (std::size_t left = (kernel.rows + tile - 1) / tile; left > 0; --left) {
    const std::size_t first = (left - 1) * tile;
    const std::size_t count = std::min(tile, kernel.rows - first);
    const View strip = kernel.row_range(first, count);
    const View own = columns.row_range(first, count);
    compute::multiply(strip.left(first), columns.top(first), buffer.top(count));
    add_column_dots(buffer.top(count), own, 2, sums);
    compute::multiply(strip.col_range(first, count), own, buffer.top(count));
    add_column_dots(buffer.top(count), own, 1, sums);
  }
}

Matrix<double> rows_in_double(View matrix, std::span<const Index> rows) {
  const Tensor picked(rows.size(), matrix.cols);
  compute::gather_rows(matrix, compute::IndexBuffer(Indices(rows.begin(), rows.end())), picked);
  return compute::download(picked).cast<double>();
}

/// combine(), for a result that is known to be symmetric.
Matrix<double> symmetric_product(const Matrix<double>& weights, View columns) {
  Matrix<double> out(columns.cols, columns.cols);
  for_each_tile(out.rows(), 96, [&](std::size_t first, std::size_t count) {
    const Matrix<double> strip = combine(
        {count, weights.cols(), weights.flat().subspan(first * weights.cols())}, columns.left(first + count));
    for (std::size_t i = 0; i < count; ++i) std::ranges::copy(strip.row(i), out.row(first + i).begin());
  });
  out.mirror_lower_triangle();
  return out;
}

}  // namespace

Tensor product(View a, bool transpose_a, View b) {
  Tensor out(transpose_a ? a.cols : a.rows, b.cols);
  for_each_tile(out.rows, tile, [&](std::size_t first, std::size_t count) {
    const View rows = transpose_a ? a.col_range(first, count) : a.row_range(first, count);
    parallel_blocks(b.cols, 8 * tile, [&](std::size_t start, std::size_t cols) {
      compute::multiply({rows, transpose_a}, b.col_range(start, cols),
                        out.row_range(first, count).col_range(start, cols));
    });
  });
  return out;
}

Matrix<double> combine(const Matrix<double>& weights, View rows) {
  Matrix<double> out(weights.rows(), rows.cols);
  for_each_tile(rows.cols, weights.rows() > 4 ? 128 : 2048, [&](std::size_t first, std::size_t count) {
    compute::combine_rows(weights, rows.col_range(first, count), out, first);
  });
  return out;
}

Tensor cross_product(View x, bool of_rows) {
  const std::size_t size = of_rows ? x.rows : x.cols;
  Tensor out(size, size);
  for_each_tile(size, tile, [&](std::size_t first, std::size_t count) {
    const View strip = out.row_range(first, count).left(first + count);
    if (of_rows) {
      compute::multiply(x.row_range(first, count), transposed(x.top(first + count)), strip);
    } else {
      compute::multiply(transposed(x.col_range(first, count)), x.left(first + count), strip);
    }
    compute::transpose(strip.left(first), out.top(first).col_range(first, count));
    Matrix<float> corner = compute::download(strip.col_range(first, count));
    corner.mirror_lower_triangle();
    compute::upload(corner.flat(), strip.col_range(first, count));
  });
  return out;
}

Tensor columns_of(View x, std::span<const Index> columns) {
  Tensor picked(x.rows, columns.size());
  compute::gather_cols(x, compute::IndexBuffer(Indices(columns.begin(), columns.end())), picked);
  return picked;
}

Gram::Gram(View centred)
    : centred_(centred),
      square_(cross_product(centred, is_wide())),
      diagonal_(centred.cols),
      squared_diagonal_(centred.cols) {
  if (features() <= max_dense) {
    keep_dense(rows_within(all_indices(features())));
  } else {
    for_each_tile(features(), is_wide() ? 2 * tile : tile, [&](std::size_t first, std::size_t count) {
      if (is_wide()) {
        const View columns = centred.col_range(first, count);
        add_column_dots(columns, columns, 1, &diagonal_[first]);
        add_quadratic_forms(square_, columns, &squared_diagonal_[first]);
        return;
      }
      const View columns = square_.col_range(first, count);
      const Matrix<float> corner = compute::download(columns.row_range(first, count));
      for (std::size_t j = 0; j < count; ++j) diagonal_[first + j] = corner(j, j);
      add_column_dots(columns, columns, 1, &squared_diagonal_[first]);
    });
  }
  trace_ = std::reduce(diagonal_.begin(), diagonal_.end());
}

Gram::Gram(const Gram& whole, std::span<const Index> pool)
    : diagonal_(pool.size()), squared_diagonal_(pool.size()), trace_(whole.trace_) {
  keep_dense(whole.is_dense()
                 ? Rows{whole.dense_.plain.select(pool, pool), whole.dense_.squared.select(pool, pool)}
                 : whole.rows_within(pool));
}

double Gram::bytes(std::size_t samples, std::size_t features) {
  const auto square = [](std::size_t side) { return static_cast<double>(side * side); };
  return (features > 2 * samples ? 8 * square(samples) : 4 * square(features)) +
         (features <= max_dense ? 32 * square(features) : 0);
}

void Gram::keep_dense(Rows rows) {
  dense_ = std::move(rows);
  square_ = {};
  remembered_.reset();
  for (std::size_t j = 0; j < features(); ++j) {
    diagonal_[j] = dense_.plain(j, j);
    squared_diagonal_[j] = dense_.squared(j, j);
  }
}

Matrix<double> Gram::squared_factors(std::span<const Index> features, const Matrix<double>& plain) const {
  auto& [mutex, known] = *remembered_;
  Matrix<double> squared(plain.rows(), plain.cols());
  Indices unknown;
  std::unique_lock lock(mutex);
  for (Index i = 0; i < features.size(); ++i) {
    if (const auto found = known.find(features[i]); found != known.end()) {
      std::ranges::copy(found->second, squared.row(i).begin());
    } else {
      unknown.push_back(i);
    }
  }
  lock.unlock();
  const Matrix<double> made = combine(plain.select_rows(unknown), square_);
  lock.lock();
  if (2 * known.size() > square_.rows) known.clear();  // so that they take about as much memory as `square_`
  for (std::size_t i = 0; i < unknown.size(); ++i) {
    std::ranges::copy(made.row(i), squared.row(unknown[i]).begin());
    known[features[unknown[i]]].assign(made.row(i).begin(), made.row(i).end());
  }
  return squared;
}

Gram::Rows Gram::factors(std::span<const Index> features) const {
  if (is_wide()) {
    Matrix<double> own = compute::download(columns_of(centred_, features)).transposed().cast<double>();
    Matrix<double> squared = squared_factors(features, own);
    return {std::move(own), std::move(squared)};
  }
  Matrix<double> units(features.size(), square_.rows);
  for (std::size_t i = 0; i < features.size(); ++i) units(i, features[i]) = 1;
  return {std::move(units), rows_in_double(square_, features)};
}

Gram::Rows Gram::rows_within(std::span<const Index> pool) const {
  const Rows own = factors(pool);
  const Tensor columns = columns_of(basis(), pool);
  return {
      is_wide() ? symmetric_product(own.plain, columns) : own.squared.select(all_indices(pool.size()), pool),
      symmetric_product(own.squared, columns)};
}

}  // namespace oncoloom::learn
