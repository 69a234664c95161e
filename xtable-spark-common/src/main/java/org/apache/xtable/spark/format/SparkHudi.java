package org.apache.xtable.spark.format;

import static java.util.stream.Collectors.toSet;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.Path;
import org.apache.spark.sql.DataFrameReader;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.functions;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.NumericType;
import org.apache.spark.sql.types.StructField;
import org.apache.spark.sql.types.StructType;
import org.apache.spark.unsafe.types.UTF8String;
import org.apache.xtable.engine.api.TableFormat;
import org.apache.xtable.engine.api.VersionPair;
import org.apache.xtable.engine.api.VersionPair.TableVersion;
import org.apache.xtable.spark.interop.Fields;
import org.apache.xtable.spark.table.TableAddress;
import org.apache.xtable.spark.table.TableLocation;
import org.apache.xtable.spark.table.WrittenFolder;

/** Apache Hudi, as Spark shows it. */
public final class SparkHudi extends SparkFormat {
  /**
   * A procedure's positional argument is keyed by its index, and the table is at most the third.
   */
  private static final List<String> TABLE_ARGUMENTS = Arrays.asList("table", "path", "0", "1", "2");

  SparkHudi() {
    super(TableFormat.HUDI);
  }

  public static boolean tableExists(TableLocation folder, Configuration hadoop) {
    return SparkFormats.exists(new Path(folder.toString(), ".hoodie/hoodie.properties"), hadoop);
  }

  /** The tables that the arguments of one of Hudi's procedures may name. */
  public static List<TableAddress> tablesIn(Object arguments) {
    Optional<?> indexes = Fields.read(arguments, "map", Map.class);
    Optional<InternalRow> values = Fields.read(arguments, "internalRow", InternalRow.class);
    List<TableAddress> tables = new ArrayList<>();
    if (indexes.isPresent() && values.isPresent()) {
      for (String name : TABLE_ARGUMENTS) {
        Optional.ofNullable((Integer) ((Map<?, ?>) indexes.get()).get(name))
            .map(index -> values.get().get(index, DataTypes.StringType))
            .filter(UTF8String.class::isInstance)
            .flatMap(text -> TableAddress.parse(text.toString()))
            .ifPresent(tables::add);
      }
    }
    return tables;
  }

  @Override
  Optional<String> metadataFolder() {
    return Optional.of(".hoodie");
  }

  @Override
  Optional<TableAddress> tableOfSink(String description) {
    return pathInBrackets("HoodieStreamingSink", description);
  }

  /** A command on a published entry can delete the source's files even after the mirror is gone. */
  @Override
  public Optional<WrittenFolder> writtenFolder(String location, boolean isPublishedEntry) {
    return Optional.of(WrittenFolder.of(format(), location, isPublishedEntry));
  }

  @Override
  public Optional<String> missingJar(String sparkLine, String scalaLine, ClassLoader job) {
    return unlessPresent(
        "org.apache.hudi.DefaultSource",
        job,
        "org.apache.hudi:hudi-spark" + sparkLine + "-bundle_" + scalaLine);
  }

  @Override
  DataFrameReader reader(
      SparkSession session, TableVersion table, VersionPair pair, ClassLoader job) {
    if (table.equals(pair.mirror())) {
      // Hudi 0.14 and 0.15 would otherwise list the folder, and not use the mirror's file list.
      return session.read().option("hoodie.metadata.enable", "true");
    }
    String queryType = pair.readOptimized() ? "read_optimized" : "snapshot";
    return session.read().option("hoodie.datasource.query.type", queryType);
  }

  @Override
  String versionOption() {
    return "as.of.instant";
  }

  /** The reader ignores its session's Hadoop settings, and the context's belong to the job. */
  @Override
  public String limitOfVendedCredentials() {
    return "It cannot use vended credentials. Give the job its own, in spark.hadoop.*.";
  }

  /** The reader moves partition columns to the end. */
  @Override
  public boolean keepsColumnOrder() {
    return false;
  }

  /** The reader returns a timestamp partition key as text, where the files hold a number. */
  @Override
  public Dataset<Row> withStoredTypes(Dataset<Row> source, StructType mirror) {
    Set<String> texts =
        Arrays.stream(source.schema().fields())
            .filter(field -> field.dataType().equals(DataTypes.StringType))
            .map(StructField::name)
            .collect(toSet());
    Dataset<Row> typed = source;
    for (StructField column : mirror.fields()) {
      if (column.dataType() instanceof NumericType && texts.contains(column.name())) {
        String quoted = "`" + column.name().replace("`", "``") + "`";
        typed = typed.withColumn(column.name(), functions.col(quoted).cast(column.dataType()));
      }
    }
    return typed;
  }
}
