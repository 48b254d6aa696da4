#pragma once

#include "compute/cuda/finishes.cuh"

/// A product on the tensor cores, by one block. Each warp makes 32 x 32 values, so a tile is 128 x 64 or
/// 64 x 128. A stage in shared memory holds the six panels, of 32 x 32, that take a tile 32 terms further.
/// Copies run ahead of the arithmetic, also from one tile into the next.
namespace oncoloom::compute::cuda {

constexpr Count side = 32;
constexpr Count panel_floats = side * side;
constexpr Count panels = 6;
#ifndef STAGES
#define STAGES 3
#endif
constexpr Count stages = STAGES;
constexpr std::size_t staging_bytes = sizeof(float) * stages * panels * panel_floats;

/// The tensor cores cut a factor off after 11 bits. This makes up for what that loses on average, in one
/// instruction, and leaves exact values exact.
constexpr float uncut = 1.000352F;

/// Copies the panels of a factor that start at `outer`, its row or column in the product, and at `term`.
/// A panel keeps the factor's layout, with each row's quads permuted so that reads meet no bank conflict.
__device__ inline void copy_panels(const Cells factor, bool terms_in_rows, Count outer, Count term,
                                   Count count, float* to) {
  const Count own_row = threadIdx.x / 8;
  const Count own_quad = threadIdx.x % 8;
  to += own_row * side + 4 * (own_quad ^ own_row / 4);
  const bool aligned = (reinterpret_cast<std::uintptr_t>(factor.at) / 4 | factor.stride) % 4 == 0;
  const Count end = min(outer + count * side, terms_in_rows ? factor.rows : factor.cols);
  for (; outer < end; outer += side, to += panel_floats) {
    const Count row = (terms_in_rows ? outer : term) + own_row;
    const Count col = (terms_in_rows ? term : outer) + 4 * own_quad;
    const Count present = row < factor.rows && col < factor.cols ? min(4U, factor.cols - col) : 0;
    const float* from = factor.at + (present > 0 ? row * factor.stride + col : 0);
    if (aligned) {
      start_copy<16>(to, from, 4 * present);
    } else {
#pragma unroll
      for (Count i = 0; i < 4; ++i) start_copy<4>(to + i, from + (i < present ? i : 0), i < present ? 4 : 0);
    }
  }
}

/// values[i].at[k] = the panel's value for its row or column 4 `outer` + i and its term 4 `terms` + k.
__device__ inline void read_square(const float* panel, bool terms_in_rows, Count outer, Count terms,
                                   Quad (&values)[4]) {
  const Quad* first =
      reinterpret_cast<const Quad*>(panel) + side * (terms_in_rows ? outer : terms) + (outer ^ terms);
  const Quad lines[4] = {first[0], first[8], first[16], first[24]};
  if (terms_in_rows) {
#pragma unroll
    for (int i = 0; i < 16; ++i) values[i / 4].at[i % 4] = uncut * lines[i / 4].at[i % 4];
  } else {
#pragma unroll
    for (int i = 0; i < 16; ++i) values[i / 4].at[i % 4] = uncut * lines[i % 4].at[i / 4];
  }
}

/// A warp's 32 x 32 values. The order of a fragment's rows, columns and terms is free, and is chosen so that
/// all reads and writes are of quads: a lane has rows 4 `group` + i, and in each the quads `member` + 4 h.
struct Patch {
  Count group = threadIdx.x % 32 / 8 + 4 * (threadIdx.x / 4 % 2);
  Count member = threadIdx.x % 4;
  Count row = 0;
  Count col = 0;
  Quad values[4][2];
  Quad column_sums;  ///< Over this lane's terms, of b's quad `group`.

  __device__ Spot spot(const Cells& out, int i, int h) const {
    const Count own_row = row + 4 * group + i;
    const Count own_col = col + 4 * (member + 4 * h);
    return {own_row, own_col, own_row < out.rows ? static_cast<int>(out.cols - own_col) : 0};
  }

  template <bool Aligned>
  __device__ void start(const Cells out, const Cells addend) {
    column_sums = {};
#pragma unroll
    for (int i = 0; i < 8; ++i) {
      const Spot at = spot(out, i / 2, i % 2);
      values[i / 2][i % 2] = load<Aligned>(cell(addend, at.row, at.col), addend.at != nullptr ? at.count : 0);
    }
  }

  /// Sixteen terms.
  __device__ void advance(const float* a_panel, bool a_turned, const float* b_panel, bool b_turned,
                          Count half, bool with_sums) {
    Quad a[4];
    Quad b[4];
    read_square(a_panel, !a_turned, group, 4 * half + member, a);
    read_square(b_panel, b_turned, group, 4 * half + member, b);
#pragma unroll
    for (int k = 0; k < 4; k += 2) {
#pragma unroll
      for (int i = 0; i < 4; i += 2) {
#pragma unroll
        for (int j = 0; j < 4; ++j) {
          multiply_fragments({a[i].at[k], a[i + 1].at[k], a[i].at[k + 1], a[i + 1].at[k + 1]},
                             {b[j].at[k], b[j].at[k + 1]}, values[i][0].at[j], values[i][1].at[j],
                             values[i + 1][0].at[j], values[i + 1][1].at[j]);
        }
      }
    }
    if (!with_sums) return;
#pragma unroll
    for (int j = 0; j < 4; ++j) column_sums.at[j] += (b[j].at[0] + b[j].at[1]) + (b[j].at[2] + b[j].at[3]);
  }

  template <class Finisher>
  __device__ float finish(const Cells out, const Finisher& finisher) const {
    float sum = 0;
#pragma unroll
    for (int first = 0; first < 8; first += 4) {
      decltype(finisher.fetch({})) fetched[4];
#pragma unroll
      for (int i = 0; i < 4; ++i) fetched[i] = finisher.fetch(spot(out, (first + i) / 2, i % 2));
#pragma unroll
      for (int i = 0; i < 4; ++i) {
        sum += finisher(spot(out, (first + i) / 2, i % 2), values[(first + i) / 2][i % 2], fetched[i]);
      }
    }
    return sum;
  }

  __device__ void finish_sums(const Operation& operation) {
#pragma unroll
    for (float& sum : column_sums.at) {
      sum += __shfl_xor_sync(~0U, sum, 1);
      sum = (sum + __shfl_xor_sync(~0U, sum, 2)) * (1 / uncut);
    }
    const Spot at{0, col + 4 * group,
                  member == 0 ? static_cast<int>(operation.out.cols - col - 4 * group) : 0};
    const Updated<false> update{operation.updating.bias};
    if (update.step.weights != nullptr) {
      update(at, column_sums, update.fetch(at));
    } else {
      store<false>(column_sums, global(operation.sums) + at.col, at.count);
    }
  }
};

/// Walks the stages of all the tiles.
struct Place {
  Count row = 0;
  Count col = 0;
  Count term = 0;
};

template <bool Aligned>
__device__ inline void product(const Operation& operation) {
  const Count rows = operation.out.rows;
  const Count cols = operation.out.cols;
  const bool a_turned = operation.a.turned;
  const bool b_turned = operation.b.turned;
  const Count terms = a_turned ? operation.a.rows : operation.a.cols;
  const auto tiles = [&](Count height, Count width) {
    return ((rows + height - 1) / height) * ((cols + width - 1) / width);
  };
  const Count a_panels = tiles(4 * side, 2 * side) < tiles(2 * side, 4 * side) ? 4 : 2;
  const Count b_panels = panels - a_panels;
  const Count warp = threadIdx.x / 32;
  const Count own_a = a_panels == 4 ? warp % 4 : warp / 4;
  const Count own_b = a_panels == 4 ? warp / 4 : warp % 4;

  Place ahead;
  const auto copy_next = [&](Count stage) {
    if (ahead.col < cols) {
      float* to = staging + stage * panels * panel_floats;
      copy_panels(operation.a, !a_turned, ahead.row, ahead.term, a_panels, to);
      copy_panels(operation.b, b_turned, ahead.col, ahead.term, b_panels, to + a_panels * panel_floats);
      ahead.term += side;
      if (ahead.term >= terms) ahead = {ahead.row + a_panels * side, ahead.col};
      if (ahead.row > 0 && ahead.row >= rows) ahead = {0, ahead.col + b_panels * side};
    }
    end_group_of_copies();
  };
  for (Count stage = 0; stage + 1 < stages; ++stage) copy_next(stage);

  Count stage = 0;
  float sum = 0;
  Patch patch;
  for (Count col = 0; col < cols; col += b_panels * side) {
    // Without rows, only the sums of b's columns are wanted.
    for (Count row = 0; row < max(rows, 1U); row += a_panels * side) {
      patch.row = row + own_a * side;
      patch.col = col + own_b * side;
      const bool with_sums = patch.row == 0 && operation.sums != nullptr;
      const bool is_needed = patch.col < cols && (patch.row < rows || with_sums);
      patch.start<Aligned>(operation.out, operation.addend);
      for (Count term = 0; term < terms; term += side) {
        await_copies<stages - 2>();
        __syncthreads();
        copy_next((stage == 0 ? stages : stage) - 1);
        const float* from = staging + stage * panels * panel_floats;
        stage = stage + 1 == stages ? 0 : stage + 1;
        for (Count half = 0; is_needed && half < 2 && term + 16 * half < terms; ++half) {
          patch.advance(from + own_a * panel_floats, a_turned, from + (a_panels + own_b) * panel_floats,
                        b_turned, half, with_sums);
        }
      }
      if (!is_needed) continue;
      with_finish<Aligned, Kind::product>(
          operation, [&](const auto& finisher) { sum += patch.finish(operation.out, finisher); });
      if (with_sums) patch.finish_sums(operation);
    }
  }
  add_to(operation.total, sum);
}

}  // namespace oncoloom::compute::cuda
