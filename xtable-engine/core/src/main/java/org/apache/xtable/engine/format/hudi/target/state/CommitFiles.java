package org.apache.xtable.engine.format.hudi.target.state;

import java.io.IOException;
import org.apache.xtable.engine.storage.io.Content;

/** Receives a commit's files, in the order in which they are to appear in storage. */
public interface CommitFiles {
  /** The path starts at {@code .hoodie}. */
  void add(String path, Content content) throws IOException;
}
