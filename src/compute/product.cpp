// Products without the set-up of a BLAS: a network's factors are small enough to be read where they lie.
#include <algorithm>

#include "compute/targets.hpp"
#include "oncoloom/compute/linear.hpp"

#ifndef ONCOLOOM_PRODUCT_ONCE
#define ONCOLOOM_PRODUCT_ONCE
namespace oncoloom::compute {
namespace {

/// What prefetch() asked for, and no product has fetched yet.
struct Upcoming {
  const float* next = nullptr;
  const float* end = nullptr;
};
thread_local Upcoming upcoming[2];

}  // namespace
}  // namespace oncoloom::compute
#endif

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "compute/product.cpp"
#include <hwy/foreach_target.h>

#include "compute/shuffles-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace oncoloom::compute::HWY_NAMESPACE {

// A block of the result stays in registers, of which AVX-512 and Arm have 32 and the others 16.
constexpr bool many_registers = lanes == 16 || HWY_ARCH_ARM;
constexpr std::size_t block_rows = many_registers ? 8 : 4;
constexpr std::size_t panel_cols = 3 * lanes;
constexpr std::size_t dot_rows = many_registers ? 6 : 3;
constexpr std::size_t dot_cols = 4;
constexpr std::size_t line_floats = 16;

/// out = a b + addend. An empty addend is zero.
struct Product {
  Factor a;
  Factor b;
  View addend;
  View out;

  [[nodiscard]] std::size_t inner() const { return a.transpose ? a.view.rows : a.view.cols; }
};

HWY_INLINE Factor rows_of(const Factor& of, std::size_t first, std::size_t count) {
  return {of.transpose ? of.view.col_range(first, count) : of.view.row_range(first, count), of.transpose};
}
HWY_INLINE Factor cols_of(const Factor& of, std::size_t first, std::size_t count) {
  return {of.transpose ? of.view.row_range(first, count) : of.view.col_range(first, count), of.transpose};
}

/// Calls use(first, count) for even runs of at most `most`, each a multiple of 16 but the last.
template <class Use>
HWY_INLINE void in_runs(std::size_t total, std::size_t most, const Use& use) {
  const std::size_t size =
      total <= most ? most : hwy::RoundUpTo(hwy::DivCeil(total, hwy::DivCeil(total, most)), 16);
  for (std::size_t first = 0; first < total; first += size) use(first, std::min(size, total - first));
}

HWY_INLINE Product with_rows(const Product& p, std::size_t first, std::size_t count) {
  return {rows_of(p.a, first, count), p.b, p.addend.empty() ? View() : p.addend.row_range(first, count),
          p.out.row_range(first, count)};
}
HWY_INLINE Product with_cols(const Product& p, std::size_t first, std::size_t count) {
  return {p.a, cols_of(p.b, first, count), p.addend.empty() ? View() : p.addend.col_range(first, count),
          p.out.col_range(first, count)};
}
HWY_INLINE Product with_inner(const Product& p, std::size_t first, std::size_t count) {
  return {cols_of(p.a, first, count), rows_of(p.b, first, count), first == 0 ? p.addend : p.out, p.out};
}

/// The rows from `first`, `Rows` at a time, of a result that is `Vectors` wide, as sums of b's rows.
template <std::size_t Vectors, std::size_t Rows = block_rows>
HWY_NOINLINE void panel(const Product& p, std::size_t first = 0) {
  const View out = p.out;
  const View addend = p.addend;
  const std::size_t inner = p.inner();
  const std::size_t b_step = p.b.view.stride;
  const std::size_t row_step = p.a.transpose ? 1 : p.a.view.stride;
  const std::size_t inner_step = p.a.transpose ? p.a.view.stride : 1;
  for (; first + Rows <= out.rows; first += Rows) {
    Vec sums[Rows][Vectors];
    HWY_UNROLL(8) for (std::size_t r = 0; r < Rows; ++r) {
      for (std::size_t v = 0; v < Vectors; ++v) {
        sums[r][v] = zeros();
        __builtin_prefetch(row_of(out, first + r) + v * lanes);
      }
    }
    const float* a = p.a.view.address + first * row_step;
    const float* b = p.b.view.address;
    std::size_t left = inner;
    const auto step = [&]() HWY_ATTR {
      Vec of_b[Vectors];
      for (std::size_t v = 0; v < Vectors; ++v) of_b[v] = hn::LoadU(df, b + v * lanes);
      HWY_UNROLL(8) for (std::size_t r = 0; r < Rows; ++r) {
        const Vec of_a = splat(a[r * row_step]);
        for (std::size_t v = 0; v < Vectors; ++v) sums[r][v] = hn::MulAdd(of_a, of_b[v], sums[r][v]);
      }
      a += inner_step;
      b += b_step;
    };
    Upcoming& wanted = upcoming[upcoming[0].next < upcoming[0].end ? 0 : 1];
    if (wanted.next < wanted.end) {
      constexpr std::size_t lines = Rows * Vectors > 16 ? 2 : 1;
      const float* line = wanted.next;
      do {
        step();
        for (std::size_t i = 0; i < lines; ++i) __builtin_prefetch(line + i * line_floats, 0, 2);
        line += lines * line_floats;
      } while (--left > 0);
      wanted.next = line;
    } else {
      do {
        step();
      } while (--left > 0);
    }
    const auto finish = [&](std::size_t v, auto at) HWY_ATTR {
      HWY_UNROLL(8) for (std::size_t r = 0; r < Rows; ++r) {
        const Vec sum = sums[r][v];
        at.store(addend.empty() ? sum : hn::Add(sum, at.load(row_of(addend, first + r))),
                 row_of(out, first + r));
      }
    };
    constexpr std::size_t last = (Vectors - 1) * lanes;
    HWY_UNROLL(2) for (std::size_t v = 0; v + 1 < Vectors; ++v) finish(v, Whole<Floats>{v * lanes});
    if (out.cols == last + lanes) {
      finish(Vectors - 1, Whole<Floats>{last});
    } else {
      finish(Vectors - 1, Tail<Floats>(last, out.cols - last));
    }
  }
  if constexpr (Rows > 1) {
    if (first < out.rows) panel<Vectors, Rows / 2>(p, first);
  }
}

/// Rows further apart than this are slow to walk down, and worth copying if they are walked often.
constexpr std::size_t far_stride = 512;
constexpr std::size_t cached_rows = 384;
constexpr std::size_t cached_inner = 320;

/// A product whose `a` fits the second level of cache.
void in_panels(Product p) {
  if (p.a.view.stride > far_stride && p.out.cols >= (p.a.transpose ? 2 : 8) * panel_cols) {
    thread_local const Tensor near(cached_rows + 16, cached_inner + 16);
    const View copied{near.address, p.a.view.rows, p.a.view.cols, hwy::RoundUpTo(p.a.view.cols, 16) | 16};
    compute::copy(p.a.view, copied);
    p.a.view = copied;
  }
  const bool far = p.b.view.stride > far_stride;
  HWY_ALIGN float packed[cached_inner * panel_cols];
  for (std::size_t first = 0; first < p.out.cols;) {
    const std::size_t left = p.out.cols - first;
    // Two panels of two vectors are quicker than one of three and one of one.
    const std::size_t count = std::min(left, hwy::DivCeil(left, lanes) == 4 ? 2 * lanes : panel_cols);
    Product part = with_cols(p, first, count);
    // Rows that lie a whole number of kilobytes apart crowd each other out of the cache.
    if (p.b.transpose || (far && p.out.rows > (p.b.view.stride % 256 == 0 ? 32 : 160))) {
      const View copied{packed, p.inner(), count, hwy::RoundUpTo(count, lanes)};
      (p.b.transpose ? compute::transpose : compute::copy)(part.b.view, copied);
      part.b = copied;
    }
    (count > 2 * lanes ? panel<3> : count > lanes ? panel<2> : panel<1>)(part, 0);
    first += count;
  }
}

/// The rows from `first`, `Rows` at a time, as dot products of rows of `a` and of the view that b transposes.
template <std::size_t Rows = dot_rows>
HWY_NOINLINE void dots(const Product& p, std::size_t first = 0) {
  const View a = p.a.view;
  const View b = p.b.view;
  for (; first + Rows <= a.rows; first += Rows) {
    for (std::size_t col = 0; col < b.rows; col += dot_cols) {
      const std::size_t count = std::min(dot_cols, b.rows - col);
      const float* b_rows[dot_cols];
      for (std::size_t c = 0; c < dot_cols; ++c) b_rows[c] = row_of(b, col + std::min(c, count - 1));
      Vec sums[Rows * dot_cols];
      HWY_UNROLL(24) for (Vec& sum : sums) sum = zeros();
      sweep(a.cols, [&](auto at) HWY_ATTR {
        Vec of_a[Rows];
        HWY_UNROLL(6) for (std::size_t r = 0; r < Rows; ++r) of_a[r] = at.load(row_of(a, first + r));
        HWY_UNROLL(4) for (std::size_t c = 0; c < dot_cols; ++c) {
          const Vec of_b = at.load(b_rows[c]);
          HWY_UNROLL(6) for (std::size_t r = 0; r < Rows; ++r) {
            sums[r * dot_cols + c] = hn::MulAdd(of_a[r], of_b, sums[r * dot_cols + c]);
          }
        }
      });
      float totals[hwy::RoundUpTo(Rows * dot_cols, lanes)];
      add_lanes(sums, totals);
      for (std::size_t r = 0; r < Rows; ++r) {
        float* out = row_of(p.out, first + r) + col;
        const float* addend = p.addend.empty() ? nullptr : row_of(p.addend, first + r) + col;
        sweep<hn::CappedTag<float, dot_cols>>(count, [&](auto at) HWY_ATTR {
          const auto sum = at.load(totals + r * dot_cols);
          at.store(addend == nullptr ? sum : hn::Add(sum, at.load(addend)), out);
        });
      }
    }
  }
  if constexpr (Rows > 1) {
    if (first < a.rows) dots<Rows - 1>(p, first);
  }
}

/// Dot products end by adding up lanes; panels must first transpose b, and round its width up to vectors.
bool dots_are_quicker(const Product& p) {
  if (p.a.transpose || !p.b.transpose) return false;
  const std::size_t by_dots =
      p.out.rows * hwy::RoundUpTo(p.out.cols, dot_cols) * (p.inner() + p.inner() / 8 + 3 * lanes);
  return by_dots < (p.out.rows + 6) * hwy::RoundUpTo(p.out.cols, lanes) * p.inner();
}

void multiply(Factor a, Factor b, View addend, View out) {
  const Product whole{a, b, addend, out};
  if (dots_are_quicker(whole)) {
    in_runs(whole.inner(), 1024, [&](std::size_t first, std::size_t count) HWY_ATTR {
      const Product slice = with_inner(whole, first, count);
      in_runs(out.cols, 96, [&](std::size_t first_col, std::size_t cols) HWY_ATTR {
        dots(with_cols(slice, first_col, cols));
      });
    });
    return;
  }
  in_runs(out.rows, cached_rows, [&](std::size_t first_row, std::size_t rows) HWY_ATTR {
    const Product strip = with_rows(whole, first_row, rows);
    in_runs(whole.inner(), cached_inner, [&](std::size_t first, std::size_t count) HWY_ATTR {
      in_panels(with_inner(strip, first, count));
    });
  });
}

}  // namespace oncoloom::compute::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace oncoloom::compute {

HWY_EXPORT(multiply);

void multiply_add(Factor a, Factor b, View addend, View out) {
  if (out.empty()) return;
  if (addend.rows == 1) addend = {addend.address, out.rows, addend.cols, 0};
  const bool is_column = out.stride == 1 && b.view.stride == 1 && !b.transpose;
  if (!a.view.empty() && !is_column) {
    HWY_DYNAMIC_DISPATCH(multiply)(a, b, addend, out);
    return;
  }
  if (addend.empty()) {
    fill(out, 0);
  } else if (addend.address != out.address) {
    copy(addend, out);
  }
  if (a.view.empty()) return;
  // A column without gaps is also a row, which fills the vectors.
  const auto as_row = [](View column) { return View{column.address, 1, column.rows, 0}; };
  HWY_DYNAMIC_DISPATCH(multiply)(as_row(b.view), {a.view, !a.transpose}, as_row(out), as_row(out));
}

void prefetch(View first, View second) {
  upcoming[0] = {first.address, first.address + first.rows * first.stride};
  upcoming[1] = {second.address, second.address + second.rows * second.stride};
}

void multiply(Factor a, Factor b, View out, Write write) {
  multiply_add(a, b, write == Write::add ? out : View(), out);
}

}  // namespace oncoloom::compute
#endif
