package org.apache.xtable.engine.format.delta.log;

import java.net.URI;
import java.net.URISyntaxException;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.xtable.engine.model.Location;
import org.apache.xtable.engine.storage.Storage;
import org.apache.xtable.engine.storage.io.MalformedException;

/**
 * Converts between locations and the URIs in a log, which are relative for files in the table's
 * folder.
 */
public final class DeltaPaths {
  private static final Pattern SCHEME_AND_AUTHORITY =
      Pattern.compile("([^:/]+:(?://[^/]*)?)(/.*)", Pattern.DOTALL);

  private DeltaPaths() {}

  static Location decode(Storage storage, Location table, String text) {
    if (isPlain(text)) {
      return storage.locate(table.child(text).toString());
    }
    URI uri = parse(text);
    String path = uri.getPath();
    if (uri.getScheme() != null) {
      String authority = uri.getAuthority() == null ? "" : "//" + uri.getAuthority();
      return storage.locate(uri.getScheme() + ":" + authority + path);
    }
    return storage.locate(path.startsWith("/") ? path : table.child(path).toString());
  }

  private static URI parse(String text) {
    try {
      URI uri = new URI(text);
      if (text.isEmpty() || uri.isOpaque()) {
        throw new URISyntaxException(text, "It names no file");
      }
      return uri;
    } catch (URISyntaxException e) {
      throw new MalformedException(
          null,
          "the path '" + text + "' is not a URI, as Delta requires (" + e.getReason() + ")",
          e);
    }
  }

  public static String encode(Location table, Location file) {
    Optional<String> relative = file.relativeTo(table);
    if (relative.isPresent()) {
      if (isPlain(relative.get())) {
        return relative.get();
      }
      // A colon in the first folder would be read as the end of a scheme.
      return escape("/" + relative.get()).substring(1).replace(":", "%3A");
    }
    Matcher parts = SCHEME_AND_AUTHORITY.matcher(file.toString());
    if (!parts.matches()) {
      throw new IllegalArgumentException(file + " is not an absolute path");
    }
    return parts.group(1) + escape(parts.group(2));
  }

  public static boolean needsEscaping(Location file) {
    return escape("/" + file).contains("%");
  }

  /**
   * Whether a relative path needs no escaping. Nearly all are plain, which spares parsing a URI.
   */
  private static boolean isPlain(String path) {
    for (int i = 0; i < path.length(); i++) {
      char next = path.charAt(i);
      boolean isAlphanumeric = next < 0x80 && Character.isLetterOrDigit(next);
      if (!isAlphanumeric && (i == 0 ? "_=-" : "_=-./").indexOf(next) < 0) {
        return false;
      }
    }
    return !path.isEmpty();
  }

  private static String escape(String absolutePath) {
    try {
      return new URI(null, null, absolutePath, null).getRawPath();
    } catch (URISyntaxException e) {
      throw new IllegalArgumentException(e);
    }
  }
}
