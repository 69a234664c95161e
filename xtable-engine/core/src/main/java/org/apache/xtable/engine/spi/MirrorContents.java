package org.apache.xtable.engine.spi;

import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.Predicate;
import org.apache.xtable.engine.api.VersionPair.TableVersion;
import org.apache.xtable.engine.model.DataFile;
import org.apache.xtable.engine.model.Location;
import org.apache.xtable.engine.model.TableSchema;

/** What readers find in a mirror's metadata. Any method may throw if that is damaged. */
public interface MirrorContents {
  TableSchema schema();

  /** What to pass to the format's own reader to read these contents. */
  TableVersion address();

  /** Streams the live files that are wanted. A file that is listed twice comes twice. */
  void forEachFile(Predicate<Location> wanted, Consumer<DataFile> action);

  /** Present if readers load a copy of the metadata, and that copy is older than these contents. */
  default Optional<ReaderLag> readerLag() {
    return Optional.empty();
  }

  /** Describes each fault of this format's own metadata that comparing files would not find. */
  default void forEachFault(Consumer<String> action) {}
}
