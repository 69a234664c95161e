package org.apache.xtable.engine.spi;

import static java.util.stream.Collectors.toList;
import static java.util.stream.Collectors.toMap;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonGenerator;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.core.StreamReadConstraints;
import com.fasterxml.jackson.core.json.JsonReadFeature;
import com.fasterxml.jackson.databind.DeserializationFeature;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.cfg.JsonNodeFeature;
import com.fasterxml.jackson.databind.json.JsonMapper;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.util.List;
import java.util.Map;
import org.apache.xtable.engine.storage.io.MalformedException;

/** Reads and writes the JSON of table metadata. Numbers keep every digit. */
public final class Json {
  private static final int MAX_NESTING = 500;
  private static final ObjectMapper MAPPER =
      JsonMapper.builder(
              JsonFactory.builder()
                  .streamReadConstraints(
                      StreamReadConstraints.builder().maxNestingDepth(MAX_NESTING).build())
                  .build())
          .enable(DeserializationFeature.USE_BIG_DECIMAL_FOR_FLOATS)
          .enable(JsonReadFeature.ALLOW_NON_NUMERIC_NUMBERS)
          .enable(JsonGenerator.Feature.WRITE_BIGDECIMAL_AS_PLAIN)
          .disable(JsonNodeFeature.STRIP_TRAILING_BIGDECIMAL_ZEROES)
          .build();

  private Json() {}

  public static ObjectNode object() {
    return MAPPER.createObjectNode();
  }

  public static JsonNode parse(String text) {
    return MalformedException.parsing(null, () -> MAPPER.readTree(text));
  }

  /** A required field. Unlike Jackson's check, this reports damaged metadata, not a bug. */
  public static JsonNode required(JsonNode object, String field) {
    if (!object.hasNonNull(field)) {
      throw new MalformedException("the field '" + field + "' is missing");
    }
    return object.get(field);
  }

  /** The texts in an array that metadata must have. */
  public static List<String> requiredTexts(JsonNode object, String field) {
    return required(object, field).valueStream().map(JsonNode::asText).collect(toList());
  }

  /** The fields of an object, as texts. A missing object has none. */
  public static Map<String, String> texts(JsonNode object) {
    return object
        .propertyStream()
        .collect(toMap(Map.Entry::getKey, field -> field.getValue().asText()));
  }

  public static JsonParser parser(InputStream input) throws IOException {
    return MAPPER.createParser(input);
  }

  public static JsonParser parser(String text) throws IOException {
    return MAPPER.createParser(text);
  }

  public static JsonGenerator generator(OutputStream output) throws IOException {
    return MAPPER.createGenerator(output);
  }

  public static byte[] toBytes(JsonNode json) throws IOException {
    return MAPPER.writeValueAsBytes(json);
  }

  public static String write(JsonNode json) {
    try {
      return MAPPER.writeValueAsString(json);
    } catch (JsonProcessingException e) {
      throw new UncheckedIOException(e);
    }
  }
}
