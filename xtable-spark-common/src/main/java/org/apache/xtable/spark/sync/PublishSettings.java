package org.apache.xtable.spark.sync;

import static java.util.stream.Collectors.toList;

import java.util.ArrayList;
import java.util.Collections;
import java.util.EnumMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;
import org.apache.hadoop.conf.Configuration;
import org.apache.xtable.engine.api.CatalogSpec;
import org.apache.xtable.engine.api.Publication;
import org.apache.xtable.engine.api.PublicationResult;
import org.apache.xtable.engine.api.SyncResult;
import org.apache.xtable.engine.api.TableFormat;
import org.apache.xtable.spark.settings.InvalidSettingException;
import org.apache.xtable.spark.settings.Settings;
import org.apache.xtable.spark.table.TableName;

/** The catalog entries that a table's settings ask for. A wrong one does not stop the others. */
final class PublishSettings {

  private final SourceTable table;
  private final Set<Publication> usable = new LinkedHashSet<>();
  private final Map<TableFormat, List<PublicationResult>> refused =
      new EnumMap<>(TableFormat.class);

  PublishSettings(SourceTable table, Configuration hadoop) {
    this.table = table;
    for (TableFormat format : table.targets()) {
      table.settings().entriesOf(format).forEach(text -> add(format, text, hadoop));
    }
  }

  private void add(TableFormat format, String text, Configuration hadoop) {
    try {
      List<String> typed =
          TableName.parse(text).map(TableName::parts).orElse(Collections.emptyList());
      if (typed.size() < 3) {
        throw new InvalidSettingException(
            "That is not a name like catalog.database.table. Correct it.");
      }
      List<String> parts =
          typed.stream().map(part -> table.filledIn(part, table::shortName)).collect(toList());
      CatalogSpec catalog =
          table.session().settings().catalogs().resolve(parts.get(0), format, hadoop);
      if (!catalog.type().canHold(format)) {
        throw new InvalidSettingException(
            String.format(
                "A %s catalog cannot hold %s tables. Publish it to a hive or glue catalog.",
                catalog.type(), format));
      }
      Publication entry =
          Publication.of(
              format, catalog, parts.subList(1, parts.size() - 1), parts.get(parts.size() - 1));
      if (!parts.equals(typed)) {
        entry = entry.namedBy(text);
      }
      usable.add(
          table.settings().get(Settings.HUDI_ENTRY_MAY_DELETE_SOURCE)
              ? entry.acceptingSourceDeletion()
              : entry);
    } catch (InvalidSettingException e) {
      String problem =
          String.format(
              "Table %s: the %s mirror was not published as %s. %s",
              table, format, text, e.getMessage());
      refused
          .computeIfAbsent(format, key -> new ArrayList<>())
          .add(PublicationResult.lastingFailure(text, problem));
    }
  }

  Stream<String> refusals() {
    return refused.values().stream()
        .flatMap(List::stream)
        .map(result -> result.problem().orElse(""));
  }

  List<Publication> usable() {
    return new ArrayList<>(usable);
  }

  /** Adds a failure for each entry whose settings were wrong, and which the engine never saw. */
  SyncResult addRefused(SyncResult result) {
    return result.with(refused.getOrDefault(result.target(), Collections.emptyList()));
  }
}
