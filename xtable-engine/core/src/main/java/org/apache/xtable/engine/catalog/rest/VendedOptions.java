package org.apache.xtable.engine.catalog.rest;

import com.fasterxml.jackson.databind.JsonNode;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.apache.iceberg.TableProperties;
import org.apache.xtable.engine.catalog.CatalogException;
import org.apache.xtable.engine.spi.Json;
import org.apache.xtable.engine.storage.vended.StorageGrant;

/** Finds the storage credentials in a REST catalog's description of a table. */
final class VendedOptions {
  static final String DELEGATION = "X-Iceberg-Access-Delegation";
  private static final Pattern FOR_STORAGE = Pattern.compile("(s3|adls|gcs)\\..*|client\\.region");
  private static final Pattern CREDENTIAL =
      Pattern.compile(
          "s3\\.(access-key-id|secret-access-key|session-token.*)|adls\\.sas-token.*|gcs\\.oauth2\\.token.*");
  private static final Pattern EXPIRY = Pattern.compile(".*token-expires-at(-ms)?(\\..*)?");

  private VendedOptions() {}

  /** The catalog's own options may say where the store is, and a table's override them. */
  static StorageGrant in(JsonNode table, Map<String, String> ofCatalog) {
    Map<String, String> common = new HashMap<>(ofCatalog);
    common.keySet().removeIf(CREDENTIAL.asMatchPredicate());
    Map<String, Map<String, String>> byPrefix = new HashMap<>();
    Map<String, String> general = merged(common, table.path("config"));
    if (general.keySet().stream().anyMatch(CREDENTIAL.asMatchPredicate())) {
      byPrefix.put("", general);
      Optional.ofNullable(
              table
                  .at("/metadata/properties")
                  .path(TableProperties.WRITE_DATA_LOCATION)
                  .textValue())
          .filter(folder -> table.path("storage-credentials").isEmpty())
          .ifPresent(folder -> byPrefix.put(folder, general));
    }
    // The specification lets these win over those in "config".
    Map<String, String> withoutCredentials = new HashMap<>(general);
    withoutCredentials.keySet().removeIf(CREDENTIAL.asMatchPredicate());
    for (JsonNode scoped : table.path("storage-credentials")) {
      byPrefix.put(
          scoped.path("prefix").asText(), merged(withoutCredentials, scoped.path("config")));
    }
    boolean signsRemotely =
        Boolean.parseBoolean(general.get("s3.remote-signing-enabled"))
            || ofCatalog.getOrDefault("header." + DELEGATION, "").contains("remote-signing");
    if (byPrefix.isEmpty() && signsRemotely) {
      throw new CatalogException(
          "It gives access only by remote signing, which Hadoop's connector cannot use.",
          "Turn on credential vending in the catalog, or give the job its own credentials in spark.hadoop.fs.s3a.*.");
    }
    long expiry =
        byPrefix.values().stream()
            .flatMap(VendedOptions::expiries)
            .reduce(StorageGrant.NO_EXPIRY, Math::min);
    return StorageGrant.of(
        table.at("/metadata/location").asText(), byPrefix, expiry, /* isReadOnly= */ false);
  }

  private static Map<String, String> merged(Map<String, String> base, JsonNode config) {
    Map<String, String> options = new HashMap<>(base);
    options.putAll(Json.texts(config));
    options.keySet().removeIf(FOR_STORAGE.asMatchPredicate().negate());
    return options;
  }

  private static Stream<Long> expiries(Map<String, String> options) {
    return options.entrySet().stream()
        .filter(option -> EXPIRY.matcher(option.getKey()).matches())
        .map(Map.Entry::getValue)
        .filter(millis -> millis.matches("\\d{1,18}"))
        .map(Long::valueOf);
  }
}
