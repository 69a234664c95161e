package org.apache.xtable.engine.format.delta.log.action;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import org.apache.xtable.engine.spi.Json;

/** The action that says what a program must support to read or write the table. */
public final class Protocol extends Action {
  public static final Kind<Protocol> KIND = new Kind<>("protocol", Protocol::new);

  private static final String READER_VERSION = "minReaderVersion";
  private static final String WRITER_VERSION = "minWriterVersion";
  private static final String READER_FEATURES = "readerFeatures";
  private static final String WRITER_FEATURES = "writerFeatures";

  private Protocol(JsonNode json) {
    super(KIND, json);
  }

  public static Protocol of(
      int reader, int writer, List<String> readerFeatures, Set<String> writerFeatures) {
    ObjectNode json = Json.object().put(READER_VERSION, reader).put(WRITER_VERSION, writer);
    readerFeatures.forEach(feature -> json.withArrayProperty(READER_FEATURES).add(feature));
    writerFeatures.forEach(feature -> json.withArrayProperty(WRITER_FEATURES).add(feature));
    return new Protocol(json);
  }

  public int readerVersion() {
    return json.path(READER_VERSION).asInt();
  }

  public int writerVersion() {
    return json.path(WRITER_VERSION).asInt();
  }

  /** The reader and writer features together, in alphabetical order. */
  public Set<String> features() {
    Set<String> features = new TreeSet<>(texts(json.path(READER_FEATURES)));
    features.addAll(texts(json.path(WRITER_FEATURES)));
    return features;
  }
}
