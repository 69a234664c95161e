package org.apache.xtable.engine.format.hudi.target.index;

import java.io.IOException;

/** Takes a metadata table's encoded records. */
interface RecordSink {
  void append(byte[] key, byte[] record) throws IOException;
}
