package org.apache.xtable.spark.table;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class NamespacesTest implements Namespaces {
  private static final Map<String, List<String>> CHILDREN =
      Map.of("", List.of("sales", "staff", "logs"), "sales", List.of("eu"));
  private static final Map<String, List<String>> TABLES =
      Map.of(
          "sales",
          List.of("refunds", "Orders"),
          "staff",
          List.of("offices"),
          "sales.eu",
          List.of("orders"));

  private final List<String> asked = new ArrayList<>();

  @Override
  public List<String> childrenOf(List<String> parent) {
    asked.add(parent.toString());
    return CHILDREN.getOrDefault(String.join(".", parent), List.of());
  }

  @Override
  public List<String> tablesIn(List<String> namespace) {
    asked.add(String.join(".", namespace));
    return TABLES.getOrDefault(String.join(".", namespace), List.of());
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "c.sales.*|[c.sales.Orders, c.sales.refunds]|[sales]",
        "c.s*.o*|[c.sales.Orders, c.staff.offices]|[[], sales, staff]",
        "c.sales.*.*|[c.sales.eu.orders]|[[sales], sales.eu]",
        "c.gone.*|[]|[gone]"
      })
  void listsOnlyWhatMayHoldAMatch(String pattern, String names, String requests) {
    assertThat(matching(TableName.parse(pattern).orElseThrow())).hasToString(names);
    assertThat(asked).hasToString(requests);
  }
}
