package org.apache.xtable.engine;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.io.InputStream;
import java.util.Locale;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.xtable.engine.api.TableFormat;
import org.apache.xtable.engine.model.Location;
import org.apache.xtable.engine.mirror.IcebergFolders;
import org.apache.xtable.engine.spi.TableContext;
import org.apache.xtable.engine.storage.Storage;
import org.apache.xtable.engine.storage.io.StorageException;
import org.apache.xtable.engine.sync.FormatRegistry;

/**
 * Tells a mirror from a source while a job waits to write. Only a table that bears a mark of
 * mirrors is opened, so a source costs no listing, however long its history.
 */
final class MirrorMarks {
  private static final Pattern NO_META_FIELDS =
      Pattern.compile("(?m)^hoodie\\.populate\\.meta\\.fields=false");
  private static final Pattern CHECKPOINT_VERSION =
      Pattern.compile("\"version\"\\s*:\\s*(\\d{1,18})");

  /** What we and Apache XTable write into the commit info, which is a mirror's first action. */
  private static final Pattern ANY_MIRROR_COMMIT =
      Pattern.compile("\"xtable\\.cursor\"|xtable-delta-sync");

  private static final Pattern OUR_COMMIT = Pattern.compile("\"xtable\\.cursor\"");
  private static final Pattern OUR_PROPERTY = Pattern.compile("(?m)^xtable\\.mirror=true");
  private static final int COMMIT_INFO_BYTES = 64 << 10;

  private final TableContext table;
  private final Storage storage;
  private final FormatRegistry formats;

  MirrorMarks(TableContext table, FormatRegistry formats) {
    this.table = table;
    this.storage = table.storage();
    this.formats = formats;
  }

  /** A mirror that only Apache XTable has written is not ours to guard: it may be taking over. */
  boolean holdsMirror(TableFormat format) {
    return bearsMark(format, ANY_MIRROR_COMMIT, NO_META_FIELDS)
        && !formats.source(format, table).exists()
        && (bearsMark(format, OUR_COMMIT, OUR_PROPERTY)
            || formats.target(format, table).describe().isPresent());
  }

  private boolean bearsMark(TableFormat format, Pattern inDeltaCommit, Pattern inHudiProperties) {
    switch (format) {
      case ICEBERG:
        return storage.exists(IcebergFolders.home(table.basePath()));
      case DELTA:
        return hasSignedCommit(table.basePath().child("_delta_log"), inDeltaCommit);
      default:
        return storage
            .readText(table.basePath().child(".hoodie/hoodie.properties"))
            .filter(text -> inHudiProperties.matcher(text).find())
            .isPresent();
    }
  }

  /** Retention keeps the commit of the last checkpoint, and the first one until there is any. */
  private boolean hasSignedCommit(Location log, Pattern signature) {
    Optional<Long> checkpoint =
        storage
            .readText(log.child("_last_checkpoint"))
            .map(CHECKPOINT_VERSION::matcher)
            .filter(Matcher::find)
            .map(version -> Long.parseLong(version.group(1)));
    Location commit = log.child(String.format(Locale.ROOT, "%020d.json", checkpoint.orElse(0L)));
    if (!storage.exists(commit)) {
      return storage.exists(log) && formats.target(TableFormat.DELTA, table).describe().isPresent();
    }
    try (InputStream input = storage.open(commit)) {
      return signature.matcher(new String(input.readNBytes(COMMIT_INFO_BYTES), UTF_8)).find();
    } catch (IOException e) {
      throw new StorageException("read", commit, e);
    }
  }
}
