package org.apache.xtable.spark.cli;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.stream.Collectors;
import org.apache.hadoop.conf.Configuration;
import org.apache.xtable.spark.settings.DatasetFile;
import org.apache.xtable.spark.settings.Parsers;
import org.apache.xtable.spark.settings.SettingValues;
import org.apache.xtable.spark.settings.Settings;
import org.apache.xtable.spark.sync.JobSession;
import org.apache.xtable.spark.sync.Mirrors;
import org.apache.xtable.spark.sync.RequestedTable;
import org.apache.xtable.spark.table.TableAddress;
import org.apache.xtable.spark.table.TableName;

/** A table that the flags or the dataset file name, with the settings that they give it. */
final class TableArgument {
  private final TableAddress address;
  private final SettingValues settings;

  TableArgument(TableAddress address, SettingValues settings) {
    this.address = address;
    this.settings = settings;
  }

  /** The table that the flags name, or the tables of the YAML file that they name. */
  static List<TableArgument> of(Arguments arguments, Configuration hadoop) {
    SettingValues flags = arguments.tableSettings();
    Optional<String> file = arguments.text(Flag.DATASET_CONFIG);
    if (file.isPresent()) {
      return DatasetFile.read(file.get(), hadoop).stream()
          .map(
              table -> new TableArgument(table.address(), flags.overriddenBy(table.valuesInFile())))
          .collect(Collectors.toList());
    }
    TableAddress address =
        arguments.has(Flag.TABLE)
            ? arguments.value(Flag.TABLE, Parsers::address).get()
            : arguments.value(Flag.BASE_PATH, TableAddress::ofPath).get();
    return Collections.singletonList(new TableArgument(address, flags));
  }

  /** The same table, named by its namespace and table name in a catalog. */
  TableArgument inCatalog(String catalog) {
    List<String> parts = new ArrayList<>(Collections.singletonList(catalog));
    settings
        .find(Settings.NAMESPACE)
        .ifPresent(namespace -> parts.addAll(Arrays.asList(namespace.split("\\.", -1))));
    parts.add(settings.find(Settings.TABLE_NAME).orElseGet(address::lastPart));
    return new TableArgument(TableAddress.ofName(new TableName(parts)), settings);
  }

  RequestedTable resolve(JobSession session, Mirrors mirrors) {
    return new RequestedTable(session, mirrors, address, settings);
  }

  @Override
  public String toString() {
    return address.toString();
  }
}
