package org.apache.xtable.spark.settings;

import static java.util.stream.Collectors.joining;
import static java.util.stream.Collectors.toList;

import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.apache.hadoop.conf.Configuration;
import org.apache.xtable.spark.table.TableAddress;

/** The YAML file of tables, for {@code --datasetconfig} and {@code spark.xtable.config}. */
public final class DatasetFile {
  private static final String DATASETS = "datasets";
  private static final String BASE_PATH = "tableBasePath";
  private static final String TABLE = "table";

  /** The settings by their own names, and two by Apache XTable's. */
  private static final Map<String, Setting<?>> SETTINGS = new LinkedHashMap<>();

  static {
    SETTINGS.put("targetFormats", Settings.TARGETS);
    SETTINGS.put("tableDataPath", Settings.DATA_PATH);
    Settings.besideAddress().forEach(setting -> SETTINGS.put(setting.name(), setting));
  }

  private DatasetFile() {}

  /** Throws {@link InvalidSettingException}, with the line, at the first mistake. */
  public static List<Declaration> read(String path, Configuration hadoop) {
    YamlNode file = YamlNode.read(path, hadoop);
    Map<String, YamlNode> top = file.entries(settingsAnd(DATASETS));
    SettingValues shared = settingsIn(top);
    List<String> keys = settingsAnd(BASE_PATH, TABLE);
    List<Declaration> tables = new ArrayList<>();
    for (YamlNode item : file.required(top, DATASETS).items()) {
      Map<String, YamlNode> entries = item.entries(keys);
      tables.add(new Declaration(addressIn(item, entries), shared, settingsIn(entries)));
    }
    return tables;
  }

  private static List<String> settingsAnd(String... others) {
    return Stream.concat(Stream.of(others), SETTINGS.keySet().stream()).collect(toList());
  }

  private static TableAddress addressIn(YamlNode item, Map<String, YamlNode> entries) {
    boolean hasPath = entries.containsKey(BASE_PATH);
    if (hasPath == entries.containsKey(TABLE)) {
      throw item.invalid(
          hasPath
              ? "give either tableBasePath or table, not both."
              : "tableBasePath is missing. Give that, or a name as table.");
    }
    YamlNode address = item.required(entries, hasPath ? BASE_PATH : TABLE);
    return Parsers.parse(
        hasPath ? Parsers::pathAddress : Parsers::address, address.text(), address.origin());
  }

  private static SettingValues settingsIn(Map<String, YamlNode> entries) {
    SettingValues values = SettingValues.NONE;
    for (Map.Entry<String, YamlNode> entry : entries.entrySet()) {
      Setting<?> setting = SETTINGS.get(entry.getKey());
      if (setting != null) {
        if (values.has(setting)) {
          throw entry.getValue().invalid(setting.name() + " is given twice, under two names.");
        }
        values = values.with(setting, textOf(entry.getValue(), setting), entry.getValue().origin());
      }
    }
    return values;
  }

  private static String textOf(YamlNode value, Setting<?> setting) {
    if (!setting.isList()) {
      return setting.isFlag() ? value.flagText() : value.text();
    }
    // Each item is parsed alone first, so that an error has its line.
    value.oneOrMore().forEach(item -> SettingValues.NONE.with(setting, item.text(), item.origin()));
    return value.oneOrMore().stream().map(YamlNode::text).collect(joining(","));
  }
}
