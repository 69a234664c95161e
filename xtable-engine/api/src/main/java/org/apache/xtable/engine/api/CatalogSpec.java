package org.apache.xtable.engine.api;

import com.google.auto.value.AutoValue;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A catalog, and how to reach it. Its options hold secrets, so it prints only its name. */
public final class CatalogSpec {
  public static final Duration DEFAULT_TIMEOUT = Duration.ofSeconds(30);

  /** The protocol that a catalog speaks. */
  public enum Type {
    HIVE,
    REST,
    GLUE,
    UNITY;

    public boolean canHold(TableFormat format) {
      return (this != REST || format == TableFormat.ICEBERG)
          && (this != UNITY || format == TableFormat.DELTA);
    }
  }

  /** What the engine asks the job, to find entries that the table's settings no longer name. */
  public interface JobCatalogs {
    JobCatalogs NONE =
        new JobCatalogs() {
          @Override
          public CatalogSpec named(String name, TableFormat format) {
            throw new IllegalArgumentException("The job defines no catalog named " + name + ".");
          }

          @Override
          public boolean namesSource(List<String> name) {
            return true;
          }
        };

    /**
     * The catalog that holds a format's entries under a name.
     *
     * @throws RuntimeException with the cause and the remedy, if the job cannot use one of that
     *     name
     */
    CatalogSpec named(String name, TableFormat format);

    /**
     * Whether a complete name stands for a table in the source's folder. Throws if that is unknown.
     */
    boolean namesSource(List<String> name);

    /** The source's entry, if it is in a catalog that may vend credentials for its files. */
    default Optional<SourceEntry> vendingEntry() {
      return Optional.empty();
    }
  }

  /** A source's name in a catalog. */
  @AutoValue
  public abstract static class SourceEntry {
    public static SourceEntry of(CatalogSpec catalog, List<String> namespace, String table) {
      return new AutoValue_CatalogSpec_SourceEntry(catalog, namespace, table);
    }

    public abstract CatalogSpec catalog();

    public abstract List<String> namespace();

    public abstract String table();

    @Override
    public final String toString() {
      return catalog() + "." + String.join(".", namespace()) + "." + table();
    }
  }

  private final String name;
  private final Type type;
  private final Map<String, String> options = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);
  private final Duration timeout;

  public CatalogSpec(String name, Type type, Map<String, String> options, Duration timeout) {
    this.name = name;
    this.type = type;
    this.options.putAll(options);
    this.timeout = timeout;
  }

  public String name() {
    return name;
  }

  public Type type() {
    return type;
  }

  public Map<String, String> options() {
    return Collections.unmodifiableMap(options);
  }

  /** The value of the first of these keys that is set, in any letter case. */
  public Optional<String> option(String... keys) {
    return Stream.of(keys).map(options::get).filter(Objects::nonNull).findFirst();
  }

  /** How long the catalog may keep a publication waiting. */
  public Duration timeout() {
    return timeout;
  }

  @Override
  public boolean equals(@Nullable Object other) {
    if (!(other instanceof CatalogSpec)) {
      return false;
    }
    CatalogSpec that = (CatalogSpec) other;
    return name.equals(that.name)
        && type == that.type
        && options.equals(that.options)
        && timeout.equals(that.timeout);
  }

  @Override
  public int hashCode() {
    return Objects.hash(name, type, timeout);
  }

  @Override
  public String toString() {
    return name;
  }
}
