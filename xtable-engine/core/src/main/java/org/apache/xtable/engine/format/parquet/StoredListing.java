package org.apache.xtable.engine.format.parquet;

import static java.util.stream.Collectors.toList;
import static java.util.stream.Collectors.toMap;

import java.io.BufferedInputStream;
import java.io.BufferedOutputStream;
import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.zip.GZIPInputStream;
import java.util.zip.GZIPOutputStream;
import org.apache.xtable.engine.model.Location;
import org.apache.xtable.engine.spi.TableContext;
import org.apache.xtable.engine.storage.Storage;
import org.apache.xtable.engine.storage.io.BorrowedOutput;
import org.apache.xtable.engine.storage.io.MalformedException;
import org.apache.xtable.engine.storage.io.StorageException;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The last mirrored listing, kept beside the mirrors so that the next process need not read every
 * footer. It is only a shortcut, and counts only if its token is that of a cursor.
 *
 * <p>One file has a whole listing, and a second the folders that differ from it, so that a small
 * write stores little.
 */
final class StoredListing {
  private static final Logger LOG = LoggerFactory.getLogger(StoredListing.class);
  private static final int FORMAT = 1;
  private static final int NO_SCHEMA = -1;

  /** The whole listing is written again once a tenth of its files lie in changed folders. */
  private static final int CHANGED_PART = 10;

  private final Storage storage;
  private final Location whole;
  private final Location changes;

  /** The digest of each folder in the whole listing, as last read or written. */
  private Map<String, String> inWhole = Map.of();

  private String wholeToken = "";

  StoredListing(TableContext table) {
    this.storage = table.storage();
    this.whole = table.sideFolder().location().child("listing");
    this.changes = table.sideFolder().location().child("listing-changes");
  }

  /** Empty if there is none, or it is damaged. */
  Optional<Listing> read(Listing.Room room) {
    Optional<Listing> base = read(whole, "", Map.of(), room);
    remember(base);
    return base.map(found -> read(changes, found.token(), found.folders(), room).orElse(found));
  }

  private void remember(Optional<Listing> base) {
    wholeToken = base.map(Listing::token).orElse("");
    inWhole = base.map(this::digestsOf).orElse(Map.of());
  }

  private Map<String, String> digestsOf(Listing listing) {
    return listing.folders().values().stream()
        .collect(toMap(ListedFolder::name, folder -> folder.digest(storage)));
  }

  private Optional<Listing> read(
      Location file, String parent, Map<String, ListedFolder> earlier, Listing.Room room) {
    return StorageException.unlessDamaged(
            () -> {
              try (InputStream bytes = storage.open(file);
                  DataInputStream input =
                      new DataInputStream(new BufferedInputStream(new GZIPInputStream(bytes)))) {
                return input.readInt() == FORMAT && input.readUTF().equals(parent)
                    ? Optional.of(parse(input, new TreeMap<>(earlier), room))
                    : Optional.<Listing>empty();
              } catch (IOException e) {
                throw MalformedException.reading(file, e);
              }
            })
        .flatMap(listing -> listing);
  }

  private Listing parse(
      DataInputStream input, NavigableMap<String, ListedFolder> folders, Listing.Room room)
      throws IOException {
    Listing.Origin origin =
        MalformedException.parsing(null, () -> Listing.Origin.valueOf(input.readUTF()));
    String declaration = input.readUTF();
    String partitioning = input.readUTF();
    readTexts(input).forEach(folders::remove);
    Map<Integer, FileSchema> schemas = new HashMap<>();

    for (int left = input.readInt(); left > 0; left--) {
      String name = input.readUTF();
      Location location = storage.locate(input.readUTF());
      List<String> values = readTexts(input);
      List<ListedFile> files = new ArrayList<>();
      for (int filesLeft = input.readInt(); filesLeft > 0; filesLeft--) {
        ListedFile file =
            new ListedFile(input.readUTF(), input.readLong(), input.readLong(), input.readUTF());
        int schema = input.readInt();
        if (schema != NO_SCHEMA) {
          file.remember(schemas.computeIfAbsent(schema, number -> new FileSchema()));
        }
        files.add(file);
      }

      folders.put(
          name, room.take(new ListedFolder(name, location, values, ListedFolder.UNDATED, files)));
    }
    // Reading past the end has the checksum compared.
    if (input.read() >= 0) {
      throw new IOException("it has bytes after its end");
    }
    return new Listing(storage, origin, declaration, partitioning, folders);
  }

  private static List<String> readTexts(DataInputStream input) throws IOException {
    List<String> texts = new ArrayList<>();
    for (int left = input.readInt(); left > 0; left--) {
      texts.add(input.readUTF());
    }
    return texts;
  }

  /** Only logs a failure, since the mirrors are whole without it. */
  void write(Listing listing) {
    List<ListedFolder> changed =
        listing.folders().values().stream()
            .filter(folder -> !folder.digest(storage).equals(inWhole.get(folder.name())))
            .collect(toList());
    long changedFiles = changed.stream().mapToLong(ListedFolder::fileCount).sum();
    try {
      if (inWhole.isEmpty() || changedFiles * CHANGED_PART > listing.fileCount()) {
        remember(Optional.empty());
        write(whole, "", listing, List.of(), listing.folders().values());
        remember(Optional.of(listing));
      } else {
        write(
            changes,
            wholeToken,
            listing,
            inWhole.keySet().stream()
                .filter(name -> !listing.folders().containsKey(name))
                .collect(toList()),
            changed);
      }
      storage.deleteLeftovers(storage.list(whole.parent()));
    } catch (StorageException problem) {
      LOG.debug("Could not store the listing in {}", whole.parent(), problem);
    }
  }

  /** Has the next write store all, as the file may have gone with the mirrors. */
  void forget() {
    remember(Optional.empty());
  }

  private void write(
      Location file,
      String parent,
      Listing listing,
      List<String> gone,
      Collection<ListedFolder> folders) {
    storage.replace(
        file,
        bytes -> {
          try (DataOutputStream output =
              new DataOutputStream(
                  new BufferedOutputStream(new GZIPOutputStream(new BorrowedOutput(bytes))))) {
            output.writeInt(FORMAT);
            for (String text :
                List.of(
                    parent,
                    listing.origin().name(),
                    listing.declaration(),
                    listing.declaredPartitioning())) {
              output.writeUTF(text);
            }
            writeTexts(output, gone);
            output.writeInt(folders.size());
            Map<Object, Integer> numbers = new HashMap<>();
            Map<FileSchema, Integer> schemas = new HashMap<>();
            for (ListedFolder folder : folders) {
              write(
                  output,
                  folder,
                  schema -> schemas.computeIfAbsent(schema, key -> numberOf(key, numbers)));
            }
          }
        });
  }

  /** Equal schemas get one number, also if they were read at different times. */
  private static int numberOf(FileSchema schema, Map<Object, Integer> numbers) {
    int next = numbers.size();
    return numbers.computeIfAbsent(
        schema.fields().<Object>map(fields -> fields).orElse(schema), key -> next);
  }

  private static void write(
      DataOutputStream output, ListedFolder folder, Function<FileSchema, Integer> numbering)
      throws IOException {
    output.writeUTF(folder.name());
    output.writeUTF(folder.location().toString());
    writeTexts(output, folder.values());
    output.writeInt(folder.fileCount());
    for (ListedFile file : folder.files()) {
      output.writeUTF(file.name());
      output.writeLong(file.size());
      output.writeLong(file.modificationTime());
      output.writeUTF(file.etag());
      output.writeInt(file.schema().map(numbering).orElse(NO_SCHEMA));
    }
  }

  private static void writeTexts(DataOutputStream output, List<String> texts) throws IOException {
    output.writeInt(texts.size());
    for (String text : texts) {
      output.writeUTF(text);
    }
  }
}
