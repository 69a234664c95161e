package org.apache.xtable.engine.format.paimon.table;

import java.util.Collections;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.regex.Pattern;

/** The options in a table's schema. */
public final class TableOptions {
  public static final String DEDUPLICATE = "deduplicate";
  public static final String FIRST_ROW = "first-row";
  public static final String PARTIAL_UPDATE = "partial-update";
  public static final String AGGREGATION = "aggregation";

  /** Options are free text, so only the families that steer a reader can be allow-listed. */
  private static final Pattern FOR_READERS =
      Pattern.compile(
          "type|branch|merge-engine|manifest\\.format|fields\\..*\\.default-value|"
              + "(scan\\.|log\\.scan|batch-scan|stream-scan|incremental-|deletion-vector|data-file\\.|data-evolution|row-tracking|chain-table|query-auth|pk-clustering|blob).*");

  private static final Pattern KNOWN =
      Pattern.compile(
          String.join(
              "|",
              "type=(table|materialized-table)",
              "branch=main",
              "merge-engine=(deduplicate|first-row|partial-update|aggregation)",
              "manifest\\.format=avro",
              "(scan\\.mode|log\\.scan)=(default|latest-full|latest|full)",
              "scan\\.fallback-branch=\\s*",
              "scan\\.(manifest\\.parallelism|max-splits-per-task|plan-sort-partition|bounded|parallelism|infer-parallelism|split-enumerator\\.|watermark\\.|remove-normalize|dedicated-split-generation).*",
              "(batch|stream)-scan-mode=none",
              "deletion-vectors\\.(enabled|bitmap64)=.*",
              "deletion-vector\\.index-file\\.target-size=.*",
              "data-file\\.(prefix|path-directory|thin-mode|external-paths).*",
              "row-tracking\\.enabled=.*",
              "(data-evolution|chain-table|query-auth)\\.enabled=false"),
          Pattern.CASE_INSENSITIVE);

  /** The known options that decide which files are read, where they lie, and how they merge. */
  private static final Pattern FOR_FILES =
      Pattern.compile(
          "bucket|merge-engine|changelog-producer|force-lookup|deletion-vectors\\.enabled|index-file-in-data-file-dir|data-file\\.path-directory|partition\\.(default|legacy)-name|(sequence|fields)\\..*|.*ignore-delete");

  private final Map<String, String> values;

  TableOptions(Map<String, String> values) {
    this.values = Collections.unmodifiableMap(new TreeMap<>(values));
  }

  public Map<String, String> all() {
    return values;
  }

  void requireKnown() {
    values.forEach(
        (key, value) -> {
          if (FOR_READERS.matcher(key).matches() && !KNOWN.matcher(key + "=" + value).matches()) {
            throw PaimonHolds.READ_OPTION.held(key, value);
          }
        });
  }

  /** Equal for two schemas under whose options the same entries give the same rows. */
  public Map<String, String> forFiles() {
    Map<String, String> kept = new TreeMap<>(values);
    kept.keySet().removeIf(FOR_FILES.asMatchPredicate().negate());
    return kept;
  }

  public Optional<String> get(String key) {
    return Optional.ofNullable(values.get(key));
  }

  /** The value of an option that is one of a few words, in lower case. */
  public String word(String key, String byDefault) {
    return get(key).orElse(byDefault).trim().toLowerCase(Locale.ROOT);
  }

  public boolean isOn(String key) {
    return word(key, "false").equals("true");
  }

  public String mergeEngine() {
    return word("merge-engine", DEDUPLICATE);
  }

  public boolean hasDeletionVectors() {
    return isOn("deletion-vectors.enabled");
  }

  boolean postponesBuckets() {
    return word("bucket", "").equals("-2");
  }

  /** Whether a compaction may drop rows that are merely old. */
  public boolean expiresRows() {
    return values.containsKey("record-level.expire-time");
  }

  /** Whether Paimon's Iceberg compatibility writes to the table's folder {@code metadata}. */
  public boolean writesIcebergBesideData() {
    String storage = word("metadata.iceberg.storage", "disabled");
    return !storage.equals("disabled")
        && word("metadata.iceberg.storage-location", storage).equals("table-location");
  }
}
