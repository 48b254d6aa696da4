#include "oncoloom/core/table.hpp"

#include <fmt/format.h>

#include <map>

#include "oncoloom/core/error.hpp"
#include "oncoloom/core/features.hpp"

namespace oncoloom {

Index Labels::column(std::string_view name) const {
  Indices found = indices_where(features.size(), [&](Index j) { return features[j] == name; });
  if (found.empty()) {
    found =
        indices_where(features.size(), [&](Index j) { return lower_case(features[j]) == lower_case(name); });
  }
  if (found.size() != 1) {
    throw InputError(fmt::format("{}: nothing is named \"{}\"", source, name),
                     fmt::format("it has {}", preview(features, 12)));
  }
  return found.front();
}

BitMatrix BinaryTable::aligned(std::span<const Index> rows, const Names& wanted) const {
  const Indices columns = match_features(features, wanted);
  const Names lacking = unmatched(wanted, columns);
  if (lacking.size() == wanted.size() || (!lacking.empty() && !unlisted_are_zero)) {
    throw InputError(fmt::format("{}: lacks {} of the model's {} features: {}", source, lacking.size(),
                                 wanted.size(), preview(lacking)),
                     fmt::format("features are matched by name, and this file has {}", preview(features)));
  }
  return values.select(rows, columns);
}

Names Sheet::levels(Index col, std::span<const Index> rows) const {
  std::map<std::string, std::string> spellings;
  for (const Index row : rows) {
    const std::string& text = columns[col].text[row];
    if (text.empty()) continue;
    const std::string& first =
        spellings.emplace(lower_case(text.substr(0, text.find_last_not_of('.') + 1)), text).first->second;
    if (first != text) {
      throw InputError(
          fmt::format("{}: found \"{}\", where other rows have \"{}\"", locate(row, col), text, first),
          "spell each category one way, and different ones differently");
    }
  }
  Names all;
  for (const auto& [key, text] : spellings) all.push_back(text);
  return distinct(std::move(all));
}

std::string Sheet::locate(Index row, Index col) const {
  if (lines.empty()) return fmt::format("{}: sample {}, column {}", source, samples[row], features[col]);
  return fmt::format("{}:{}: column {} ({})", source, lines[row], fields[col], features[col]);
}

}  // namespace oncoloom
