package org.apache.xtable.spark.rows;

import static java.util.stream.Collectors.toList;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.Callable;
import java.util.function.Supplier;
import org.apache.spark.api.java.JavaPairRDD;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.SparkSessionExtensions;
import org.apache.xtable.engine.api.TableFormat;
import org.apache.xtable.engine.api.Verification;
import org.apache.xtable.engine.api.Verification.Verdict;
import org.apache.xtable.engine.api.VersionPair;
import org.apache.xtable.engine.api.VersionPair.PartitionUnit;
import org.apache.xtable.engine.api.VersionPair.TableVersion;
import org.apache.xtable.engine.api.support.Causes;
import org.apache.xtable.engine.api.support.ContextLoader;
import org.apache.xtable.spark.format.SparkFormat;
import org.apache.xtable.spark.format.SparkFormats;
import org.apache.xtable.spark.interop.ActiveSession;
import org.apache.xtable.spark.table.TableName;
import scala.util.Properties;

/**
 * Compares the rows of one table's mirrors with their source's. The engine says only which versions
 * to read: every value comes from the formats' own Spark readers.
 */
public final class RowVerifier {
  private static final int LONGEST_CAUSE = 500;

  private final SparkSession job;
  private final ClassLoader loader;
  private final Optional<TableName> sourceName;
  private final Supplier<Optional<String>> vended;

  /** Mirrors of the same version share one read of the source. */
  private final Map<List<?>, JavaPairRDD<String, long[]>> sourceDigests = new HashMap<>();

  private boolean usesVended;

  /**
   * Compares in the job's Spark.
   *
   * @param loader the one that has the job's jars
   * @param vended gives the credentials that the source's catalog vends at present
   */
  public RowVerifier(
      SparkSession job,
      ClassLoader loader,
      Optional<TableName> sourceName,
      Supplier<Optional<String>> vended) {
    this.vended = vended;
    this.job = job;
    this.sourceName = sourceName;
    this.loader = loader;
  }

  /** Adds what the rows show to what the metadata showed. */
  public Verification verify(Verification ofMetadata) {
    if (!ofMetadata.versions().isPresent()) {
      String problem =
          "The source's reader cannot be asked for the version that the mirror names. Sync the table, and verify again.";
      return ofMetadata.verdict() == Verdict.EQUAL
          ? ofMetadata.and(Verdict.UNVERIFIED, Collections.singletonList(problem))
          : ofMetadata;
    }
    VersionPair pair = ofMetadata.versions().get();
    String spark = minorVersion(job.version());
    String scala = minorVersion(Properties.versionNumberString());
    List<String> missing = new ArrayList<>();
    for (TableFormat format : Arrays.asList(pair.source().format(), pair.mirror().format())) {
      Optional<String> jar = SparkFormats.of(format).missingJar(spark, scala, loader);
      if (jar.isPresent()) {
        missing.add(
            String.format(
                "Comparing rows takes the Spark reader of %s, which is not on the class path. Add %s with --packages or --jars.",
                format, jar.get()));
      }
    }
    if (!missing.isEmpty()) {
      return ofMetadata.and(Verdict.UNVERIFIED, missing);
    }
    try {
      return withEitherCredentials(ofMetadata, pair);
    } catch (ReadFailure failure) {
      if (pair.readerLimits().isEmpty() || Thread.currentThread().isInterrupted()) {
        return ofMetadata.and(failure.verdict, Collections.singletonList(failure.getMessage()));
      }
      return withoutLimitedColumns(ofMetadata, pair, failure);
    }
  }

  /**
   * The job's own come first. They do not expire during a read, and Delta caches what a reader has
   * loaded for the job's later queries.
   */
  private Verification withEitherCredentials(Verification ofMetadata, VersionPair pair) {
    try {
      return withRows(ofMetadata, pair);
    } catch (ReadFailure failure) {
      if (usesVended
          || failure.verdict == Verdict.DIFFERENT
          || Thread.currentThread().isInterrupted()
          || !vended.get().isPresent()) {
        throw failure;
      }
      usesVended = true;
      return withRows(ofMetadata, pair);
    }
  }

  /** This is the second attempt, since a limit may be that of another reader than this Spark's. */
  private Verification withoutLimitedColumns(
      Verification ofMetadata, VersionPair pair, ReadFailure first) {
    String[] limited =
        pair.readerLimits().stream()
            .flatMap(limit -> limit.columns().stream())
            .toArray(String[]::new);
    Verification result;
    try {
      result =
          limited.length == 0 ? unverified(ofMetadata, first) : withRows(ofMetadata, pair, limited);
    } catch (ReadFailure failure) {
      // Some limits keep a reader from whole files.
      result = unverified(ofMetadata, failure);
    }
    return result.and(
        Verdict.EQUAL,
        pair.readerLimits().stream()
            .map(
                limit ->
                    limit.columns().isEmpty()
                        ? "The mirror has a reader limit. " + limit
                        : "The values of columns with a reader limit were not compared. " + limit)
            .collect(toList()));
  }

  private static Verification unverified(Verification ofMetadata, ReadFailure failure) {
    return ofMetadata.and(Verdict.UNVERIFIED, Collections.singletonList(failure.getMessage()));
  }

  private Verification withRows(Verification ofMetadata, VersionPair pair, String... leftOut) {
    // Readers find their session and their classes through the thread, which belongs to the job.
    List<String> differences =
        ActiveSession.during(
            job, () -> new ContextLoader(loader).call(() -> compare(pair, leftOut)));
    return ofMetadata.and(differences.isEmpty() ? Verdict.EQUAL : Verdict.DIFFERENT, differences);
  }

  private static String minorVersion(String version) {
    return version.replaceFirst("^(\\d+\\.\\d+).*", "$1");
  }

  private List<String> compare(VersionPair pair, String[] leftOut) {
    TableVersion from = pair.source();
    TableVersion to = pair.mirror();
    SparkFormat sourceFormat = SparkFormats.of(from.format());
    Dataset<Row> loaded = reading(from, pair, () -> load(from, pair).drop(leftOut));
    Dataset<Row> mirror = reading(to, pair, () -> load(to, pair).drop(leftOut));
    Dataset<Row> source =
        StandIns.convert(sourceFormat.withStoredTypes(loaded, mirror.schema()), mirror.schema());
    boolean comparesOrder =
        sourceFormat.keepsColumnOrder() && SparkFormats.of(to.format()).keepsColumnOrder();
    ReadColumns columns = new ReadColumns(source.schema(), mirror.schema(), comparesOrder);
    List<String> agreeing = columns.agreeing();
    Map<String, PartitionUnit> partitioning = new LinkedHashMap<>(pair.partitioning());
    partitioning.keySet().retainAll(agreeing);

    JavaPairRDD<String, long[]> inSource =
        sourceDigests.computeIfAbsent(
            Arrays.asList(from, pair.readOptimized(), pair.zone(), agreeing, partitioning),
            key -> reading(from, pair, () -> Digests.of(source, agreeing, partitioning)));
    JavaPairRDD<String, long[]> inMirror =
        reading(to, pair, () -> Digests.of(mirror, agreeing, partitioning));
    List<String> differences = new ArrayList<>(columns.differences());
    differences.addAll(DigestComparison.differences(inSource, inMirror, agreeing));
    return differences;
  }

  /** Loads one side of a pair in a new session, which becomes the thread's active one. */
  private Dataset<Row> load(TableVersion table, VersionPair pair)
      throws ReflectiveOperationException {
    SparkFormat format = SparkFormats.of(table.format());
    SparkSessionExtensions extensions = new SparkSessionExtensions();
    format.extendReader(extensions, loader);
    SparkSession session = ReaderSessions.beside(job, extensions);
    SparkSession.setActiveSession(session);
    if (usesVended) {
      vended.get().ifPresent(credentials -> VendedFileSystem.useIn(session, credentials));
    }
    session.conf().set("spark.sql.session.timeZone", pair.zone().getId());
    SparkFormats.of(pair.source().format()).prepareAsSource(session);
    return table.equals(pair.source())
        ? format.readSource(session, pair, sourceName, loader)
        : format.read(session, table, pair, loader);
  }

  /**
   * Runs a read. A failure on the mirror is a difference, unless credentials may have expired, and
   * one on the source proves nothing.
   */
  private <T> T reading(TableVersion table, VersionPair pair, Callable<T> read) {
    try {
      return read.call();
    } catch (Exception | LinkageError | AssertionError problem) {
      Throwable cause = Causes.root(problem);
      if (cause instanceof InterruptedException) {
        Thread.currentThread().interrupt();
      }
      boolean isMirror = table.equals(pair.mirror());
      boolean blamesMirror =
          isMirror
              && !usesVended
              && !(cause instanceof LinkageError || cause instanceof InterruptedException);
      String text = cause.toString().split("\\R", 2)[0];
      throw new ReadFailure(
          blamesMirror ? Verdict.DIFFERENT : Verdict.UNVERIFIED,
          String.format(
              "The Spark reader of %s fails on the %s: %s%s",
              table.format(),
              isMirror ? "mirror" : "source",
              text.substring(0, Math.min(text.length(), LONGEST_CAUSE)),
              usesVended ? ". " + SparkFormats.of(table.format()).limitOfVendedCredentials() : ""),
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
