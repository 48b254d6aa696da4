#include "oncoloom/vnn/batch.hpp"

#include <algorithm>

#include "oncoloom/compute/linear.hpp"

namespace oncoloom::vnn {
namespace {

compute::Cases as_cases(compute::View shares_above_targets, std::size_t rows) {
  return {shares_above_targets.top(1), shares_above_targets.row_range(1, 1), rows};
}

}  // namespace

Grouping::Grouping(std::size_t all, std::size_t max_groups, std::size_t max_rows)
    : group_of_owner_(all),
      member_buffer_(max_groups),
      group_buffer_(max_rows),
      cases_(2, compute::padded_cases(max_groups)) {
  members_.reserve(max_groups);
  groups_.reserve(max_rows);
  sums_.reserve(max_groups);
  shares_and_targets_.reserve(2 * max_groups);
}

void Grouping::load(const Indices& owners, const std::vector<float>& responses, std::span<const Index> rows) {
  std::ranges::fill(group_of_owner_, absent);
  for (const Index row : rows) group_of_owner_[owners[row]] = 0;
  members_.clear();
  for (Index owner = 0; owner < group_of_owner_.size(); ++owner) {
    if (group_of_owner_[owner] == absent) continue;
    group_of_owner_[owner] = static_cast<Index>(members_.size());
    members_.push_back(owner);
  }
  const std::size_t count = members_.size();
  groups_.clear();
  sums_.assign(count, 0);
  shares_and_targets_.assign(2 * count, 0);
  double squares = 0;
  for (const Index row : rows) {
    const Index group = groups_.emplace_back(group_of_owner_[owners[row]]);
    const double response = responses[row];
    ++shares_and_targets_[group];
    sums_[group] += response;
    squares += response * response;
  }
  for (std::size_t group = 0; group < count; ++group) {
    const double mean = sums_[group] / shares_and_targets_[group];
    squares -= mean * sums_[group];
    shares_and_targets_[group] /= static_cast<float>(rows.size());
    shares_and_targets_[count + group] = static_cast<float>(mean);
  }
  spread_ = squares / static_cast<double>(rows.size());
  member_buffer_.assign(members_);
  group_buffer_.assign(groups_);
  compute::fill(cases_, 0);
  compute::upload(shares_and_targets_, cases_.left(count));
}

compute::Cases Grouping::cases() const { return as_cases(cases_.left(members_.size()), groups_.size()); }

compute::Cases Grouping::padded_cases() const {
  return as_cases(cases_.left(compute::padded_cases(members_.size())), groups_.size());
}

Batch::Batch(const Data& data, std::vector<float> targets, const Capacity& capacity)
    : data_(data),
      targets_(std::move(targets)),
      cells_(data.genotypes.rows(), capacity.cells, capacity.rows),
      drugs_(data.fingerprints.rows(), capacity.drugs, capacity.rows),
      row_cases_(2, capacity.rows),
      fingerprints_(data.fingerprints) {
  responses_.reserve(capacity.rows);
}

void Batch::load(std::span<const Index> rows) {
  cells_.load(data_.cells, targets_, rows);
  drugs_.load(data_.drugs, targets_, rows);
  responses_.clear();
  for (const Index row : rows) responses_.push_back(targets_[row]);
  compute::fill(this->rows().shares, 1 / static_cast<float>(rows.size()));
  compute::upload(responses_, this->rows().targets);
}

compute::Cases Batch::rows() const { return as_cases(row_cases_.left(responses_.size()), responses_.size()); }

}  // namespace oncoloom::vnn
