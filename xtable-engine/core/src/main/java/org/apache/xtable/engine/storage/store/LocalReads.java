package org.apache.xtable.engine.storage.store;

import java.io.FileNotFoundException;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.NotDirectoryException;
import java.nio.file.Path;
import java.nio.file.attribute.BasicFileAttributes;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.apache.hadoop.fs.FSInputStream;
import org.apache.xtable.engine.model.Location;
import org.apache.xtable.engine.storage.io.FileInfo;

/**
 * The reads of a local disk that a sync makes by the thousand. Hadoop asks the system about each
 * file five times over, and that takes longer than reading a footer.
 */
final class LocalReads {
  private LocalReads() {}

  static List<FileInfo> list(Location folder) throws IOException {
    List<FileInfo> files = new ArrayList<>();
    try (DirectoryStream<Path> children = Files.newDirectoryStream(LocalWrites.path(folder))) {
      for (Path child : children) {
        describe(child, folder.child(child.getFileName().toString())).ifPresent(files::add);
      }
      return files;
    } catch (NoSuchFileException missing) {
      return List.of();
    } catch (NotDirectoryException notAFolder) {
      // As on every store of Hadoop's, a file lists itself, and so is not taken for an empty
      // folder.
      Path path = LocalWrites.path(folder);
      if (Files.exists(path)) {
        describe(path, folder.child(folder.name())).ifPresent(files::add);
      }
      return files;
    }
  }

  /** Empty if the file was deleted since it was listed, or is a link that leads nowhere. */
  private static Optional<FileInfo> describe(Path file, Location location) throws IOException {
    try {
      BasicFileAttributes found = Files.readAttributes(file, BasicFileAttributes.class);
      return Optional.of(
          new FileInfo(
              location,
              found.size(),
              found.lastModifiedTime().toMillis(),
              found.isDirectory(),
              null));
    } catch (NoSuchFileException gone) {
      return Optional.empty();
    }
  }

  /** Has no buffer, so each read is one call. */
  static FSInputStream open(Location file) throws IOException {
    try {
      return new ChannelInput(FileChannel.open(LocalWrites.path(file)));
    } catch (NoSuchFileException missing) {
      throw new FileNotFoundException(file + " does not exist");
    }
  }

  private static final class ChannelInput extends FSInputStream {
    private final FileChannel channel;
    private long position;

    ChannelInput(FileChannel channel) {
      this.channel = channel;
    }

    @Override
    public int read() throws IOException {
      byte[] one = new byte[1];
      return read(one, 0, 1) < 0 ? -1 : Byte.toUnsignedInt(one[0]);
    }

    @Override
    public int read(byte[] target, int offset, int length) throws IOException {
      int count = channel.read(ByteBuffer.wrap(target, offset, length), position);
      position += Math.max(count, 0);
      return count;
    }

    @Override
    public void seek(long target) {
      position = target;
    }

    @Override
    public long getPos() {
      return position;
    }

    @Override
    public boolean seekToNewSource(long target) {
      return false;
    }

    @Override
    public void close() throws IOException {
      channel.close();
    }
  }
}
