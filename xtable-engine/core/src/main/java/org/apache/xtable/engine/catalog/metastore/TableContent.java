package org.apache.xtable.engine.catalog.metastore;

import com.google.auto.value.AutoValue;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;

/** The parts of a metastore's table that we maintain. */
@AutoValue
public abstract class TableContent {
  public static final String METADATA_LOCATION = "metadata_location";

  static final TableContent NONE = of("", Map.of(), Map.of(), List.of(), List.of());

  public static TableContent of(
      String location,
      Map<String, String> parameters,
      Map<String, String> serdeParameters,
      List<MetastoreColumn> columns,
      List<MetastoreColumn> partitionKeys) {
    return new AutoValue_TableContent(
        location,
        Collections.unmodifiableMap(new TreeMap<>(parameters)),
        Collections.unmodifiableMap(new TreeMap<>(serdeParameters)),
        List.copyOf(columns),
        List.copyOf(partitionKeys));
  }

  TableContent withParameter(String key, String value) {
    Map<String, String> changed = new TreeMap<>(parameters());
    changed.put(key, value);
    return of(location(), changed, serdeParameters(), columns(), partitionKeys());
  }

  public abstract String location();

  public abstract Map<String, String> parameters();

  public Optional<String> parameter(String key) {
    return Optional.ofNullable(parameters().get(key));
  }

  public abstract Map<String, String> serdeParameters();

  /** Without the partition keys. */
  public abstract List<MetastoreColumn> columns();

  public abstract List<MetastoreColumn> partitionKeys();
}
