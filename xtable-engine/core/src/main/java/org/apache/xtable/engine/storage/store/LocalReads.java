package org.apache.xtable.engine.storage.store;

import java.io.FileNotFoundException;
import java.io.IOException;
import java.io.RandomAccessFile;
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
import org.apache.hadoop.fs.BufferedFSInputStream;
import org.apache.xtable.engine.model.Location;
import org.apache.xtable.engine.storage.io.FileInfo;
import org.apache.xtable.engine.storage.io.PositionedInput;

/**
 * Lists and opens local files with the JDK. Hadoop's local file system makes about five system
 * calls about each file, which takes longer than reading its footer.
 */
final class LocalReads {
  private static final int BUFFER_BYTES = 8192;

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
      // Hadoop lists a file as itself, which keeps it from passing for an empty folder.
      Path path = LocalWrites.path(folder);
      if (Files.exists(path)) {
        describe(path, folder.child(folder.name())).ifPresent(files::add);
      }
      return files;
    }
  }

  static Optional<FileInfo> find(Location file) throws IOException {
    // Asked first, since NIO answers for a missing file with an exception, which is slow.
    return LocalWrites.file(file).exists()
        ? describe(LocalWrites.path(file), file)
        : Optional.empty();
  }

  /** Empty if the file was deleted since it was listed, or is a link that leads nowhere. */
  private static Optional<FileInfo> describe(Path file, Location location) throws IOException {
    try {
      BasicFileAttributes found = Files.readAttributes(file, BasicFileAttributes.class);
      long modified = found.lastModifiedTime().toMillis();
      return Optional.of(FileInfo.of(location, found.size(), modified, found.isDirectory(), null));
    } catch (NoSuchFileException gone) {
      return Optional.empty();
    }
  }

  /** Uses no channel, which an interrupt would close. */
  static BufferedFSInputStream open(Location file) throws IOException {
    RandomAccessFile input = new RandomAccessFile(LocalWrites.file(file), "r");
    PositionedInput.Bytes bytes =
        (target, position) -> {
          input.seek(position);
          return input.read(
              target.array(), target.arrayOffset() + target.position(), target.remaining());
        };
    // As with Hadoop's stream, a skip past the end shows only in the next read.
    return new BufferedFSInputStream(
        new PositionedInput(bytes, Long.MAX_VALUE, input), BUFFER_BYTES);
  }

  static PositionedInput open(Location file, long size) throws IOException {
    FileChannel channel = channel(file);
    return new PositionedInput(channel::read, size, channel);
  }

  static FileChannel channel(Location file) throws IOException {
    try {
      return FileChannel.open(LocalWrites.path(file));
    } catch (NoSuchFileException missing) {
      throw new FileNotFoundException(file + " does not exist");
    }
  }
}
