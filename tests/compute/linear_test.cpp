#include "oncoloom/compute/linear.hpp"

#include "support/networks.hpp"
#include "support/views.hpp"

namespace oncoloom::test {
namespace {

using compute::Tensor;
using compute::Write;

Matrix<float> plain_product(const Matrix<float>& a, const Matrix<float>& b, Matrix<float> sum) {
  for (std::size_t i = 0; i < a.rows(); ++i) {
    float* out = sum.row(i).data();
    for (std::size_t k = 0; k < a.cols(); ++k) {
      const float factor = a(i, k);
      const float* row = b.row(k).data();
      for (std::size_t j = 0, end = b.cols(); j < end; ++j) out[j] += factor * row[j];
    }
  }
  return sum;
}

struct Sizes {
  std::size_t rows, inner, cols;
};

void check_products(Sizes size, Random& random) {
  SCOPED_TRACE(testing::Message() << size.rows << " x " << size.inner << " x " << size.cols);
  const Matrix<float> a = random_matrix(size.rows, size.inner, random);
  const Matrix<float> b = random_matrix(size.inner, size.cols, random);
  const Matrix<float> earlier = random_matrix(size.rows, size.cols, random);
  const Matrix<float> product = plain_product(a, b, {size.rows, size.cols});
  const Matrix<float> sum = plain_product(a, b, earlier);
  const Framed lefts[] = {Framed(a), Framed(a.transposed())};
  const Framed rights[] = {Framed(b), Framed(b.transposed())};
  on_every_target([&] {
    for (const int way : {0, 1, 2, 3}) {
      const compute::Factor left(lefts[way % 2].view, way % 2 == 1);
      const compute::Factor right(rights[way / 2].view, way / 2 == 1);
      const Framed out(earlier);
      compute::multiply(left, right, out.view, Write::add);
      out.expect(sum, 3e-6);
      compute::prefetch(left.view, right.view);
      compute::multiply(left, right, out.view);
      out.expect(product, 3e-6);
    }
  });
}

TEST(LinearKernels, ProductsOfEveryRaggedBlock) {
  Random random(1);
  for (std::size_t rows = 1; rows <= 15; ++rows) check_products({rows, 1 + rows * 11, 23}, random);
  for (const std::size_t cols : {1, 3, 4, 16, 17, 33, 48, 50, 64, 97}) check_products({7, 19, cols}, random);
  check_products({3, 0, 5}, random);
}

TEST(LinearKernels, ProductsThatAreCutIntoBlocksAndCopied) {
  Random random(1);
  for (const Sizes size : {Sizes{530, 3, 7}, {35, 2, 600}, {3, 1100, 101}, {2, 650, 390}, {520, 2, 100}}) {
    check_products(size, random);
  }
}

TEST(LinearKernels, ProductsWithABiasAndWithOneColumn) {
  Random random(2);
  for (const std::size_t cols : {1, 21}) {
    const Matrix<float> a = random_matrix(37, 45, random);
    const Matrix<float> b = random_matrix(45, cols, random);
    const Matrix<float> bias = random_matrix(1, cols, random);
    on_every_target([&] {
      for (const compute::Tensor& left : {Tensor(a), Tensor(a.transposed())}) {
        const Tensor out(37, cols);
        compute::multiply_add({left, left.rows == 45}, Tensor(b), Tensor(bias), out);
        expect_close(compute::download(out).flat(),
                     plain_product(a, b, bias.select_rows(Indices(37, 0))).flat(), 3e-6);
      }
    });
  }
}

void check_sparse_products(double share_of_ones) {
  Random random(3);
  const BitMatrix bits = random_bits(6, 30, share_of_ones, random);
  const Indices rows{4, 0, 4, 5, 1, 2, 3, 0, 2};
  const Matrix<float> dense =
      filled(rows.size(), 30, [&](std::size_t i, std::size_t j) { return bits(rows[i], j) ? 1 : 0; });
  const compute::SparseRows sparse(bits);
  for (const std::size_t cols : {1, 4, 9, 16, 31, 50, 64, 85, 100, 112, 127, 128, 243}) {
    const Matrix<float> weights = random_matrix(30, cols, random);
    const Matrix<float> values = random_matrix(rows.size(), cols, random);
    const Matrix<float> sum = plain_product(dense, weights, values);
    const Matrix<float> gradient = plain_product(dense.transposed(), values, {30, cols});
    on_every_target([&] {
      const Framed out(values);
      compute::add_sparse_product(sparse, compute::IndexBuffer(rows), Framed(weights).view, out.view);
      out.expect(sum, 1e-6);
      const Framed of_weights(weights);
      compute::sparse_gradient(sparse, compute::IndexBuffer(rows), Framed(values).view,
                               of_weights.view.top(11));
      compute::sparse_gradient(sparse, compute::IndexBuffer(rows), Framed(values).view,
                               of_weights.view.row_range(11, 19), 11);
      of_weights.expect(gradient, 1e-6);
    });
  }
}

TEST(LinearKernels, SparseProductsAndTheirGradients) {
  check_sparse_products(0.15);
  check_sparse_products(0.7);
}

TEST(LinearKernels, ColumnsAreGatheredAndScattered) {
  const compute::Tensor values(Matrix<float>(2, 3, std::vector<float>{1, 2, 3, 4, 5, 6}));
  const compute::IndexBuffer columns(Indices{2, 0, 2});
  const compute::Tensor picked(2, 3);
  compute::gather_cols(values, columns, picked);
  compute::scatter_add_cols(picked, columns, values);
  expect_close(compute::download(values).flat(), std::vector<float>{2, 2, 9, 8, 5, 18}, 0);
}

TEST(LinearKernels, RowsAreMovedAndAdded) {
  on_ragged_widths([](const Matrix<float>& values, Random& random) {
    const std::size_t rows = values.rows();
    const std::size_t cols = values.cols();
    const Framed from(values);
    const Matrix<float> other = random_matrix(rows, cols, random);
    const Framed to(other);
    compute::add(from.view, to.view);
    to.expect([&](std::size_t i, std::size_t j) { return values(i, j) + other(i, j); });
    compute::copy(from.view, to.view);
    to.expect(values, 0);
    compute::broadcast(from.view.top(1), to.view);
    to.expect([&](std::size_t, std::size_t j) { return values(0, j); });
    compute::fill(to.view, 3);
    compute::sum_rows(from.view, to.view.top(1));
    to.expect(
        [&](std::size_t i, std::size_t j) { return i > 0 ? 3 : values(0, j) + values(1, j) + values(2, j); });
    const Matrix<float> tall = random_matrix(cols + 2, cols, random);
    const Framed turned(Matrix<float>(cols, cols + 2));
    compute::transpose(Framed(tall).view, turned.view);
    turned.expect(tall.transposed(), 0);
  });
}

}  // namespace
}  // namespace oncoloom::test
