package org.apache.xtable.engine.storage.vended;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.toList;
import static org.apache.xtable.engine.storage.vended.StorageGrant.GOOGLE_TOKEN;
import static org.apache.xtable.engine.storage.vended.StorageGrant.S3_KEY_ID;
import static org.apache.xtable.engine.storage.vended.StorageGrant.S3_SECRET;
import static org.apache.xtable.engine.storage.vended.StorageGrant.S3_TOKEN;
import static org.apache.xtable.engine.storage.vended.StorageGrant.SAS_TOKEN;

import java.net.URI;
import java.net.URLEncoder;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.Stream;
import org.apache.hadoop.conf.Configuration;

/** Turns a catalog's options for storage into the settings of Hadoop's connectors. */
final class ConnectorSettings {
  private static final String S3A = "org.apache.hadoop.fs.s3a.";

  /** Iceberg's options, and the settings of S3A that take the same values. */
  private static final Map<String, String> S3_OPTIONS =
      Map.of(
          S3_KEY_ID,
          "access.key",
          S3_SECRET,
          "secret.key",
          S3_TOKEN,
          "session.token",
          "s3.endpoint",
          "endpoint",
          "s3.path-style-access",
          "path.style.access",
          "client.region",
          "endpoint.region",
          "s3.sse.key",
          "encryption.key");

  private static final Map<String, String> S3_ENCRYPTIONS =
      Map.of("s3", "AES256", "kms", "SSE-KMS", "dsse-kms", "DSSE-KMS", "custom", "SSE-C");

  private ConnectorSettings() {}

  /** Empty if the options have no credentials for this store. */
  static Map<String, String> of(URI store, Map<String, String> options, Configuration job) {
    switch (store.getScheme()) {
      case "s3":
      case "s3a":
      case "s3n":
        return options.containsKey(S3_KEY_ID) ? forS3(store, options, job) : Map.of();
      case "abfs":
      case "abfss":
        String host = store.getAuthority().replaceFirst(".*@", "");
        return sasToken(host, options).map(token -> forAzure(host, token)).orElse(Map.of());
      case "gs":
        return options.containsKey(GOOGLE_TOKEN) ? forGoogle(options) : Map.of();
      default:
        return Map.of();
    }
  }

  /** A bucket's own settings win over the job's general ones, even over those in a key store. */
  private static Map<String, String> forS3(
      URI store, Map<String, String> options, Configuration job) {
    String bucket = "fs.s3a.bucket." + store.getAuthority() + ".";
    Map<String, String> settings = new HashMap<>();
    S3_OPTIONS.forEach(
        (option, setting) -> {
          if (options.containsKey(option)) {
            settings.put(bucket + setting, options.get(option));
          }
        });
    Optional.ofNullable(S3_ENCRYPTIONS.get(options.getOrDefault("s3.sse.type", "")))
        .ifPresent(algorithm -> settings.put(bucket + "encryption.algorithm", algorithm));
    String provider = options.containsKey(S3_TOKEN) ? "Temporary" : "Simple";
    settings.put(bucket + "aws.credentials.provider", S3A + provider + "AWSCredentialsProvider");
    settings.put(bucket + "delegation.token.binding", "");
    // These would make calls outside the table's folder.
    settings.put(bucket + "bucket.probe", "0");
    settings.put(bucket + "multipart.purge", "false");
    settings.put(bucket + "directory.marker.retention", "keep");
    // Another connector for s3://, such as EMR's, would pass over all of this.
    settings.put(
        "fs." + store.getScheme() + ".impl", job.get("fs.s3a.impl", S3A + "S3AFileSystem"));
    return settings;
  }

  /** Catalogs name an account by its host or by its name alone. */
  private static Optional<String> sasToken(String host, Map<String, String> options) {
    return Stream.of("." + host, "." + host.replaceFirst("\\..*", ""), "")
        .map(account -> options.get(SAS_TOKEN + account))
        .filter(Objects::nonNull)
        .findFirst();
  }

  private static Map<String, String> forAzure(String host, String token) {
    return Map.of(
        "fs.azure.account.auth.type." + host,
        "SAS",
        "fs.azure.sas.token.provider.type." + host,
        ProviderLoader.SAS,
        SasProvider.TOKEN_KEY,
        token.replaceFirst("^\\?", ""));
  }

  private static Map<String, String> forGoogle(Map<String, String> options) {
    return Map.of(
        "fs.gs.auth.type",
        "ACCESS_TOKEN_PROVIDER",
        "fs.gs.auth.access.token.provider",
        ProviderLoader.GOOGLE,
        "fs.gs.auth.access.token.provider.impl",
        ProviderLoader.GOOGLE,
        // The check looks at each folder above a new file.
        "fs.gs.create.items.conflict.check.enable",
        "false",
        GoogleTokenProvider.TOKEN_KEY,
        options.get(GOOGLE_TOKEN));
  }

  /** Each secret among the options, in each form in which an error may quote it. */
  static List<String> secretsIn(Map<String, String> options) {
    return options.entrySet().stream()
        .filter(option -> option.getKey().matches(".*(key|key-id|token)|" + SAS_TOKEN + "\\..*"))
        .map(Map.Entry::getValue)
        .flatMap(secret -> Stream.of(secret, secret.replaceFirst(".*\\bsig=([^&]*).*", "$1")))
        .filter(secret -> !secret.isEmpty())
        .flatMap(secret -> Stream.of(secret, URLEncoder.encode(secret, UTF_8)))
        .collect(toList());
  }
}
