package org.apache.xtable.engine.format.hudi.merge;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.io.IOException;
import java.io.InputStream;
import java.io.Serializable;
import java.io.UncheckedIOException;
import java.util.Optional;
import java.util.TreeMap;
import java.util.regex.Pattern;
import org.apache.hudi.common.model.HoodieRecordMerger;
import org.apache.hudi.common.table.HoodieTableConfig;
import org.apache.xtable.engine.format.hudi.table.HudiHolds;
import org.apache.xtable.engine.format.hudi.table.TableProperties;
import org.apache.xtable.engine.hold.HeldException;
import org.apache.xtable.engine.model.TextDigest;
import org.jspecify.annotations.Nullable;

/** How a table's records with one key are merged. */
public final class MergeRules implements Serializable {
  private static final long serialVersionUID = 1L;

  private static final String PAYLOAD_CLASS = "hoodie.compaction.payload.class";
  private static final String MODE = "hoodie.record.merge.mode";
  private static final String SINCE_HUDI_1_0 =
      "org/apache/hudi/common/config/RecordMergeMode.class";
  private static final String SINCE_HUDI_1_1 =
      "org/apache/hudi/common/table/read/BufferedRecordMerger.class";
  private static final int VERSION_OF_HUDI_1_1 = 9;
  private static final Pattern OF_MERGING =
      Pattern.compile(
          "merge|payload|precombine|ordering|partial|recordkey|meta\\.fields|table\\.version");

  private final TreeMap<String, String> properties = new TreeMap<>();
  private final boolean isBeforeHudi1;
  private final boolean isBeforeHudi11;

  /** A digest of the job's own payload class, if the table has one that can be run. */
  private final @Nullable String payloadCode;

  /** Hudi's releases merge a table of version 6 or 8 differently, so the job's own is followed. */
  public MergeRules(TableProperties table, ClassLoader job) {
    table
        .asMap()
        .forEach(
            (key, value) -> {
              if (key.startsWith("hoodie.") && OF_MERGING.matcher(key).find()) {
                properties.put(key, value);
              }
            });
    this.isBeforeHudi1 = !table.hasCompletionTimes() && job.getResource(SINCE_HUDI_1_0) == null;
    this.isBeforeHudi11 =
        isBeforeHudi1
            || (table.version() < VERSION_OF_HUDI_1_1
                && job.getResource(SINCE_HUDI_1_0) != null
                && job.getResource(SINCE_HUDI_1_1) == null);
    this.payloadCode = jobsPayload().flatMap(name -> digestOf(job, name)).orElse(null);
    if (isBeforeHudi1) {
      properties.putIfAbsent(
          PAYLOAD_CLASS, "org.apache.hudi.common.model.OverwriteWithLatestAvroPayload");
    }
  }

  /** Whether the payload alone decides, as in Hudi 0.14 and 0.15. */
  boolean isBeforeHudi1() {
    return isBeforeHudi1;
  }

  String orderingField() {
    return config().getOrderingFieldsStr().orElse("");
  }

  boolean isBeforeHudi11() {
    return isBeforeHudi11;
  }

  HoodieTableConfig config() {
    HoodieTableConfig config = new HoodieTableConfig();
    properties.forEach(config::setValue);
    jobsPayload().ifPresent(name -> config.setValue(PAYLOAD_CLASS, JobPayload.class.getName()));
    return config;
  }

  /** Runs a merge, with the job's own payload class at hand if the table has one. */
  void apply(ClassLoader job, Runnable merge) {
    jobsPayload()
        .ifPresentOrElse(name -> JobPayload.using(new JobHudi(job, name), this, merge), merge);
  }

  /** The hold for a table that is merged by code which the engine cannot run. */
  public Optional<HeldException> obstacle() {
    String strategy =
        properties.getOrDefault(
            "hoodie.record.merge.strategy.id",
            properties.getOrDefault("hoodie.compaction.record.merger.strategy", ""));
    // A table of version 6 has no mode, and names a strategy even if it is Hudi's own.
    boolean isCustom =
        properties.containsKey(MODE)
            ? "CUSTOM".equals(properties.get(MODE))
            : !strategy.equals(HoodieRecordMerger.EVENT_TIME_BASED_MERGE_STRATEGY_UUID)
                && !strategy.equals(HoodieRecordMerger.COMMIT_TIME_BASED_MERGE_STRATEGY_UUID);
    if (isCustom
        && !strategy.isEmpty()
        && !strategy.equals(HoodieRecordMerger.PAYLOAD_BASED_MERGE_STRATEGY_UUID)) {
      return Optional.of(
          HudiHolds.CUSTOM_MERGE.held(
              "the merger of strategy " + strategy + ", which only Hudi's own reader can run"));
    }
    return jobsPayload()
        .filter(name -> payloadCode == null)
        .map(
            name ->
                HudiHolds.CUSTOM_MERGE.held(
                    "the payload class "
                        + name
                        + ", which a sync can run only in a job that has it"));
  }

  private Optional<String> jobsPayload() {
    return Optional.ofNullable(properties.get(PAYLOAD_CLASS))
        .filter(name -> properties.getOrDefault(MODE, "CUSTOM").equals("CUSTOM"))
        .filter(
            name ->
                !name.startsWith("org.apache.hudi.")
                    || MergeRules.class.getResource("/" + fileOf(name)) == null);
  }

  private static Optional<String> digestOf(ClassLoader job, String className) {
    try (InputStream code = job.getResourceAsStream(fileOf(className))) {
      return code == null
          ? Optional.empty()
          : Optional.of(TextDigest.hexOf(new String(code.readAllBytes(), ISO_8859_1)));
    } catch (IOException e) {
      throw new UncheckedIOException("Cannot read the job's class " + className, e);
    }
  }

  private static String fileOf(String className) {
    return className.replace('.', '/') + ".class";
  }

  @Override
  public String toString() {
    return properties + " " + isBeforeHudi1 + " " + isBeforeHudi11 + " " + payloadCode;
  }
}
