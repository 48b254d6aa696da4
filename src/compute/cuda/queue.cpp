#include "compute/cuda/queue.hpp"

#include <algorithm>
#include <cstring>
#include <utility>

#include "oncoloom/compute/device.hpp"

namespace oncoloom::compute::cuda {
namespace {

/// In multiply-adds: some tens of milliseconds. Longer chunks would hold their streams, and their units'
/// signals.
constexpr double chunk_cost = 4e9;

double cost_of(const Operation& operation) {
  const Cells& a = operation.a;
  const Count inner = operation.kind != Kind::product ? 0 : a.turned ? a.rows : a.cols;
  return static_cast<double>(operation.out.rows) * operation.out.cols * (inner + 128);
}

/// Calls use(piece, its first row, its first column) for pieces that each fit a chunk.
template <class Use>
void in_pieces(Cells whole, const Use& use) {
  constexpr Count most = (Chunk::room - 1024) / sizeof(float);
  for (Count col = 0; col < whole.cols; col += most) {
    const Count cols = std::min(most, whole.cols - col);
    for (Count row = 0; row < whole.rows; row += most / cols) {
      use(Cells{whole.at + std::size_t{row} * whole.stride + col, std::min(most / cols, whole.rows - row),
                cols, whole.stride},
          row, col);
    }
  }
}

}  // namespace

constinit thread_local Queue* queue = nullptr;

Queue::Queue() {
  for (Slot& slot : slots_) slot.parcel = &borrow_parcel();
}

Queue::~Queue() {
  await(slots_[1 - turn_]);
  await(open());
  for (const Slot& slot : slots_) give_back(*slot.parcel);
}

void Queue::await(Slot& slot) {
  if (std::exchange(slot.posted, false) && !slot.parcel->ended.try_acquire()) {
    const Waiting waiting;
    slot.parcel->ended.acquire();
  }
  for (void* address : slot.garbage) release(address);
  slot.garbage.clear();
}

void Queue::send() {
  await(slots_[1 - turn_]);
  check_health();
  if (count_ == 0) return;
  chunk().segment_count = segments_;
  open().parcel->widest = widest_;
  post(*open().parcel);
  open().posted = true;
  turn_ = 1 - turn_;
  count_ = segments_ = after_ = 0;
  value_bytes_ = 0;
  cost_ = 0;
  widest_ = 1;
  in_segment_ = false;
}

void Queue::finish() {
  send();
  await(slots_[1 - turn_]);
  check_health();
}

float* Queue::reserve(std::size_t bytes) {
  bytes = (bytes + 15) / 16 * 16;
  if ((count_ + 1) * sizeof(Operation) + value_bytes_ + bytes > Chunk::room ||
      (!in_segment_ && segments_ == Chunk::most_segments) || (!in_part_ && cost_ > chunk_cost)) {
    send();
  }
  value_bytes_ += bytes;
  return reinterpret_cast<float*>(chunk().bytes + Chunk::room - value_bytes_);
}

void Queue::append(const Operation& operation) {
  if (!std::exchange(in_segment_, true)) {
    if (!in_part_) after_ = segments_;
    chunk().segments[segments_++] = {count_, count_, after_};
    widest_ = std::max<std::size_t>(widest_, segments_ - after_);
  }
  operations()[count_] = operation;
  chunk().segments[segments_ - 1].end = ++count_;
  cost_ += cost_of(operation);
}

void Queue::push(const Operation& operation) {
  reserve(0);
  append(operation);
}

Operation* Queue::last() const { return in_segment_ ? operations() + count_ - 1 : nullptr; }

void Queue::side_by_side(std::size_t count, const std::function<void(std::size_t)>& work) {
  // Parts in different chunks cannot run together.
  if (cost_ > chunk_cost || count_ * sizeof(Operation) + value_bytes_ > Chunk::room * 2 / 3) send();
  after_ = segments_;
  in_part_ = true;
  try {
    for (std::size_t i = 0; i < count; ++i) {
      in_segment_ = false;
      work(i);
    }
  } catch (...) {
    in_part_ = in_segment_ = false;
    throw;
  }
  in_part_ = in_segment_ = false;
}

void Queue::upload(const void* from, std::size_t stride, Cells to) {
  in_pieces(to, [&](Cells piece, std::size_t row, std::size_t col) {
    float* values = reserve(sizeof(float) * piece.rows * piece.cols);
    for (std::size_t i = 0; i < piece.rows; ++i) {
      std::memcpy(values + i * piece.cols, static_cast<const float*>(from) + (row + i) * stride + col,
                  sizeof(float) * piece.cols);
    }
    append({.kind = Kind::transfer, .out = piece, .a = {values, piece.rows, piece.cols, piece.cols}});
  });
}

void Queue::download(Cells from, void* to, std::size_t stride) {
  in_pieces(from, [&](Cells piece, std::size_t row, std::size_t col) {
    float* values = reserve(sizeof(float) * piece.rows * piece.cols);
    append({.kind = Kind::transfer, .out = {values, piece.rows, piece.cols, piece.cols}, .a = piece});
    finish();
    for (std::size_t i = 0; i < piece.rows; ++i) {
      std::memcpy(static_cast<float*>(to) + (row + i) * stride + col, values + i * piece.cols,
                  sizeof(float) * piece.cols);
    }
  });
}

}  // namespace oncoloom::compute::cuda
