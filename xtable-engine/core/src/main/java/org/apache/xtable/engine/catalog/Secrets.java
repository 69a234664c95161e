package org.apache.xtable.engine.catalog;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.net.URLEncoder;
import java.util.Comparator;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.apache.xtable.engine.api.CatalogSpec;

/** Keeps a catalog's tokens and keys out of messages, which may quote a server or a library. */
public final class Secrets {
  private static final Pattern SECRET_KEY =
      Pattern.compile("(?i)secret|password|token$|credential$|access.?key|^header\\.");
  private static final Pattern USER_INFO = Pattern.compile("(?<=//)[^/\\s]+(?=@)");
  private static final String HIDDEN = "***";

  private Secrets() {}

  static String hide(CatalogSpec catalog, String message) {
    return hide(catalog, Optional.empty(), message);
  }

  /**
   * Also hides a token that a server issued. Shorten a message only afterwards, or a part of a
   * secret could remain.
   */
  public static String hide(CatalogSpec catalog, Optional<String> token, String message) {
    Stream<String> configured =
        catalog.options().entrySet().stream()
            .filter(option -> SECRET_KEY.matcher(option.getKey()).find())
            .map(Map.Entry::getValue)
            // A message may quote only the second part of "id:secret" or "Bearer token".
            .flatMap(value -> Stream.of(value, value.replaceFirst("^[^: ]*[: ]", "")));
    return Stream.concat(configured, token.stream())
        .filter(secret -> !secret.isEmpty())
        .flatMap(secret -> Stream.of(secret, URLEncoder.encode(secret, UTF_8)))
        .sorted(Comparator.comparingInt(String::length).reversed())
        .reduce(
            USER_INFO.matcher(message).replaceAll(HIDDEN),
            (text, secret) -> text.replace(secret, HIDDEN));
  }
}
