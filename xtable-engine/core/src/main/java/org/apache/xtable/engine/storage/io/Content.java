package org.apache.xtable.engine.storage.io;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.io.OutputStream;

/** Produces a file's bytes. If it throws, the file is not created. */
@FunctionalInterface
public interface Content {
  void writeTo(OutputStream output) throws IOException;

  static Content of(String text) {
    return output -> output.write(text.getBytes(UTF_8));
  }
}
