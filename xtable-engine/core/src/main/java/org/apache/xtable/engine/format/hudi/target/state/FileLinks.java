package org.apache.xtable.engine.format.hudi.target.state;

import java.util.Optional;
import org.apache.xtable.engine.format.hudi.table.TableLayout;
import org.apache.xtable.engine.model.Location;

/**
 * The paths under which a mirror lists files. Most are plain paths from the mirror's root. A file
 * that Hudi would not find under its own path has a <i>link</i>: its partition's folder, followed
 * by an absolute URI, as in {@code part=a/xtable.parquet:/tables/orders/Xq/1.parquet}.
 *
 * <p>Hudi 1.2 takes what follows the folder for the file's id, and resolves that against the folder
 * as a URI. It keeps the path of the result, and the scheme and host of the table. The made-up
 * scheme also puts {@code .parquet} in the entry's name, which is how Hudi tells a data file.
 */
public final class FileLinks {
  private static final String SCHEME = "xtable.parquet:";
  private static final String START = SCHEME + "/";

  private FileLinks() {}

  /** Empty if the file is in another bucket or file system than the mirror. */
  public static Optional<String> link(Location root, String partition, Location file) {
    String folder = partition.isEmpty() ? "" : partition + "/";
    return Optional.of(folder + SCHEME + pathInStore(file))
        .filter(link -> storeOf(file).equals(storeOf(root)));
  }

  public static boolean isLink(String path) {
    return path.contains(START);
  }

  /** The folder under which Hudi lists a file. Empty for the mirror's root. */
  public static String partitionOf(String path) {
    int start = path.indexOf(START);
    return start < 0 ? TableLayout.folderOf(path) : path.substring(0, Math.max(start - 1, 0));
  }

  /** What follows a link's partition. */
  public static String uriOf(String link) {
    return link.substring(link.indexOf(START));
  }

  public static Location locationOf(Location root, String path) {
    return isLink(path)
        ? new Location(storeOf(root) + uriOf(path).substring(SCHEME.length()))
        : root.child(path);
  }

  /** A location without its scheme and host. */
  public static String pathInStore(Location location) {
    return location.toString().substring(storeOf(location).length());
  }

  private static String storeOf(Location location) {
    String text = location.toString();
    int afterScheme = text.indexOf(':') + 1;
    int path =
        text.startsWith("//", afterScheme) ? text.indexOf('/', afterScheme + 2) : afterScheme;
    return path < 0 ? text : text.substring(0, path);
  }
}
