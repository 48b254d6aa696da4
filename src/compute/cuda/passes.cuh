#pragma once

#include <cfloat>

#include "compute/cuda/finishes.cuh"

/// The operations that are not products, each by one block.
namespace oncoloom::compute::cuda {

template <bool Aligned>
__device__ inline void pass(const Operation& operation) {
  const Cells from = operation.addend;
  const Count* rows = operation.rows;
  const Count cols = operation.out.cols;
  const float number = operation.number;
  float sum = 0;
  with_finish<Aligned, Kind::pass>(operation, [&](const auto& finisher) {
    struct Fetched {
      Quad values;
      decltype(finisher.fetch({})) rest;
    };
    const auto spot = [&](Count row, Count quad) {
      return Spot{row, 4 * quad, static_cast<int>(cols - 4 * quad)};
    };
    each_cell<4>(
        operation.out.rows, (cols + 3) / 4,
        [&](Count row, Count quad) {
          const Spot at = spot(row, quad);
          Fetched fetched{{{number, number, number, number}}, finisher.fetch(at)};
          if (from.at != nullptr) {
            fetched.values =
                load<Aligned>(cell(from, rows != nullptr ? global(rows)[row] : row, at.col), at.count);
          }
          return fetched;
        },
        [&](Count row, Count quad, const Fetched& fetched) {
          sum += finisher(spot(row, quad), fetched.values, fetched.rest);
        });
  });
  add_to(operation.total, sum);
}

/// out(row, col) = value(row, col).
template <class Value>
__device__ inline void assign(const Cells out, const Value& value) {
  each_cell<8>(out.rows, out.cols, value,
               [&](Count row, Count col, float found) { *cell(out, row, col) = found; });
}

__device__ inline void mark_ones(const Cells out, const Count* rows, const Ones ones) {
  constexpr Count lanes = 4;  // for each row
  for (Count row = threadIdx.x / lanes; row < out.rows; row += threads / lanes) {
    const Count* start = global(ones.starts) + global(rows)[row];
    overlapped<8>(
        start[0] + threadIdx.x % lanes, start[1], lanes, [&](Count i) { return global(ones.columns)[i]; },
        [&](Count, Count col) {
          if (col - ones.first_col < out.cols) *cell(out, row, col - ones.first_col) = 1;
        });
  }
}

/// The threads that share a row: a warp, or the block if rows are long.
struct RowTeam {
  Count cols;
  bool whole_block = cols > 2048;
  Count size = whole_block ? threads : 32;

  [[nodiscard]] __device__ Count first_row() const { return threadIdx.x / size; }
  [[nodiscard]] __device__ Count rows_at_once() const { return threads / size; }
  template <class Fetch, class Use>
  __device__ void sweep(const Fetch& fetch, const Use& use) const {
    overlapped<12>(threadIdx.x % size, cols, size, fetch, use);
  }
};

__device__ inline void softmax(const Cells logits, const Noise noise, float sharpness, const Cells weights) {
  const RowTeam team{weights.cols};
  for (Count row = team.first_row(); row < weights.rows; row += team.rows_at_once()) {
    const float* logit = cell(logits, row, 0);
    float* weight = cell(weights, row, 0);
    float own_highest = -FLT_MAX;
    float sum = 0;
    team.sweep([&](Count col) { return logit[col]; },
               [&](Count col, float value) {
                 if (noise.drawn) {
                   value -=
                       __logf(-logf(random_uniform(noise.key, (noise.first_row + row) * weights.cols + col)));
                 }
                 weight[col] = value;
                 const float ratio = __expf(-fabsf(value - own_highest) * sharpness);
                 sum = value > own_highest ? fmaf(sum, ratio, 1) : sum + ratio;
                 own_highest = fmaxf(own_highest, value);
               });
    const float highest =
        combined(own_highest, team.whole_block, [](float a, float b) { return fmaxf(a, b); });
    const float scale =
        1 / combined(sum * __expf((own_highest - highest) * sharpness), team.whole_block, Plus());
    team.sweep([&](Count col) { return weight[col]; },
               [&](Count col, float value) { weight[col] = scale * __expf((value - highest) * sharpness); });
  }
}

__device__ inline void softmax_backward(const Cells weights, float sharpness, const Cells gradient) {
  const RowTeam team{gradient.cols};
  for (Count row = team.first_row(); row < gradient.rows; row += team.rows_at_once()) {
    const float* weight = cell(weights, row, 0);
    float* target = cell(gradient, row, 0);
    const auto both = [&](Count col) { return float2{weight[col], target[col]}; };
    float sum = 0;
    team.sweep(both, [&](Count, float2 pair) { sum = fmaf(pair.x, pair.y, sum); });
    const float mean = combined(sum, team.whole_block, Plus());
    team.sweep(both, [&](Count col, float2 pair) { target[col] = pair.x * sharpness * (pair.y - mean); });
  }
}

/// Calls use(row, col, mean, raw sd, sd) for parameters whose means have the shape of `out`. It returns a
/// term of the total.
template <class Use>
__device__ inline void each_gaussian(const Operation& operation, const Cells parameters, const Use& use) {
  const Count cols = operation.out.cols;
  float sum = 0;
  each_cell<2>(
      operation.out.rows, cols,
      [&](Count row, Count col) {
        return float2{*cell(parameters, row, col), *cell(parameters, row, cols + col)};
      },
      [&](Count row, Count col, float2 pair) {
        const Logistic raw(pair.y);
        sum += use(row, col, pair.x, raw, raw.softplus() + operation.number);
      });
  add_to(operation.total, sum);
}

__device__ inline void gaussian_loss(const Operation& operation) {
  const Cells out = operation.out;
  each_gaussian(operation, out, [&](Count row, Count col, float mean, Logistic raw, float sd) {
    const float score = (mean - *cell(operation.a, row, col)) / sd;
    *cell(out, row, col) = score / sd;
    *cell(out, row, out.cols + col) = (1 - score * score) / sd * raw.sigmoid();
    return score * score / 2 + logf(sd);
  });
}

__device__ inline void sample_gaussian(const Operation& operation) {
  const Cells z = operation.out;
  each_gaussian(operation, operation.a, [&](Count row, Count col, float mean, Logistic, float sd) {
    float squares = mean * mean;
    if (operation.noise.drawn) {
      const float draw = *cell(operation.b, row, col) =
          random_normal(operation.noise.key, row * z.cols + col);
      mean = fmaf(sd, draw, mean);
      squares += sd * sd - 1;
    }
    *cell(z, row, col) = mean;
    return squares / 2 - logf(sd);
  });
}

__device__ inline void sample_gaussian_backward(const Operation& operation) {
  const Cells out = operation.out;
  each_gaussian(operation, out, [&](Count row, Count col, float mean, Logistic raw, float sd) {
    const float through_z = *cell(operation.a, row, col);
    const float of_sd = fmaf(through_z, *cell(operation.b, row, col), sd - 1 / sd);
    *cell(out, row, col) = through_z + mean;
    *cell(out, row, out.cols + col) = of_sd * raw.sigmoid();
    return 0.0F;
  });
}

__device__ inline void absolute_sum(const Cells of, double* total) {
  float sum = 0;
  each_cell<8>(
      of.rows, of.cols, [&](Count row, Count col) { return *cell(of, row, col); },
      [&](Count, Count, float value) { sum += fabsf(value); });
  add_to(total, sum);
}

}  // namespace oncoloom::compute::cuda
