#include "oncoloom/compute/rank_two.hpp"

#include "compute/targets.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "compute/rank_two.cpp"
#include <hwy/foreach_target.h>

#include "compute/exact-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace oncoloom::compute::HWY_NAMESPACE {

/// Rows worked on together: as many as the registers hold.
constexpr std::size_t together = HWY_MAX_BYTES >= 64 ? rank_two_rows : 4;

HWY_INLINE const float* row_at(const RowBlock& rows, std::size_t r) {
  return rows.matrix.row(HWY_MIN(rows.first_row + r, rows.matrix.rows() - 1)).data();
}

void dot_pairs(const RowBlock& rows, const Matrix<float>& vectors, BlockPairs& out) {
  const std::size_t length = vectors.cols();
  const float* x = vectors.row(0).data();
  const float* y = vectors.row(1).data();
  for (std::size_t first = 0; first < rank_two_rows; first += together) {
    const float* row[together];
    Vec by_x[together];
    Vec by_y[together];
    for (std::size_t r = 0; r < together; ++r) {
      row[r] = row_at(rows, first + r);
      by_x[r] = by_y[r] = zeros();
    }
    const auto add = [&](std::size_t j, Vec xs, Vec ys) HWY_ATTR {
      for (std::size_t r = 0; r < together; ++r) {
        const Vec values = hn::LoadU(df, row[r] + j);
        by_x[r] = hn::MulAdd(values, xs, by_x[r]);
        by_y[r] = hn::MulAdd(values, ys, by_y[r]);
      }
    };
    std::size_t done = 0;
    for (; done + hn::Lanes(df) <= length; done += hn::Lanes(df)) {
      add(done, hn::LoadU(df, x + done), hn::LoadU(df, y + done));
    }
    if (done > 0 && done < length) {  // the last vector overlaps the one before
      const std::size_t last = length - hn::Lanes(df);
      const auto again = hn::FirstN(df, done - last);
      add(last, hn::IfThenZeroElse(again, hn::LoadU(df, x + last)),
          hn::IfThenZeroElse(again, hn::LoadU(df, y + last)));
      done = length;
    }
    for (std::size_t r = 0; r < together; ++r) {
      out[0][first + r] = sum_lanes(by_x[r]);
      out[1][first + r] = sum_lanes(by_y[r]);
    }
    for (; done < length; ++done) {
      for (std::size_t r = 0; r < together; ++r) {
        out[0][first + r] += row[r][done] * x[done];
        out[1][first + r] += row[r][done] * y[done];
      }
    }
  }
}

void add_pairs(const RowBlock& rows, const BlockPairs& given, Matrix<float>& sums) {
  float* HWY_RESTRICT x = sums.row(0).data();
  float* HWY_RESTRICT y = sums.row(1).data();
  for (std::size_t first = 0; first < rank_two_rows; first += together) {
    const float* row[together];
    float weights[2][together];
    for (std::size_t r = 0; r < together; ++r) {
      row[r] = row_at(rows, first + r);
      for (std::size_t v = 0; v < 2; ++v) weights[v][r] = given[v][first + r];
    }
    sweep_exactly(df, sums.cols(), [&](auto d, std::size_t j) HWY_ATTR {
      auto xs = hn::LoadU(d, x + j);
      auto ys = hn::LoadU(d, y + j);
      for (std::size_t r = 0; r < together; ++r) {
        const auto values = hn::LoadU(d, row[r] + j);
        xs = hn::MulAdd(values, hn::Set(d, weights[0][r]), xs);
        ys = hn::MulAdd(values, hn::Set(d, weights[1][r]), ys);
      }
      hn::StoreU(xs, d, x + j);
      hn::StoreU(ys, d, y + j);
    });
  }
}

void exponentiate(std::span<float> values) {
  sweep_exactly(df, values.size(), [&](auto d, std::size_t i) HWY_ATTR {
    hn::StoreU(hn::Exp(d, hn::LoadU(d, &values[i])), d, &values[i]);
  });
}

}  // namespace oncoloom::compute::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace oncoloom::compute {

HWY_EXPORT(dot_pairs);
HWY_EXPORT(add_pairs);
HWY_EXPORT(exponentiate);

void dot_pairs(const RowBlock& rows, const Matrix<float>& vectors, BlockPairs& out) {
  HWY_DYNAMIC_DISPATCH(dot_pairs)(rows, vectors, out);
}

void add_pairs(const RowBlock& rows, const BlockPairs& weights, Matrix<float>& sums) {
  HWY_DYNAMIC_DISPATCH(add_pairs)(rows, weights, sums);
}

void exponentiate(std::span<float> values) { HWY_DYNAMIC_DISPATCH(exponentiate)(values); }

}  // namespace oncoloom::compute
#endif
