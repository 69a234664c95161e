package org.apache.xtable.spark.settings;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import org.apache.hadoop.conf.Configuration;
import org.apache.xtable.spark.table.TableAddress;
import org.jspecify.annotations.Nullable;

/** The YAML file of tables, for {@code --datasetconfig} and {@code spark.xtable.config}. */
public final class DatasetFile {
  private static final String BASE_PATH = "tableBasePath";
  private static final Map<String, Setting<?>> OPTIONAL_KEYS = new LinkedHashMap<>();

  static {
    OPTIONAL_KEYS.put("tableDataPath", Settings.DATA_PATH);
    OPTIONAL_KEYS.put("tableName", Settings.TABLE_NAME);
    OPTIONAL_KEYS.put("namespace", Settings.NAMESPACE);
    OPTIONAL_KEYS.put("partitionSpec", Settings.PARTITION_SPEC);
    OPTIONAL_KEYS.put("readOptimized", Settings.READ_OPTIMIZED);
  }

  private DatasetFile() {}

  /** Throws {@link InvalidSettingException}, with the line, at the first mistake. */
  public static List<Declaration> read(String path, Configuration hadoop) {
    YamlNode file = YamlNode.read(path, hadoop);
    Map<String, YamlNode> top =
        file.entries(Arrays.asList("sourceFormat", "targetFormats", "datasets"));
    YamlNode targets = file.required(top, "targetFormats");
    List<String> targetNames = new ArrayList<>();
    for (YamlNode target : targets.items()) {
      Settings.TARGETS.parse(target.text(), target.origin());
      targetNames.add(target.text());
    }
    SettingValues shared =
        with(SettingValues.NONE, Settings.SOURCE_FORMAT, top.get("sourceFormat"))
            .with(Settings.TARGETS, String.join(",", targetNames), targets.origin());
    return file.required(top, "datasets").items().stream()
        .map(item -> readOne(item, shared))
        .collect(Collectors.toList());
  }

  private static Declaration readOne(YamlNode item, SettingValues shared) {
    List<String> keys = new ArrayList<>(OPTIONAL_KEYS.keySet());
    keys.add(BASE_PATH);
    Map<String, YamlNode> entries = item.entries(keys);
    SettingValues settings = shared;
    for (Map.Entry<String, Setting<?>> key : OPTIONAL_KEYS.entrySet()) {
      settings = with(settings, key.getValue(), entries.get(key.getKey()));
    }
    YamlNode path = item.required(entries, BASE_PATH);
    if (path.text().trim().isEmpty()) {
      throw path.invalid("expected the table's path.");
    }
    return new Declaration(TableAddress.ofPath(path.text().trim()), settings);
  }

  private static SettingValues with(
      SettingValues settings, Setting<?> setting, @Nullable YamlNode value) {
    return value == null ? settings : settings.with(setting, value.text(), value.origin());
  }
}
