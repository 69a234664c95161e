package org.apache.xtable.spark.settings;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import org.apache.hadoop.conf.Configuration;
import org.apache.xtable.engine.api.TableFormat;
import org.apache.xtable.spark.table.TableAddress;
import org.jspecify.annotations.Nullable;

/** The {@code spark.xtable.*} settings of one session. Reading them never fails. */
public final class JobSettings {
  /** A table's key cannot be one of these, because the job's own settings start with them. */
  private static final List<String> RESERVED_KEYS =
      Arrays.asList("sync", "catalog", "publish", "config");

  private final SettingGroup job = new SettingGroup();
  private final CatalogSettings catalogs = new CatalogSettings();
  private final Map<String, SettingGroup> byKey = new TreeMap<>();
  private final Map<String, String> unusableKeys = new HashMap<>();
  private final List<Declaration> declarations = new ArrayList<>();
  private final List<Declaration> exclusions = new ArrayList<>();
  private final Set<String> declared = new HashSet<>();
  private final Set<String> problems = new LinkedHashSet<>();

  /**
   * Takes any Spark configuration, and ignores the keys that are not ours.
   *
   * @param hadoop asked only if a dataset file has to be read
   */
  public JobSettings(Map<String, String> configuration, Supplier<Configuration> hadoop) {
    List<String> unknown = new ArrayList<>();
    for (Map.Entry<String, String> entry : new TreeMap<>(configuration).entrySet()) {
      String key = entry.getKey().trim();
      if (!catalogs.add(key, entry.getValue()) && isOurs(key) && !add(key, entry.getValue())) {
        unknown.add(key);
      }
    }
    job.values().find(Settings.CONFIG).ifPresent(file -> declareTablesOf(file, hadoop));
    job.values().find(Settings.TABLES).ifPresent(entries -> entries.forEach(this::declare));
    checkKeys(unknown);
    byKey.forEach(this::checkPublications);
    for (Map.Entry<Setting<?>, String> error : job.errors().entrySet()) {
      String effect =
          error.getKey().appliesToTable()
              ? " Tables that rely on it are not mirrored."
              : " The default applies.";
      problems.add(error.getValue() + effect);
    }
    unknown.forEach(this::reportUnknown);
  }

  public static boolean isOurs(String key) {
    return key.trim().regionMatches(true, 0, Settings.PREFIX, 0, Settings.PREFIX.length());
  }

  private boolean add(String origin, String text) {
    String name = origin.substring(Settings.PREFIX.length());
    Optional<Setting<?>> ofJob = Settings.named(name, Settings.ofJob());
    if (ofJob.isPresent()) {
      job.add(ofJob.get(), text, origin);
      return true;
    }
    int dot = endOfKey(name);
    Optional<Setting<?>> ofTable = Settings.named(name.substring(dot + 1), Settings.ofTable());
    if (dot < 1 || !ofTable.isPresent()) {
      return false;
    }
    byKey
        .computeIfAbsent(lowerCase(name.substring(0, dot)), key -> new SettingGroup())
        .add(ofTable.get(), text, origin);
    return true;
  }

  private void declareTablesOf(String file, Supplier<Configuration> hadoop) {
    try {
      DatasetFile.read(file, hadoop.get()).forEach(this::declare);
    } catch (RuntimeException e) {
      problems.add(
          Settings.PREFIX + "config: " + e.getMessage() + " The file's tables are not mirrored.");
    }
  }

  /** Where a table's key ends and the name of its setting begins. Either may hold dots. */
  private static int endOfKey(String name) {
    int last = name.lastIndexOf('.');
    int before = name.lastIndexOf('.', last - 1);
    return before > 0 && name.substring(before + 1, last).equalsIgnoreCase("publish")
        ? before
        : last;
  }

  private void declare(String entry) {
    boolean isExclusion = entry.startsWith("!");
    String text = entry.substring(isExclusion ? 1 : 0).trim();
    try {
      TableAddress address = Parsers.parse(Parsers::address, text, Settings.PREFIX + "tables");
      String key = lowerCase(address.lastPart());
      boolean bare = address.name().filter(name -> name.parts().size() == 1).isPresent();
      Declaration table =
          new Declaration(
              key,
              bare ? addressBehind(text, key) : address,
              SettingValues.NONE,
              SettingValues.NONE);
      if (isExclusion) {
        exclusions.add(table);
      } else {
        declare(table);
      }
    } catch (InvalidSettingException e) {
      problems.add(
          e.getMessage()
              + (isExclusion ? " That entry leaves nothing out." : " That entry is not mirrored."));
    }
  }

  private void declare(Declaration declaration) {
    if (declared.add(
        declaration.key() + " " + declaration.address().toString().replaceFirst("/+$", ""))) {
      declarations.add(declaration);
    }
  }

  private TableAddress addressBehind(String entry, String key) {
    SettingValues values = group(key).values();
    if (values.has(Settings.BASE_PATH) == values.has(Settings.SOURCE_TABLE)) {
      throw new InvalidSettingException(
          String.format(
              "%1$stables: '%2$s' is a bare key, so it needs exactly one of %1$s%2$s.basePath and"
                  + " %1$s%2$s.sourceTable. Or list a path, or a name with its database.",
              Settings.PREFIX, entry));
    }
    return values.get(values.has(Settings.BASE_PATH) ? Settings.BASE_PATH : Settings.SOURCE_TABLE);
  }

  private void checkKeys(List<String> unknown) {
    boolean hasPattern = declarations.stream().anyMatch(entry -> entry.address().isPattern());
    for (Map.Entry<String, SettingGroup> group : byKey.entrySet()) {
      String key = group.getKey();
      List<TableAddress> tables = addressesOf(key);
      if (!tables.isEmpty() || hasPattern) {
        Optional<String> reason = whyUnusable(key, group.getValue(), tables);
        if (reason.isPresent()) {
          unusableKeys.put(key, reason.get());
          problems.add(reason.get() + " Until then, '" + key + "' is not mirrored.");
        }
      } else if (!listsBareKey(key)) {
        unknown.addAll(group.getValue().origins());
      }
    }
  }

  /** Reports a table that publishes a mirror it does not have. A job-wide default may do so. */
  private void checkPublications(String key, SettingGroup group) {
    Optional<Set<TableFormat>> targets =
        job.values().overriddenBy(group.values()).find(Settings.TARGETS);
    for (TableFormat format : Settings.mirrorFormats()) {
      boolean namesEntry = !group.values().entriesOf(format).isEmpty();
      if (namesEntry && targets.isPresent() && !targets.get().contains(format)) {
        problems.add(
            String.format(
                "%1$s%2$s.%3$s has no effect, because '%2$s' has no %4$s mirror. Add %4$s to %1$s%2$s.targets.",
                Settings.PREFIX, key, Settings.publish(format).name(), format));
      }
    }
  }

  private boolean listsBareKey(String key) {
    return job.values().find(Settings.TABLES).orElse(Collections.emptyList()).stream()
        .anyMatch(entry -> entry.replaceFirst("^!\\s*", "").equalsIgnoreCase(key));
  }

  private List<TableAddress> addressesOf(String key) {
    return declarations.stream()
        .filter(entry -> entry.key().equals(key))
        .map(Declaration::address)
        .collect(Collectors.toList());
  }

  private static Optional<String> whyUnusable(
      String key, SettingGroup group, List<TableAddress> tables) {
    String settings = "The settings under " + Settings.PREFIX + key;
    String remedy =
        " List a bare key of your choice in spark.xtable.tables, give it a basePath or"
            + " sourceTable, and move the settings under it.";
    if (tables.size() > 1) {
      return Optional.of(settings + " could belong to any of " + tables + "." + remedy);
    }
    if (RESERVED_KEYS.contains(key)) {
      return Optional.of(settings + " use a reserved word as a table's key." + remedy);
    }
    if (group.values().get(Settings.SWEEP) && tables.stream().allMatch(TableAddress::isPattern)) {
      return Optional.of(
          settings + " ask for a sweep, which needs one table and not a pattern. List the table.");
    }
    return group.errors().values().stream().findFirst().map(error -> error + " Correct it.");
  }

  private void reportUnknown(String origin) {
    String typed = origin.substring(Settings.PREFIX.length());
    List<String> known = Settings.ofJob().stream().map(Setting::name).collect(Collectors.toList());
    Set<String> keys = declarations.stream().map(Declaration::key).collect(Collectors.toSet());
    int dot = endOfKey(typed);
    boolean endsInTableSetting =
        dot > 0 && Settings.named(typed.substring(dot + 1), Settings.ofTable()).isPresent();
    if (dot > 0 && !endsInTableSetting && !RESERVED_KEYS.contains(typed.substring(0, dot))) {
      keys.add(typed.substring(0, dot));
    }
    for (String key : keys) {
      Settings.ofTable().forEach(setting -> known.add(key + "." + setting.name()));
    }
    known.replaceAll(name -> Settings.PREFIX + name);
    String mistake =
        endsInTableSetting
            ? " has no effect, because no table in spark.xtable.tables has that key. "
            : " is not a setting, and has no effect. ";
    problems.add(origin + mistake + Spelling.suggest(origin, known));
  }

  private SettingGroup group(String key) {
    return byKey.getOrDefault(key, new SettingGroup());
  }

  private static String lowerCase(String key) {
    return key.toLowerCase(Locale.ROOT);
  }

  /** Each mistake in the settings, with its effect and its remedy. */
  public Collection<String> problems() {
    return problems;
  }

  /** The value of a job's setting that has a default. */
  public <T> T get(Setting<T> setting) {
    return job.values().get(setting);
  }

  /** Whether the job gives a value, as opposed to leaving the default. */
  public boolean has(Setting<?> setting) {
    return job.values().has(setting);
  }

  public CatalogSettings catalogs() {
    return catalogs;
  }

  public List<Declaration> declarations() {
    return declarations;
  }

  /** The entries with a leading {@code !}. */
  public List<Declaration> exclusions() {
    return exclusions;
  }

  /** The table that a bare key stands for. */
  public Optional<TableAddress> addressOfKey(String key) {
    return addressesOf(lowerCase(key)).stream()
        .filter(address -> !address.isPattern())
        .findFirst()
        .filter(address -> listsBareKey(key));
  }

  /** The tables with {@code sweep=true}. */
  public List<TableAddress> sweptTables() {
    return declarations.stream()
        .filter(entry -> !entry.address().isPattern())
        .filter(
            entry ->
                defaultsOf(entry)
                    .overriddenBy(entry.own())
                    .overriddenBy(group(entry.key()).values())
                    .get(Settings.SWEEP))
        .map(Declaration::address)
        .collect(Collectors.toList());
  }

  /**
   * The settings of one table, but for its properties.
   *
   * @throws InvalidSettingException if the settings under its key are bad
   */
  public TableSettings ofTable(
      @Nullable Declaration declaration, String lastPart, SettingValues overrides) {
    if (declaration == null) {
      return TableSettings.of(job.values(), job.errors(), SettingValues.NONE, overrides);
    }
    SettingValues own = declaration.own().overriddenBy(usableValues(declaration.key()));
    // If another entry declares this key, the settings under it are for that entry's table.
    if (declaration.address().isPattern() && addressesOf(lowerCase(lastPart)).isEmpty()) {
      own = own.overriddenBy(usableValues(lowerCase(lastPart)));
    }
    return TableSettings.of(defaultsOf(declaration), job.errors(), own, overrides);
  }

  private SettingValues defaultsOf(Declaration declaration) {
    return declaration.shared().overriddenBy(job.values());
  }

  private SettingValues usableValues(String key) {
    String reason = unusableKeys.get(key);
    if (reason != null) {
      throw new InvalidSettingException(reason);
    }
    return group(key).values();
  }

  /** Whether the job's settings make a declared table, or the tables of a pattern, Parquet. */
  public boolean isSetToParquet(Declaration declaration) {
    return isSetToParquet(declaration, declaration.key());
  }

  /** The same for one of a pattern's tables, which may have settings under its own name. */
  public boolean isSetToParquet(Declaration declaration, String lastPart) {
    return !unusableKeys.containsKey(declaration.key())
        && !unusableKeys.containsKey(lowerCase(lastPart))
        && ofTable(declaration, lastPart, SettingValues.NONE)
            .values()
            .find(Settings.SOURCE_FORMAT)
            .equals(Optional.of(TableFormat.PARQUET));
  }
}
