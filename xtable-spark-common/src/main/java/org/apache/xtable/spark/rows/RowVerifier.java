package org.apache.xtable.spark.rows;

import static java.util.stream.Collectors.toList;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.stream.Stream;
import org.apache.spark.api.java.JavaPairRDD;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.NumericType;
import org.apache.spark.sql.types.StructField;
import org.apache.spark.sql.types.StructType;
import org.apache.xtable.engine.api.ContextLoader;
import org.apache.xtable.engine.api.PartitionUnit;
import org.apache.xtable.engine.api.TableFormat;
import org.apache.xtable.engine.api.TableVersion;
import org.apache.xtable.engine.api.Verification;
import org.apache.xtable.engine.api.Verification.Verdict;
import org.apache.xtable.engine.api.VersionPair;
import scala.Option;

/**
 * Compares the rows of one table's mirrors with their source's. The engine says only which versions
 * to read: every value comes from the formats' own Spark readers.
 */
public final class RowVerifier {
  private static final int LONGEST_CAUSE = 500;

  private final SparkSession job;
  private final ClassLoader loader;

  /** Mirrors of the same version share one read of the source. */
  private final Map<List<?>, JavaPairRDD<String, long[]>> sourceDigests = new HashMap<>();

  /** The loader is the one that has the job's jars. */
  public RowVerifier(SparkSession job, ClassLoader loader) {
    this.job = job;
    this.loader = loader;
  }

  /** Adds what the rows show to what the metadata showed. */
  public Verification verify(Verification ofMetadata) {
    if (!ofMetadata.versions().isPresent()) {
      return ofMetadata.verdict() != Verdict.EQUAL
          ? ofMetadata
          : ofMetadata.and(
              Verdict.UNVERIFIED,
              Collections.singletonList(
                  "The source's reader cannot be asked for the version that the mirror names. Sync the table, and verify again."));
    }
    VersionPair pair = ofMetadata.versions().get();
    List<String> missing =
        Stream.of(pair.source().format(), pair.mirror().format())
            .flatMap(
                format ->
                    reader(format)
                        .missingJar()
                        .map(
                            jar ->
                                Stream.of(
                                    "Comparing rows takes the Spark reader of "
                                        + format
                                        + ", which is not on the class path. Add "
                                        + jar
                                        + " with --packages or --jars."))
                        .orElseGet(Stream::empty))
            .collect(toList());
    return missing.isEmpty()
        ? onThisThread(ofMetadata, pair)
        : ofMetadata.and(Verdict.UNVERIFIED, missing);
  }

  /** Readers find their session and their classes through the thread, which is the job's. */
  private Verification onThisThread(Verification ofMetadata, VersionPair pair) {
    Option<SparkSession> previousSession = SparkSession.getActiveSession();
    try {
      List<String> differences = new ContextLoader(loader).call(() -> compare(pair));
      return ofMetadata.and(differences.isEmpty() ? Verdict.EQUAL : Verdict.DIFFERENT, differences);
    } catch (ReadFailure failure) {
      return ofMetadata.and(failure.verdict, Collections.singletonList(failure.getMessage()));
    } finally {
      if (previousSession.isDefined()) {
        SparkSession.setActiveSession(previousSession.get());
      } else {
        SparkSession.clearActiveSession();
      }
    }
  }

  private List<String> compare(VersionPair pair) {
    TableVersion from = pair.source();
    TableVersion to = pair.mirror();
    Dataset<Row> loaded = reading(from, pair, () -> reader(from.format()).load(from, pair));
    Dataset<Row> mirror = reading(to, pair, () -> reader(to.format()).load(to, pair));
    Dataset<Row> source =
        from.format() == TableFormat.HUDI ? withStoredTypes(loaded, mirror.schema()) : loaded;

    // Hudi's reader moves partition columns to the end.
    boolean comparesOrder = from.format() != TableFormat.HUDI && to.format() != TableFormat.HUDI;
    ReadColumns columns = new ReadColumns(source.schema(), mirror.schema(), comparesOrder);
    Map<String, PartitionUnit> partitioning = new LinkedHashMap<>(pair.partitioning());
    partitioning.keySet().retainAll(columns.agreeing());

    JavaPairRDD<String, long[]> inSource =
        sourceDigests.computeIfAbsent(
            Arrays.asList(
                from, pair.readOptimized(), pair.zone(), columns.agreeing(), partitioning),
            key -> reading(from, pair, () -> digests(source, columns, partitioning)));
    JavaPairRDD<String, long[]> inMirror =
        reading(to, pair, () -> digests(mirror, columns, partitioning));
    List<String> differences = new ArrayList<>(columns.differences());
    differences.addAll(DigestComparison.differences(inSource, inMirror, columns.agreeing()));
    return differences;
  }

  private static JavaPairRDD<String, long[]> digests(
      Dataset<Row> table, ReadColumns columns, Map<String, PartitionUnit> partitioning) {
    SparkSession.setActiveSession(table.sparkSession());
    return Digests.of(table, columns.agreeing(), partitioning);
  }

  /**
   * Hudi's reader gives the column of a timestamp key as text, and mirrors as the files hold it.
   */
  private static Dataset<Row> withStoredTypes(Dataset<Row> source, StructType mirror) {
    Map<String, DataType> presented = new HashMap<>();
    Arrays.stream(source.schema().fields())
        .forEach(field -> presented.put(field.name(), field.dataType()));
    Dataset<Row> typed = source;
    for (StructField column : mirror.fields()) {
      if (column.dataType() instanceof NumericType
          && DataTypes.StringType.equals(presented.get(column.name()))) {
        typed =
            typed.withColumn(column.name(), Digests.column(column.name()).cast(column.dataType()));
      }
    }
    return typed;
  }

  private FormatReader reader(TableFormat format) {
    return new FormatReader(format, job, loader);
  }

  /** A mirror that its reader refuses differs from a source that can be read. */
  private static <T> T reading(TableVersion table, VersionPair pair, Callable<T> read) {
    try {
      return read.call();
    } catch (Exception | LinkageError | AssertionError problem) {
      Throwable cause = problem;
      while (cause.getCause() != null) {
        cause = cause.getCause();
      }
      if (cause instanceof InterruptedException) {
        Thread.currentThread().interrupt();
      }
      boolean isMirror = table.equals(pair.mirror());
      boolean blamesMirror =
          isMirror && !(cause instanceof LinkageError || cause instanceof InterruptedException);
      String text = cause.toString().split("\\R", 2)[0];
      throw new ReadFailure(
          blamesMirror ? Verdict.DIFFERENT : Verdict.UNVERIFIED,
          "The Spark reader of "
              + table.format()
              + " fails on the "
              + (isMirror ? "mirror" : "source")
              + ": "
              + text.substring(0, Math.min(text.length(), LONGEST_CAUSE)),
          problem);
    }
  }

  private static final class ReadFailure extends RuntimeException {
    private static final long serialVersionUID = 1L;

    private final Verdict verdict;

    ReadFailure(Verdict verdict, String message, Throwable cause) {
      super(message, cause);
      this.verdict = verdict;
    }
  }
}
