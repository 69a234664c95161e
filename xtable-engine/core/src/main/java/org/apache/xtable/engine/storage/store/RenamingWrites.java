package org.apache.xtable.engine.storage.store;

import java.io.BufferedOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.FileUtil;
import org.apache.hadoop.fs.Options.Rename;
import org.apache.hadoop.fs.Path;
import org.apache.xtable.engine.model.Location;
import org.apache.xtable.engine.storage.io.Content;
import org.apache.xtable.engine.storage.io.LateOutput;
import org.apache.xtable.engine.storage.io.StoreFailure;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Writes a temporary file and renames it, which shows a whole file on any store. */
final class RenamingWrites implements FileWrites {
  private static final Logger LOG = LoggerFactory.getLogger(RenamingWrites.class);
  private static final int BUFFER_BYTES = 64 * 1024;

  private final Connector connector;
  private final boolean isExclusive;

  /** A rename is exclusive if the store itself refuses to overwrite, as HDFS does. */
  RenamingWrites(Connector connector, boolean isExclusive) {
    this.connector = connector;
    this.isExclusive = isExclusive;
  }

  @Override
  public OutputStream create(Location file) throws IOException {
    return connector.overwrite(file);
  }

  @Override
  public Draft draft(Location file) {
    return new RenamedDraft(file);
  }

  @Override
  public Draft draftAhead(Location file) {
    RenamedDraft draft = new RenamedDraft(file);
    draft.open();
    return draft;
  }

  @Override
  public boolean mayLoseWrites() {
    return !isExclusive;
  }

  private final class RenamedDraft implements Draft {
    private final FileSystem fileSystem = connector.fileSystem();
    private final Location name;
    private final Path file;
    private final Location temporary;
    private @Nullable OutputStream opened;
    private boolean renamed;
    private boolean isNameCleared;

    RenamedDraft(Location file) {
      this.name = file;
      this.file = Connector.path(file);
      this.temporary = Leftovers.temporaryBeside(file);
    }

    private OutputStream open() {
      if (opened == null) {
        opened = new LateOutput(() -> create(temporary));
      }
      return opened;
    }

    @Override
    public void write(Content content) throws IOException {
      try (OutputStream output = new BufferedOutputStream(open(), BUFFER_BYTES)) {
        opened = null;
        content.writeTo(output);
      }
    }

    @Override
    public boolean isExclusive() {
      return isExclusive;
    }

    @Override
    public void publish() throws IOException {
      renamed = StoreFailure.guard(() -> fileSystem.rename(Connector.path(temporary), file));
      if (!renamed) {
        throw new StoreFailure(new IOException("The rename of " + temporary + " was refused"));
      }
    }

    /**
     * Atomic where the connector has such a rename, as for HDFS. Hadoop's own stand-in looks both
     * files up before it does what this does. Readers cope with a missing file.
     */
    @Override
    public void replace() throws IOException {
      if (!replacesAtomically()) {
        if (!isNameCleared) {
          StoreFailure.guard(() -> fileSystem.delete(file, false));
        }
        publish();
        return;
      }
      StoreFailure.guardAction(
          () -> FileUtil.rename(fileSystem, Connector.path(temporary), file, Rename.OVERWRITE));
      renamed = true;
    }

    /** After a failure the rename is refused, and the replacement is tried again in full. */
    @Override
    public void clearName() {
      if (!replacesAtomically()) {
        connector.discard(name);
        isNameCleared = true;
      }
    }

    private boolean replacesAtomically() {
      return connector.overrides("rename", Path.class, Path.class, Rename[].class);
    }

    @Override
    public void close() {
      if (opened != null) {
        try {
          opened.close();
        } catch (IOException e) {
          LOG.debug("Could not close {}, which was never needed", temporary, e);
        }
      }
      if (!renamed) {
        connector.discard(temporary);
      }
    }
  }
}
