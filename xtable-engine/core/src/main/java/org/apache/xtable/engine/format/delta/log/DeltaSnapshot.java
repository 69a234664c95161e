package org.apache.xtable.engine.format.delta.log;

import static java.util.stream.Collectors.toList;
import static java.util.stream.Collectors.toMap;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.MissingNode;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import org.apache.xtable.engine.spi.Cursor;
import org.apache.xtable.engine.spi.Json;
import org.jspecify.annotations.Nullable;

/** One version of a log, without its files. */
public final class DeltaSnapshot {
  /**
   * The writer feature that marks a mirror. No Delta writer knows it, so none writes or vacuums.
   */
  public static final String MIRROR_FEATURE = "xtableMirror";

  private final long version;
  private final JsonNode protocol;
  private final JsonNode metadata;
  private final @Nullable CommitFile commit;

  /** The commit is null when only a checkpoint of the version is left. */
  public DeltaSnapshot(
      long version, JsonNode protocol, JsonNode metadata, @Nullable CommitFile commit) {
    this.version = version;
    this.protocol = protocol;
    this.metadata = metadata;
    this.commit = commit;
  }

  DeltaSnapshot followedBy(CommitFile next) {
    return new DeltaSnapshot(
        version + 1, next.protocol().orElse(protocol), next.metadata().orElse(metadata), next);
  }

  public long version() {
    return version;
  }

  public JsonNode protocol() {
    return protocol;
  }

  public JsonNode metadata() {
    return metadata;
  }

  public Optional<CommitFile> commit() {
    return Optional.ofNullable(commit);
  }

  public JsonNode commitInfo() {
    return commit == null ? MissingNode.getInstance() : commit.commitInfo();
  }

  public String tableId() {
    return Json.required(metadata, "id").asText();
  }

  public Optional<String> property(String key) {
    return Optional.ofNullable(metadata.path("configuration").path(key).textValue());
  }

  public Map<String, String> properties() {
    return metadata
        .path("configuration")
        .propertyStream()
        .collect(toMap(Map.Entry::getKey, property -> property.getValue().asText()));
  }

  public List<String> partitionColumns() {
    return texts(metadata.path("partitionColumns"));
  }

  /** The reader and writer features that the protocol lists. */
  public Set<String> features() {
    Set<String> features = new TreeSet<>(texts(protocol.path("readerFeatures")));
    features.addAll(texts(protocol.path("writerFeatures")));
    return features;
  }

  public boolean isOurMirror() {
    return features().contains(MIRROR_FEATURE);
  }

  /** Apache XTable signs each commit. A table written since is no mirror. */
  public boolean isApacheXTableMirror() {
    return property(Cursor.APACHE_XTABLE_KEY).isPresent()
        && commitInfo().path("operationParameters").toString().contains("xtable-delta-sync");
  }

  private static List<String> texts(JsonNode array) {
    return array.valueStream().map(JsonNode::asText).collect(toList());
  }
}
