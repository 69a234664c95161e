package org.apache.xtable.spark.format;

import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonToken;
import com.fasterxml.jackson.core.type.TypeReference;
import com.fasterxml.jackson.databind.ObjectMapper;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.util.Collections;
import java.util.Map;
import java.util.zip.GZIPInputStream;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.Path;

/** Reads an Iceberg table's properties from a metadata file, and stops there. */
public final class IcebergProperties {
  private static final ObjectMapper JSON = new ObjectMapper();

  private IcebergProperties() {}

  public static Map<String, String> read(Path file, Configuration hadoop) {
    boolean isCompressed = file.getName().matches(".*\\.gz(\\.metadata\\.json)?");
    try (InputStream stored = file.getFileSystem(hadoop).open(file);
        JsonParser parser =
            JSON.createParser(isCompressed ? new GZIPInputStream(stored) : stored)) {
      parser.nextToken();
      for (String field = parser.nextFieldName(); field != null; field = parser.nextFieldName()) {
        if (parser.nextToken() == JsonToken.START_OBJECT && field.equals("properties")) {
          return parser.readValueAs(new TypeReference<Map<String, String>>() {});
        }
        parser.skipChildren();
      }
      return Collections.emptyMap();
    } catch (IOException e) {
      throw new UncheckedIOException(
          "Cannot read "
              + file
              + ", which the catalog names as the table's metadata ("
              + e.getMessage()
              + "). Check that the file exists, and that the job may read it.",
          e);
    }
  }
}
