package org.apache.xtable.engine.format.hudi.source;

import static org.apache.xtable.engine.hold.Statements.identifier;
import static org.apache.xtable.engine.hold.Statements.literal;

import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Predicate;
import java.util.regex.Pattern;
import org.apache.xtable.engine.format.hudi.table.CommitMetadata;
import org.apache.xtable.engine.format.hudi.table.FileGroup;
import org.apache.xtable.engine.format.hudi.table.TableProperties;
import org.apache.xtable.engine.format.hudi.table.Timeline;
import org.apache.xtable.engine.format.hudi.table.TimelineFile;
import org.apache.xtable.engine.hold.Statements;
import org.apache.xtable.engine.hold.Statements.Goal;
import org.apache.xtable.engine.model.ColumnPath;
import org.apache.xtable.engine.model.Location;

/**
 * The Spark SQL that ends a Hudi source's holds. Hudi's procedures do not know how the table's
 * writers are set up, so each call has options that keep it from changing anything but the files.
 */
final class HudiStatements implements Statements {
  /** Only Hudi 1.1 and later can write this table version, and they handle both forms of lists. */
  private static final int MODERN_VERSION = 9;

  private static final String COPY =
      "Copy the rows to a new table, or take this format off the targets.";
  private static final String MERGERS = "hoodie.write.record.merge.custom.implementation.classes";

  private static final String NEW_LISTS =
      "spark.hadoop.parquet.avro.write-old-list-structure=false, which is safe only in a job whose Hudi tables all have version 9";

  /** By merge mode, the merger that makes a writer use Spark's rows, and so three-level lists. */
  private static final Map<String, String> SPARK_MERGERS =
      Map.of(
          "EVENT_TIME_ORDERING", "org.apache.hudi.DefaultSparkRecordMerger",
          "COMMIT_TIME_ORDERING", "org.apache.hudi.OverwriteWithLatestSparkRecordMerger");

  /** Hudi deletes each index of the metadata table whose option a writer does not set. */
  private static final Map<String, String> INDEX_OPTIONS =
      Map.of(
          "column_stats", "hoodie.metadata.index.column.stats.enable",
          "bloom_filters", "hoodie.metadata.index.bloom.filter.enable",
          "record_index", "hoodie.metadata.record.index.enable");

  /** The bucket index finds a key's file group by the number at the start of its id. */
  private static final Predicate<String> BUCKET_ID = Pattern.compile("^0000\\d{4}-").asPredicate();

  private final LoadedTable table;
  private final TableProperties properties;
  private final List<String> name;

  /** The name is empty for a table that was given by its path. */
  HudiStatements(LoadedTable table, List<String> name) {
    this.table = table;
    this.properties = table.properties();
    this.name = name;
  }

  @Override
  public String reference() {
    return name.isEmpty() ? table.context().basePath().toString() : identifier(name);
  }

  @Override
  public List<String> rewriteFiles(Goal goal) {
    if (goal == Goal.NO_LOG_FILES) {
      return compaction();
    }
    if (goal == Goal.PARQUET || obstacleTo(goal).isPresent()) {
      return List.of();
    }
    List<String> statements = new ArrayList<>();
    if (goal == Goal.THREE_LEVEL_LISTS && !name.isEmpty() && sparkMerger().isPresent()) {
      String property = literal(MERGERS) + " = " + literal(sparkMerger().get());
      statements.add("ALTER TABLE " + identifier(name) + " SET TBLPROPERTIES (" + property + ")");
    }
    if (goal == Goal.GREGORIAN_CALENDAR) {
      statements.add("SET spark.sql.parquet.datetimeRebaseModeInWrite=CORRECTED");
    }
    // Clustering skips the files of a planned compaction or clustering, so those must run first.
    statements.addAll(finishing("compaction"));
    statements.addAll(finishing("clustering"));
    statements.add(
        call(
            "run_clustering(",
            "hoodie.clustering.plan.strategy.small.file.limit=" + Long.MAX_VALUE,
            "hoodie.clustering.plan.strategy.max.num.groups=" + Integer.MAX_VALUE));
    return statements;
  }

  @Override
  public Optional<String> adviceOn(Goal goal) {
    if (goal == Goal.NO_LOG_FILES || goal == Goal.PARQUET) {
      return Optional.empty();
    }
    String advice = "Rewrite the table's files by clustering, while nothing else writes to it.";
    if (goal == Goal.THREE_LEVEL_LISTS) {
      String setting =
          sparkMerger().map(merger -> "the option " + MERGERS + "=" + merger).orElse(NEW_LISTS);
      advice += " Its writers then keep to three levels with " + setting + ".";
    }
    return Optional.of(obstacleTo(goal).orElse(advice));
  }

  private Optional<String> sparkMerger() {
    // Table version 9 expresses custom merging by these properties, which Spark's mergers ignore.
    if (properties.get("hoodie.table.legacy.payload.class").isPresent()
        || properties.get("hoodie.table.partial.update.mode").isPresent()) {
      return Optional.empty();
    }
    return properties.get("hoodie.record.merge.mode").map(SPARK_MERGERS::get);
  }

  /** Advice to give in place of statements, where clustering would be harmful or useless. */
  private Optional<String> obstacleTo(Goal goal) {

    if (goal == Goal.MICROSECONDS) {
      return Optional.of(
          "Hudi keeps the unit that the table's schema declares, so declare microseconds in a new table. "
              + COPY);
    }
    if (!table.schemaFiles().isEmpty()) {
      return Optional.of(
          "Do not cluster the table: it uses schema on read, and Hudi's clustering loses the values of renamed columns. "
              + COPY);
    }
    if (goal == Goal.THREE_LEVEL_LISTS && properties.version() < MODERN_VERSION) {
      return Optional.of(
          "First move all of the table's writers to Hudi 1.1 or later, and the table to version 9. Leave the form of its lists as it is until then: earlier releases can fail to update files of the other form.");
    }
    return hasBuckets()
        ? Optional.of("Do not cluster the table, which would break its bucket index. " + COPY)
        : Optional.empty();
  }

  /** Looks for signs of a bucket index, since the table's properties seldom record the index. */
  private boolean hasBuckets() {
    Set<FileGroup> groups = newestGroups();
    Location hashing = table.metadataFolder().child(".bucket_index/consistent_hashing_metadata");
    return properties.get("hoodie.index.type").filter("BUCKET"::equalsIgnoreCase).isPresent()
        || !table.storage().list(hashing).isEmpty()
        || (!groups.isEmpty() && groups.stream().map(FileGroup::id).allMatch(BUCKET_ID));
  }

  private Set<FileGroup> newestGroups() {
    List<TimelineFile> commits = table.timeline().commits();
    for (int i = commits.size() - 1; i >= 0; i--) {
      CommitMetadata commit = table.metadata(commits.get(i));
      Set<FileGroup> groups = new HashSet<>(commit.baseFiles().keySet());
      commit.logFiles().forEach(log -> groups.add(log.group()));
      if (!groups.isEmpty()) {
        return groups;
      }
    }
    return Set.of();
  }

  private List<String> compaction() {
    List<String> statements = new ArrayList<>(finishing("compaction"));
    statements.add(
        call(
            "run_compaction(op => 'run', ",
            "hoodie.compact.inline.max.delta.commits=0",
            "hoodie.compaction.strategy=org.apache.hudi.table.action.compact.strategy.UnBoundedCompactionStrategy"));
    return statements;
  }

  private List<String> finishing(String service) {
    Timeline timeline = table.timeline();
    // Up to table version 6, a clustering is planned as a replace commit.
    String action =
        service.equals("clustering") && !properties.hasCompletionTimes()
            ? TimelineFile.REPLACE_COMMIT
            : service;
    return timeline.files().stream()
            .anyMatch(file -> file.is(action) && timeline.isPending(file.time()))
        ? List.of(call("run_" + service + "(op => 'execute', "))
        : List.of();
  }

  private String call(String start, String... ownOptions) {
    List<String> options = new ArrayList<>(List.of(ownOptions));
    options.add("hoodie.clean.automatic=false");
    options.add("hoodie.archive.automatic=false");
    options.add("hoodie.table.services.incremental.enabled=false");
    options.add("hoodie.write.auto.upgrade=false");
    options.add("hoodie.write.table.version=" + properties.version());
    List<String> indexes = properties.list(TableProperties.INDEXES);
    if (indexes.isEmpty()) {
      options.add("hoodie.metadata.enable=false");
    } else {
      new TreeMap<>(INDEX_OPTIONS)
          .forEach((index, option) -> options.add(option + "=" + indexes.contains(index)));
    }
    if (!table.schemaFiles().isEmpty()) {
      options.add("hoodie.schema.on.read.enable=true");
    }
    return "CALL " + start + target() + ", options => " + literal(String.join(",", options)) + ")";
  }

  /** Prefers the name, with which a procedure also gets the table's properties in the catalog. */
  private String target() {
    List<String> lastParts = name.subList(Math.max(name.size() - 2, 0), name.size());
    return name.isEmpty()
        ? "path => " + literal(reference())
        : "table => " + literal(String.join(".", lastParts));
  }

  /** Gives none: readers without schema on read would find only nulls in a renamed column. */
  @Override
  public List<String> renameColumn(ColumnPath column, String newName) {
    return List.of();
  }

  /** Gives none: a change of type needs schema on read too. */
  @Override
  public List<String> changeType(ColumnPath column, String sqlType) {
    return List.of();
  }
}
