#include <unistd.h>

#include <filesystem>
#include <fstream>

#include "fuzz/targets.hpp"
#include "oncoloom/cevae/inputs.hpp"
#include "oncoloom/cevae/results.hpp"
#include "oncoloom/cli/flag.hpp"
#include "oncoloom/core/join.hpp"
#include "oncoloom/io/annotations.hpp"
#include "oncoloom/io/drugcell.hpp"
#include "oncoloom/io/drugs.hpp"
#include "oncoloom/io/edges.hpp"
#include "oncoloom/io/genotypes.hpp"
#include "oncoloom/io/ontologies.hpp"
#include "oncoloom/io/safetensors.hpp"
#include "oncoloom/io/tables.hpp"
#include "oncoloom/run/directory.hpp"

namespace oncoloom::test {
namespace {

namespace fs = std::filesystem;
using io::Source;

struct Folder {
  Folder() { fs::create_directory(path); }
  Folder(const Folder&) = delete;
  Folder& operator=(const Folder&) = delete;
  ~Folder() {
    std::error_code ignored;
    fs::remove_all(path, ignored);
  }

  fs::path path = fs::temp_directory_path() / ("oncoloom-fuzz-" + std::to_string(getpid()));
};

/// Writes the bytes to the named files, moving on to the next at each form feed. Returns the first.
Source files_of(std::string_view bytes, const Names& names) {
  static const Folder folder;
  for (const std::string& name : names) {
    const std::string_view own = bytes.substr(0, name == names.back() ? bytes.size() : bytes.find('\f'));
    std::ofstream(folder.path / name, std::ios::binary) << own;
    bytes.remove_prefix(std::min(bytes.size(), own.size() + 1));
  }
  return Source(folder.path / names.front());
}

template <class Read>
Targets::mapped_type reading(Read read, const Names& names = {"input"}) {
  return [=](std::string_view bytes) {
    Monitor silent;
    static_cast<void>(read(files_of(bytes, names), silent));
  };
}

void read_genotypes(const Source& source, Monitor& monitor) {
  const io::Genotypes genotypes({source}, {.hints = {.samples = {"s1"}}}, monitor);
  std::vector<Word> codes(words_for(2 * genotypes.samples.size()) + 8);
  for (Index v = 0; v < genotypes.variants().size(); ++v) genotypes.read(v, codes);
  std::ignore = genotypes.variants().named({"rs1", "1:5:A:C"});
}

void read_matrix(const Source& source, Monitor& monitor) {
  std::ignore = io::possible_samples(source);
  std::ignore = io::has_samples_in_columns(source, {});
  std::ignore = io::read_table<float>(source, {.samples = {"s1"}}, monitor);
}

void read_run(const Source& source, Monitor& /*monitor*/) {
  const fs::path folder = fs::path(source.path()).parent_path();
  std::ignore = run::earlier_run(folder);
  const run::Directory directory(
      folder, {.command = "c", .options = {{"-k", "1"}}, .inputs = {{"-i", {"p", "f"}}}}, {});
}

void parse_words(std::string_view bytes) {
  std::ignore = Barcode::parse(bytes);
  std::ignore = io::parse_locus(bytes);
  std::ignore = cli::split_list(std::string(bytes));
  std::ignore = io::parse_span(bytes);
  std::ignore = cli::parse_count(std::string(bytes), cli::at_least(0));
}

}  // namespace

Targets reader_targets() {
  using S = const Source&;
  using M = Monitor&;
  return {
      {"matrix", reading(read_matrix)},
      {"mtx", reading(read_matrix, {"matrix.mtx", "barcodes.tsv", "features.tsv"})},
      {"bits", reading([](S s, M m) { return io::read_binary_table(s, {}, m); })},
      {"sheet", reading(io::read_sheet)},
      {"maf", reading([](S s, M m) { return io::read_maf(s, {.pass_only = true}, m); })},
      {"samples", reading([](S s, M m) { return io::read_names(s, io::Listing::samples, m); })},
      {"features", reading([](S s, M m) { return io::read_names(s, io::Listing::features, m); })},
      {"sets", reading(io::read_gene_sets)},
      {"map", reading(io::read_name_map)},
      {"counts", reading([](S s, M m) { return io::read_sample_file(s, "", {"ENSG01", "ENSG03"}, m); })},
      {"ontology", reading([](S s, M m) { return Ontology::build(io::read_ontology(s, m)); })},
      {"index", reading(io::read_index)},
      {"indexed", reading([](S s, M m) { return io::read_indexed_bits(s, {"a", "b"}, std::nullopt, m); })},
      {"responses", reading([](S s, M m) { return io::read_responses(s, true, m); })},
      {"drugs", reading(io::read_drug_names)},
      {"targets", reading(io::read_drug_targets)},
      {"synergy", reading(io::read_synergy)},
      {"edges", reading(io::read_edges)},
      {"obo", reading([](S s, M) { return io::read_obo(s); })},
      {"gaf", reading([](S s, M m) { return io::read_gaf(s, {"IEA"}, m); })},
      {"parents", reading(io::read_parent_links)},
      {"gmt", reading([](S s, M) { return io::read_gmt_ids(s); })},
      {"genotypes", reading(read_genotypes)},
      {"plink", reading(read_genotypes, {"set.bed", "set.bim", "set.fam"})},
      {"regions", reading(io::read_gene_regions)},
      {"keep", reading([](S s, M m) { return io::read_kept(s, {"g", {"s1", "s2", "f s3"}}, m); })},
      {"burden", reading([](S s, M m) { return cevae::read_burden(s, "", m); })},
      {"effects", reading(cevae::read_scans)},
      {"published", reading(cevae::read_published)},
      {"archive", reading([](S s, M) { return io::read_archive(s, "oncoloom-cae model"); })},
      {"run", reading(read_run, {"run.json"})},
      {"words", parse_words},
  };
}

}  // namespace oncoloom::test
