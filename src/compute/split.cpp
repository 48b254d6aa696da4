#include "oncoloom/compute/split.hpp"

#include <algorithm>
#include <atomic>
#include <bit>
#include <cstdint>
#include <thread>

#include "core/pool.hpp"
#include "oncoloom/core/parallel.hpp"

namespace oncoloom::compute {
namespace {

/// About four microseconds, against one for handing a part over.
constexpr std::size_t least_cost = std::size_t{1} << 19;

/// This thread's number among those that share a Split. The caller's is 0.
thread_local std::size_t seat = 0;

/// Takes a seat, and keeps the Splits within a part from looking for threads.
class Seated {
 public:
  explicit Seated(std::size_t number) { seat = number; }
  Seated(const Seated&) = delete;
  Seated& operator=(const Seated&) = delete;
  ~Seated() { seat = earlier_; }

 private:
  std::size_t earlier_ = seat;
  Threads alone_{1};
};

/// The numbers below a count, each of which one thread may take.
class Tickets {
 public:
  static constexpr std::size_t none = SIZE_MAX;

  explicit Tickets(std::size_t count) : left_(below(count)) {}

  /// The lowest from `first` up to `end`; failing that, the highest of all.
  std::size_t take(std::size_t first, std::size_t end) {
    for (std::uint64_t left = left_; left != 0;) {
      const std::uint64_t own = left & below(end) & ~below(first);
      const std::size_t number = own != 0 ? std::countr_zero(own) : std::bit_width(left) - 1;
      if (left_.compare_exchange_weak(left, left & ~(std::uint64_t{1} << number))) return number;
    }
    return none;
  }

 private:
  static std::uint64_t below(std::size_t count) { return (std::uint64_t{1} << count) - 1; }

  std::atomic<std::uint64_t> left_;
};

/// A helper asks for the same seat every time.
std::size_t usual_seat(std::size_t seats) {
  static std::atomic<std::size_t> helpers = 0;
  thread_local const std::size_t number = helpers++;
  return 1 + number % (seats - 1);
}

}  // namespace

// A power of two divides evenly among the usual numbers of threads.
Split::Split(std::size_t items, std::size_t cost, Cuts cuts)
    : items_(items),
      step_(cuts.step),
      parts_(std::bit_floor(std::clamp<std::size_t>(
          std::min(items / std::max(cuts.least, cuts.step), items * cost / least_cost), 1, most_parts))) {}

Part Split::part(std::size_t index) const {
  const std::size_t steps = (items_ + step_ - 1) / step_;
  const auto start = [&](std::size_t i) { return std::min(items_, i * steps / parts_ * step_); };
  return {index, start(index), start(index + 1) - start(index)};
}

void Split::run_parts(const std::function<void(Part)>& work) const {
  const std::size_t seats = std::min(parts_, 1 + pool::spare_threads());
  if (seats == 1) {
    for (std::size_t i = 0; i < parts_; ++i) work(part(i));
    return;
  }
  Tickets parts(parts_);
  Tickets free_seats(seats);
  free_seats.take(0, 1);
  const std::thread::id caller = std::this_thread::get_id();
  const auto take_turns = [&](std::size_t) {
    const std::size_t own =
        std::this_thread::get_id() == caller ? 0 : free_seats.take(usual_seat(seats), seats);
    if (own == Tickets::none) return;
    const Seated seated(own);
    for (std::size_t i = 0;
         (i = parts.take(own * parts_ / seats, (own + 1) * parts_ / seats)) != Tickets::none;) {
      work(part(i));
    }
  };
  parallel_for(seats, std::cref(take_turns));
}

View Scratch::take(std::size_t rows, std::size_t cols) const {
  Tensor& own = seats_[seat];
  if (const std::size_t size = Tensor::footprint(rows, cols); size > own.cols) own = Tensor(1, size);
  return own.reshaped(rows, cols);
}

void move_total(Total& from, Total& to) { *to.memory.as<double>() += from.take(); }

}  // namespace oncoloom::compute
