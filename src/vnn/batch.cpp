#include "oncoloom/vnn/batch.hpp"

#include <algorithm>
#include <numeric>

#include "oncoloom/compute/linear.hpp"
#include "vnn/vectors.hpp"

namespace oncoloom::vnn {
namespace {

/// Loading other cell lines costs a Hierarchy more than a step does, so large batches all have the same.
std::size_t many_cells(std::size_t all, const Capacity& capacity) {
  return capacity.cells >= all ? all / 3 : SIZE_MAX;
}

}  // namespace

Grouping::Grouping(std::size_t all, std::size_t many, std::size_t max_groups, std::size_t max_rows)
    : many_(many),
      group_of_owner_(all),
      member_buffer_(max_groups),
      group_buffer_(max_rows),
      cases_(2, max_groups) {
  members_.reserve(max_groups);
  groups_.reserve(max_rows);
  sums_.reserve(max_groups);
  counts_and_sums_.reserve(2 * max_groups);
}

void Grouping::load(const Indices& owners, const std::vector<float>& responses, std::span<const Index> rows) {
  std::ranges::fill(group_of_owner_, absent);
  for (const Index row : rows) group_of_owner_[owners[row]] = 0;
  const bool all = static_cast<std::size_t>(std::ranges::count(group_of_owner_, 0U)) >= many_;
  members_.clear();
  for (Index owner = 0; owner < group_of_owner_.size(); ++owner) {
    if (group_of_owner_[owner] == absent && !all) continue;
    group_of_owner_[owner] = static_cast<Index>(members_.size());
    members_.push_back(owner);
  }
  const std::size_t count = members_.size();
  groups_.clear();
  sums_.assign(count, 0);
  counts_and_sums_.assign(2 * count, 0);
  for (const Index row : rows) {
    const Index group = groups_.emplace_back(group_of_owner_[owners[row]]);
    ++counts_and_sums_[group];
    sums_[group] += responses[row];
  }
  for (std::size_t group = 0; group < count; ++group)
    counts_and_sums_[count + group] = static_cast<float>(sums_[group]);
  sum_ = std::reduce(sums_.begin(), sums_.end());
  member_buffer_.assign(members_);
  group_buffer_.assign(groups_);
  compute::upload(counts_and_sums_, cases_.left(count));
}

compute::Cases Grouping::cases() const {
  const compute::View own = cases_.left(members_.size());
  return {own.top(1), own.row_range(1, 1), groups_.size(), sum_};
}

Batch::Batch(const Data& data, std::vector<float> targets, const Capacity& capacity)
    : data_(data),
      targets_(std::move(targets)),
      cells_(data.genotypes.rows(), many_cells(data.genotypes.rows(), capacity), capacity.cells,
             capacity.rows),
      drugs_(data.fingerprints.rows(), SIZE_MAX, capacity.drugs, capacity.rows),
      row_cases_(2, capacity.rows),
      fingerprints_(data.fingerprints) {
  responses_.reserve(capacity.rows);
  compute::fill(row_cases_.top(1), 1);
}

void Batch::load(std::span<const Index> rows) {
  cells_.load(data_.cells, targets_, rows);
  drugs_.load(data_.drugs, targets_, rows);
  responses_.clear();
  for (const Index row : rows) responses_.push_back(targets_[row]);
  mean_square_ = dot(responses_, responses_) / static_cast<double>(rows.size());
  compute::upload(responses_, this->rows().sums);
}

compute::Cases Batch::rows() const {
  const compute::View own = row_cases_.left(responses_.size());
  return {own.top(1), own.row_range(1, 1), own.cols, cells_.cases().sum};
}

}  // namespace oncoloom::vnn
