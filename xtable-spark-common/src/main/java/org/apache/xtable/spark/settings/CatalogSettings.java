package org.apache.xtable.spark.settings;

import java.time.Duration;
import java.util.Collections;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.apache.hadoop.conf.Configuration;
import org.apache.xtable.engine.api.CatalogSpec;
import org.apache.xtable.engine.api.TableFormat;
import org.jspecify.annotations.Nullable;

/** The catalogs that we can speak to: those defined for us, and those it defines for Spark. */
public final class CatalogSettings {
  private static final String SESSION_CATALOG = "spark_catalog";
  private static final String OURS = Settings.PREFIX + "catalog.";
  private static final String SPARKS = "spark.sql.catalog.";
  private static final String IMPLEMENTATION = "spark.sql.catalogImplementation";
  private static final String METASTORE_JARS = "spark.sql.hive.metastore.jars";
  private static final String TYPE = "type";
  private static final String TIMEOUT = "timeout";
  private static final String VENDED = "vended-credentials";

  /** The option name under which {@code spark.sql.catalog.NAME} itself, a class name, is kept. */
  private static final String CLASS = "";

  private final Map<String, Map<String, String>> ours = ignoringCase();
  private final Map<String, Map<String, String>> sparks = ignoringCase();
  private final Map<String, String> job = new HashMap<>();

  private static <T> Map<String, T> ignoringCase() {
    return new TreeMap<>(String.CASE_INSENSITIVE_ORDER);
  }

  /** Whether a key of Spark's own bears on catalogs. */
  public static boolean reads(String key) {
    return key.startsWith(SPARKS)
        || key.equals(IMPLEMENTATION)
        || key.equals(METASTORE_JARS)
        || key.equals(Redaction.PATTERN_KEY)
        || key.equals(Redaction.EVENT_LOG_KEY);
  }

  /** Returns false if the key is not about catalogs. */
  boolean add(String key, String text) {
    if (key.regionMatches(true, 0, OURS, 0, OURS.length()) && key.indexOf('.', OURS.length()) > 0) {
      put(ours, key.substring(OURS.length()), text);
    } else if (key.startsWith(SPARKS)) {
      put(sparks, key.substring(SPARKS.length()), text);
    } else if (reads(key)) {
      job.put(key, text.trim());
    } else {
      return false;
    }
    return true;
  }

  private static void put(Map<String, Map<String, String>> catalogs, String key, String text) {
    String[] parts = key.split("\\.", 2);
    if (!text.trim().isEmpty()) {
      catalogs
          .computeIfAbsent(parts[0], name -> ignoringCase())
          .put(parts.length == 1 ? CLASS : parts[1], text.trim());
    }
  }

  /** A copy in which a name stands for a catalog of Iceberg's, as if Spark's settings said so. */
  public CatalogSettings withIcebergCatalog(
      String name, String implementation, Map<String, String> options) {
    Map<String, String> definition = ignoringCase();
    definition.putAll(options);
    definition.put(CLASS, "org.apache.iceberg.spark.SparkCatalog");
    definition.put("catalog-impl", implementation);
    CatalogSettings copy = new CatalogSettings();
    copy.ours.putAll(ours);
    copy.sparks.putAll(sparks);
    copy.job.putAll(job);
    copy.sparks.put(name, definition);
    return copy;
  }

  /** The names under {@code spark.xtable.catalog}. */
  public Set<String> names() {
    return Collections.unmodifiableSet(ours.keySet());
  }

  /** Whether we look up this catalog's tables ourselves: we can, and Spark has no class for it. */
  public boolean namesSources(String name, ClassLoader job) {
    Map<String, String> inherited = options(sparks, name);
    String plugin = inherited.get(CLASS);
    boolean hasOwnType = options(ours, name).containsKey(TYPE);
    if (plugin == null) {
      return hasOwnType && !name.equalsIgnoreCase(SESSION_CATALOG);
    }
    return (hasOwnType
            || isUnity(name)
            || (isIcebergs(inherited) && icebergType(inherited).isPresent()))
        && job.getResource(plugin.replace('.', '/') + ".class") == null;
  }

  /** Whether Spark takes this for the name of a catalog. */
  public boolean isSparks(String name) {
    return name.equalsIgnoreCase(SESSION_CATALOG) || sparks.containsKey(name);
  }

  /**
   * Whether the job defines this as a catalog of Iceberg's that shows no table of another format.
   */
  public boolean showsOnlyIceberg(String name) {
    return !name.equalsIgnoreCase(SESSION_CATALOG) && isIcebergs(options(sparks, name));
  }

  /** Whether a catalog is to be asked for credentials to a source of this format. */
  public boolean mayVend(String name, TableFormat format) {
    Map<String, String> own = options(ours, name);
    Map<String, String> inherited = options(sparks, name);
    boolean isRest =
        own.containsKey(TYPE)
            ? CatalogSpec.Type.REST.name().equalsIgnoreCase(own.get(TYPE))
            : isIcebergs(inherited)
                && icebergType(inherited).equals(Optional.of(CatalogSpec.Type.REST));
    return (isUnity(name) || (isRest && format == TableFormat.ICEBERG))
        && Parsers.parse(
            Parsers::flag, own.getOrDefault(VENDED, "true"), OURS + name + "." + VENDED);
  }

  /** Whether this is a Unity catalog, by our settings or by the job's connector. */
  public boolean isUnity(String name) {
    String type = options(ours, name).get(TYPE);
    return type != null
        ? CatalogSpec.Type.UNITY.name().equalsIgnoreCase(type)
        : !name.equalsIgnoreCase(SESSION_CATALOG) && isUnitys(options(sparks, name));
  }

  /**
   * The catalog that holds a format's entries under a name. Our settings override Spark's.
   *
   * @throws InvalidSettingException if there is none, or it cannot be used
   */
  public CatalogSpec resolve(String name, TableFormat format, Configuration hadoop) {
    Map<String, String> own = options(ours, name);
    Map<String, String> inherited = options(sparks, name);
    Map<String, String> options = ignoringCase();
    CatalogSpec.Type type;
    if (own.containsKey(TYPE)) {
      type =
          Parsers.parse(Parsers::catalogType, own.getOrDefault(TYPE, ""), OURS + name + "." + TYPE);
    } else if (name.equalsIgnoreCase(SESSION_CATALOG)
        && !(format == TableFormat.ICEBERG && isIcebergs(inherited))) {
      type = sessionType(hadoop);
      Optional.ofNullable(hadoop.get("hive.metastore.glue.catalogid"))
          .ifPresent(id -> options.put("catalog-id", id));
    } else {
      type = inheritedType(name, inherited);
      options.putAll(inherited);
    }
    own.forEach(
        (option, value) -> {
          requireHidden(name, option, value);
          options.put(option.replaceFirst("(?i)^secret-(?=header\\.)", ""), value);
        });
    if (type == CatalogSpec.Type.HIVE && !options.containsKey("uri")) {
      requireMetastore(name, hadoop);
    }
    Duration timeout =
        Optional.ofNullable(own.get(TIMEOUT))
            .map(text -> Parsers.parse(Parsers::duration, text, OURS + name + "." + TIMEOUT))
            .orElse(CatalogSpec.DEFAULT_TIMEOUT);
    return new CatalogSpec(name, type, options, timeout);
  }

  /** Refuses a secret that reaches the event log. If it worked, no one would notice the leak. */
  private void requireHidden(String name, String option, String value) {
    String key = OURS + name + "." + option;
    if (!Redaction.reachesEventLog(key, value, job)) {
      return;
    }
    String remedy = "add its name to " + Redaction.PATTERN_KEY + " when you start the job";
    if (option.equalsIgnoreCase("credential")) {
      remedy = "give it as " + OURS + name + ".client-id and client-secret";
    } else if (option.matches("(?i)header\\..*")) {
      remedy = "give it as " + OURS + name + ".secret-" + option;
    }
    throw new InvalidSettingException(
        key
            + " is not used, because Spark writes a setting of that name to its event log before XTable can hide it. Replace the secret, and "
            + remedy
            + ".");
  }

  private static Map<String, String> options(
      Map<String, Map<String, String>> catalogs, String name) {
    return catalogs.getOrDefault(name, Collections.emptyMap());
  }

  private static boolean isIcebergs(Map<String, String> options) {
    return options.getOrDefault(CLASS, "").startsWith("org.apache.iceberg.");
  }

  private static boolean isUnitys(Map<String, String> options) {
    return options.getOrDefault(CLASS, "").startsWith("io.unitycatalog.");
  }

  /** On EMR and in Glue's jobs, Spark's metastore client talks to Glue. */
  private static CatalogSpec.Type sessionType(Configuration hadoop) {
    return Stream.of("hive.metastore.client.factory.class", "hive.imetastoreclient.factory.class")
            .anyMatch(key -> hadoop.get(key, "").contains("AWSGlue"))
        ? CatalogSpec.Type.GLUE
        : CatalogSpec.Type.HIVE;
  }

  private CatalogSpec.Type inheritedType(String name, Map<String, String> options) {
    if (isUnitys(options)) {
      return CatalogSpec.Type.UNITY;
    }
    String remedy = " Set " + OURS + name + "." + TYPE + " to hive, rest, glue or unity.";
    if (!isIcebergs(options)) {
      throw new InvalidSettingException(
          "No catalog named " + name + " can be published to." + remedy);
    }
    return icebergType(options)
        .orElseThrow(
            () ->
                new InvalidSettingException(
                    String.format(
                        "The Iceberg catalog %s is of type %s. Publish to a hive, rest or glue catalog.",
                        name, icebergKind(options))));
  }

  private static String icebergKind(Map<String, String> options) {
    return options.getOrDefault("catalog-impl", options.getOrDefault(TYPE, "hive"));
  }

  private static Optional<CatalogSpec.Type> icebergType(Map<String, String> options) {
    return Stream.of(CatalogSpec.Type.HIVE, CatalogSpec.Type.REST, CatalogSpec.Type.GLUE)
        .filter(
            type ->
                icebergKind(options)
                    .matches("(?i)" + type + "|org\\.apache\\.iceberg\\..*\\." + type + "Catalog"))
        .findFirst();
  }

  /** Without an address, Hive's client opens the metastore's database itself, or creates one. */
  private void requireMetastore(String name, Configuration hadoop) {
    if (!hadoop.getTrimmed("hive.metastore.uris", "").isEmpty()) {
      return;
    }
    boolean usesHive = job.getOrDefault(IMPLEMENTATION, "").equals("hive");
    if (!usesHive || !job.getOrDefault(METASTORE_JARS, "builtin").equals("builtin")) {
      throw new InvalidSettingException(
          String.format(
              "The catalog %1$s has no address, and the job %2$s. Set %3$s%1$s.uri, or"
                  + " spark.hadoop.hive.metastore.uris.",
              name,
              usesHive ? "opens its metastore with another version of Hive" : "has no Hive support",
              OURS));
    }
  }

  @Override
  public boolean equals(@Nullable Object other) {
    if (!(other instanceof CatalogSettings)) {
      return false;
    }
    CatalogSettings that = (CatalogSettings) other;
    return ours.equals(that.ours) && sparks.equals(that.sparks) && job.equals(that.job);
  }

  @Override
  public int hashCode() {
    return job.hashCode();
  }
}
