package org.apache.xtable.engine.format.delta.log.action;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.util.Collections;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import org.apache.xtable.engine.spi.Json;

/** The action that says what a program must support to read or write the table. */
public final class Protocol extends Action {
  public static final Kind<Protocol> KIND = new Kind<>("protocol", Protocol::new);

  private final Set<String> features;

  private Protocol(JsonNode json) {
    super(KIND, json);
    Set<String> all = new TreeSet<>(readerFeatures());
    all.addAll(texts(json.path("writerFeatures")));
    this.features = Collections.unmodifiableSet(all);
  }

  public static Protocol of(
      int reader, int writer, List<String> readerFeatures, Set<String> writerFeatures) {
    ObjectNode json = Json.object().put("minReaderVersion", reader).put("minWriterVersion", writer);
    readerFeatures.forEach(feature -> json.withArrayProperty("readerFeatures").add(feature));
    writerFeatures.forEach(feature -> json.withArrayProperty("writerFeatures").add(feature));
    return new Protocol(json);
  }

  public int readerVersion() {
    return json.path("minReaderVersion").asInt();
  }

  public int writerVersion() {
    return json.path("minWriterVersion").asInt();
  }

  /** The features without which a reader would return wrong rows. */
  public List<String> readerFeatures() {
    return texts(json.path("readerFeatures"));
  }

  /** The reader and writer features together, in alphabetical order. */
  public Set<String> features() {
    return features;
  }
}
