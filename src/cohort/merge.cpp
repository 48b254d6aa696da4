#include "oncoloom/cohort/merge.hpp"

#include <fmt/format.h>

#include "oncoloom/core/error.hpp"
#include "oncoloom/core/numbering.hpp"

namespace oncoloom::cohort {
namespace {

/// A column of an earlier sheet that holds a table's ids.
struct Link {
  std::size_t table = 0;
  Names ids;  ///< Empty if there is no such column.
};

Link find_link(const std::vector<AnyTable>& tables, std::size_t t) {
  const auto* sheet = std::get_if<io::TextTable>(&tables[t]);
  for (std::size_t earlier = 0; sheet != nullptr && earlier < t; ++earlier) {
    const auto* other = std::get_if<io::TextTable>(&tables[earlier]);
    if (other == nullptr) continue;
    if (const Index column = NameIndex(other->features).find(sheet->id_title); column != absent) {
      return {earlier, other->texts(column)};
    }
  }
  return {};
}

}  // namespace

const Labels& labels_of(const AnyTable& table) {
  return std::visit([](const auto& held) -> const Labels& { return held; }, table);
}

Merged merge(const std::vector<AnyTable>& tables, Monitor& monitor) {
  std::vector<Link> links;
  std::vector<const Labels*> direct;
  for (std::size_t t = 0; t < tables.size(); ++t) {
    if (links.emplace_back(find_link(tables, t)).ids.empty()) direct.push_back(&labels_of(tables[t]));
  }
  Join join = join_samples(direct, monitor);

  Merged merged{{std::move(join.samples)}};
  Indices left = all_indices(merged.samples.size());  // of the join's samples
  Numbering names;
  names.add("sample");
  for (std::size_t t = 0, next_direct = 0; t < tables.size(); ++t) {
    const Labels& table = labels_of(tables[t]);
    for (std::string name : table.features) {
      while (names.find(name) != absent) name += fmt::format(".{}", t + 1);
      names.add(name);
      merged.columns.push_back(std::move(name));
    }
    if (links[t].ids.empty()) {
      merged.rows.push_back(pick(join.rows[next_direct++], left));
      continue;
    }
    const Names ids = pick(links[t].ids, merged.rows[links[t].table]);
    const Indices& rows = merged.rows.emplace_back(NameIndex(table.samples).find(ids));
    const Indices found = indices_where(rows.size(), [&](Index i) { return rows[i] != absent; });
    if (found.empty()) {
      throw InputError(
          fmt::format("{} has none of {}: it has {}", table.source, preview(ids), preview(table.samples)));
    }
    monitor.note(fmt::format("{}: {} samples matched through a column of {}", table.source, found.size(),
                             labels_of(tables[links[t].table]).source));
    monitor.dropped(fmt::format("samples without a row in {}", table.source),
                    pick(merged.samples, other_indices(rows.size(), found)));
    left = pick(left, found);
    merged.samples = pick(merged.samples, found);
    for (Indices& of_table : merged.rows) of_table = pick(of_table, found);
  }
  return merged;
}

}  // namespace oncoloom::cohort
