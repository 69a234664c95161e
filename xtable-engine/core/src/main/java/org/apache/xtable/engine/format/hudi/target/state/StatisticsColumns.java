package org.apache.xtable.engine.format.hudi.target.state;

import static java.util.stream.Collectors.toList;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.util.Collection;
import java.util.Set;
import java.util.SortedSet;
import java.util.TreeSet;
import java.util.stream.Stream;
import org.apache.xtable.engine.format.hudi.table.TableLayout;
import org.apache.xtable.engine.spi.Json;
import org.apache.xtable.engine.storage.io.Content;

/**
 * The columns that a mirror's statistics cover. No column is ever dropped, because a reader may
 * pair newer statistics with an older schema, and would wrongly skip files on a missing column.
 */
public final class StatisticsColumns {
  public static final String DEFINITIONS = "indexDefinitions";
  public static final StatisticsColumns NONE = new StatisticsColumns(Set.of(), Set.of());

  private final SortedSet<String> indexed;
  private final SortedSet<String> others;

  private StatisticsColumns(Collection<String> indexed, Collection<String> others) {
    this.indexed = new TreeSet<>(indexed);
    this.others = new TreeSet<>(others);
    this.others.removeAll(this.indexed);
  }

  static StatisticsColumns fromJson(JsonNode json) {
    return new StatisticsColumns(
        Json.requiredTexts(json, "indexed"), Json.requiredTexts(json, "others"));
  }

  ObjectNode toJson() {
    ObjectNode json = Json.object();
    indexed.forEach(json.putArray("indexed")::add);
    others.forEach(json.putArray("others")::add);
    return json;
  }

  public StatisticsColumns with(Collection<String> bounded, Collection<String> all) {
    return new StatisticsColumns(
        Stream.concat(indexed.stream(), bounded.stream()).collect(toList()),
        Stream.concat(others.stream(), all.stream()).collect(toList()));
  }

  /** The columns that have a record for each file with statistics. */
  public Set<String> indexed() {
    return indexed;
  }

  /** The columns that no file has had bounds for. */
  public Set<String> others() {
    return others;
  }

  /** The file from which Hudi 1.x learns which columns it may skip files on. */
  public Content indexDefinition() {
    ObjectNode json = Json.object();
    ObjectNode index =
        json.putObject(DEFINITIONS)
            .putObject(TableLayout.STATISTICS)
            .put("indexName", TableLayout.STATISTICS)
            .put("indexType", TableLayout.STATISTICS)
            .put("indexFunction", TableLayout.STATISTICS)
            .put("version", "V1");
    index.putObject("indexOptions");
    indexed.forEach(index.putArray("sourceFields")::add);
    return Content.of(Json.write(json));
  }
}
