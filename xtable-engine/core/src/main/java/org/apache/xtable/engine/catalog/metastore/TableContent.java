package org.apache.xtable.engine.catalog.metastore;

import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** The parts of a metastore's table that we maintain. */
public final class TableContent {
  public static final String METADATA_LOCATION = "metadata_location";

  static final TableContent NONE = new TableContent("", Map.of(), Map.of(), List.of(), List.of());

  private final String location;
  private final Map<String, String> parameters;
  private final Map<String, String> serdeParameters;
  private final List<MetastoreColumn> columns;
  private final List<MetastoreColumn> partitionKeys;

  public TableContent(
      String location,
      Map<String, String> parameters,
      Map<String, String> serdeParameters,
      List<MetastoreColumn> columns,
      List<MetastoreColumn> partitionKeys) {
    this.location = location;
    this.parameters = new TreeMap<>(parameters);
    this.serdeParameters = new TreeMap<>(serdeParameters);
    this.columns = List.copyOf(columns);
    this.partitionKeys = List.copyOf(partitionKeys);
  }

  TableContent withParameter(String key, String value) {
    Map<String, String> changed = parameters();
    changed.put(key, value);
    return new TableContent(location, changed, serdeParameters, columns, partitionKeys);
  }

  public String location() {
    return location;
  }

  /** A copy. */
  public Map<String, String> parameters() {
    return new TreeMap<>(parameters);
  }

  public Optional<String> parameter(String key) {
    return Optional.ofNullable(parameters.get(key));
  }

  /** A copy. */
  public Map<String, String> serdeParameters() {
    return new TreeMap<>(serdeParameters);
  }

  /** Without the partition keys. */
  public List<MetastoreColumn> columns() {
    return columns;
  }

  public List<MetastoreColumn> partitionKeys() {
    return partitionKeys;
  }

  private List<Object> parts() {
    return List.of(location, parameters, serdeParameters, columns, partitionKeys);
  }

  @Override
  public boolean equals(@Nullable Object other) {
    return other instanceof TableContent && parts().equals(((TableContent) other).parts());
  }

  @Override
  public int hashCode() {
    return parts().hashCode();
  }
}
