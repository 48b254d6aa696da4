#include "oncoloom/vnn/batch.hpp"

#include <algorithm>
#include <numeric>

#include "oncoloom/compute/host.hpp"
#include "oncoloom/compute/linear.hpp"

namespace oncoloom::vnn {
namespace {

compute::Cases as_cases(compute::View shares_above_targets, std::size_t rows) {
  return {shares_above_targets.top(1), shares_above_targets.row_range(1, 1), rows};
}

}  // namespace

Grouping::Grouping(std::size_t all, std::size_t max_groups, std::size_t max_rows)
    : group_of_owner_(all), member_buffer_(max_groups), group_buffer_(max_rows), cases_(2, max_groups) {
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
  compute::upload(shares_and_targets_, cases_.left(count));
}

compute::Cases Grouping::cases() const { return as_cases(cases_.left(members_.size()), groups_.size()); }

Batch::Batch(const Data& data, const Capacity& capacity)
    : data_(data),
      cells_(data.genotypes.rows(), capacity.cells, capacity.rows),
      drugs_(data.fingerprints.rows(), capacity.drugs, capacity.rows),
      row_cases_(2, capacity.rows),
      fingerprints_(data.fingerprints),
      starts_(data.genotypes.cols() + 2),
      entries_(compute::count_ones(data.genotypes.words().flat())) {
  responses_.reserve(capacity.rows);
  listed_cells_.reserve(capacity.cells);
  carriers_.starts = compute::IndexBuffer(starts_.size());
  carriers_.columns = compute::IndexBuffer(entries_.size());
}

void Batch::load(std::span<const Index> rows) {
  cells_.load(data_.cells, data_.responses, rows);
  drugs_.load(data_.drugs, data_.responses, rows);
  responses_.clear();
  for (const Index row : rows) responses_.push_back(data_.responses[row]);
  compute::fill(this->rows().shares, 1 / static_cast<float>(rows.size()));
  compute::upload(responses_, this->rows().targets);
  if (cells_.members() != listed_cells_) list_carriers();
}

compute::Cases Batch::rows() const { return as_cases(row_cases_.left(responses_.size()), responses_.size()); }

void Batch::list_carriers() {
  // A counting sort. Counts sit two places up, so that placing the entries leaves each start in its own.
  listed_cells_ = cells_.members();
  std::ranges::fill(starts_, 0);
  for (const Index cell : listed_cells_) {
    for_each_one(data_.genotypes.row(cell), [&](Index gene) { ++starts_[gene + 2]; });
  }
  std::partial_sum(starts_.begin(), starts_.end(), starts_.begin());
  for (Index group = 0; group < listed_cells_.size(); ++group) {
    for_each_one(data_.genotypes.row(listed_cells_[group]),
                 [&](Index gene) { entries_[starts_[gene + 1]++] = group; });
  }
  carriers_.starts.assign(starts_);
  carriers_.columns.assign(std::span(entries_).first(starts_.back()));
}

}  // namespace oncoloom::vnn
