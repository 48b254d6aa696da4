#include "commands.hpp"

int main(int argc, char** argv) {
  using namespace oncoloom;
  cli::Tool tool("oncoloom-loa", "Modules of variants, within a gene, that go with a disease");
  loa::add_modules(tool);
  loa::add_network(tool);
  loa::add_score(tool);
  loa::add_simulate(tool);
  return tool.main(argc, argv);
}
