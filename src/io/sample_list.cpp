#include <fmt/format.h>

#include <algorithm>

#include "io/records.hpp"
#include "oncoloom/core/error.hpp"
#include "oncoloom/io/annotations.hpp"
#include "oncoloom/io/genotypes.hpp"

namespace oncoloom::io {
namespace {

struct Listed {
  Names ids;
  Names with_family;  ///< "FID IID" for each, or empty.
};

Listed read_listed(const Source& source, Monitor& monitor) {
  Records records(source, [](std::string_view title) { return names_samples(title); }, monitor);
  const bool titled = !records.header().empty();
  const Index family = titled ? records.find_column("fid") : 0;
  const Index id = titled ? find_sample_column(records.header()) : 1;
  Listed listed;
  // Without a header, PLINK's lists have two columns and its .fam has six.
  bool as_plink = family != absent;
  while (as_plink && records.next()) {
    as_plink = titled || records.fields().size() == 2 || records.fields().size() == 6;
    if (!as_plink) break;
    listed.ids.push_back(records.name(id));
    listed.with_family.push_back(records.name(family) + " " + listed.ids.back());
  }
  return as_plink ? listed : Listed{read_names(source, Listing::samples, monitor)};
}

}  // namespace

std::vector<bool> read_kept(const Source& source, const Labels& samples, Monitor& monitor) {
  const Listed listed = read_listed(source, monitor);
  const NameIndex index(samples.samples);
  std::vector<bool> kept(samples.samples.size());
  Names unknown;
  for (std::size_t i = 0; i < listed.ids.size(); ++i) {
    Index sample = listed.with_family.empty() ? absent : index.find(listed.with_family[i]);
    if (sample == absent) sample = index.find(listed.ids[i]);
    if (sample == absent) {
      unknown.push_back(listed.ids[i]);
    } else {
      kept[sample] = true;
    }
  }
  if (unknown.size() == listed.ids.size()) {
    throw InputError(fmt::format("{} lists none of the samples of {}: it has {}, and they are {}",
                                 source.name(), samples.source, preview(unknown), preview(samples.samples)),
                     "list one id on each line, or a family id and a sample id");
  }
  monitor.dropped(fmt::format("samples of {} that {} lacks", source.name(), samples.source), unknown);
  monitor.note(fmt::format("{}: keeping {} of {} samples", source.name(),
                           std::count(kept.begin(), kept.end(), true), kept.size()));
  return kept;
}

}  // namespace oncoloom::io
