package org.apache.xtable.engine.spi;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.util.Objects;
import org.apache.xtable.engine.api.TableFormat;
import org.apache.xtable.engine.api.support.RecentMap;
import org.apache.xtable.engine.hold.Holds;
import org.apache.xtable.engine.model.Position;
import org.apache.xtable.engine.storage.io.MalformedException;
import org.jspecify.annotations.Nullable;

/** The source version that a mirror commit equals. It is stored in that commit and nowhere else. */
public final class Cursor {
  /** The property under which each format stores the cursor. */
  public static final String KEY = "xtable.cursor";

  /** The property that shows the source version to people who read a mirror's history. */
  public static final String SOURCE_VERSION_KEY = "xtable.sourceVersion";

  /** The property that marks a mirror as written by Apache XTable. */
  public static final String APACHE_XTABLE_KEY = "XTABLE_METADATA";

  private static final int FORMAT_VERSION = 2;
  private static final String GENERATION = "generation";

  /** By their text. A sync reads back the cursor that the one before it wrote. */
  private static final RecentMap<String, Cursor> RECENT = new RecentMap<>(64);

  private final TableFormat sourceFormat;
  private final Position position;
  private final MirrorSettings settings;
  private final long generation;

  /** The original text of a cursor in an earlier format, so that a copy still reads as outdated. */
  private final @Nullable String outdatedText;

  public Cursor(TableFormat sourceFormat, Position position, MirrorSettings settings) {
    this(sourceFormat, position, settings, 0, null);
  }

  private Cursor(
      TableFormat sourceFormat,
      Position position,
      MirrorSettings settings,
      long generation,
      @Nullable String outdatedText) {
    this.generation = generation;
    this.sourceFormat = sourceFormat;
    this.position = position;
    this.settings = settings;
    this.outdatedText = outdatedText;
  }

  public static Cursor parse(String text) {
    Cursor cursor = RECENT.get(text).orElseGet(() -> read(text));
    RECENT.put(text, cursor);
    return cursor;
  }

  private static Cursor read(String text) {
    JsonNode json = Json.parse(text);
    int formatVersion = Json.required(json, "formatVersion").asInt();
    if (formatVersion > FORMAT_VERSION) {
      throw Holds.NEWER_MIRROR.held(formatVersion);
    }
    String format = Json.required(json, "sourceFormat").asText();
    JsonNode settings = Json.required(json, "settings");
    return new Cursor(
        MalformedException.parsing(null, () -> TableFormat.valueOf(format)),
        new Position(
            Json.required(json, "identity").asText(),
            Json.required(json, "position").asText(),
            Json.required(json, "sourceVersion").asText(),
            json.path("seenAt").asLong()),
        formatVersion == 1
            ? MirrorSettings.ofFormat1(settings.asText())
            : new MirrorSettings(settings),
        json.path(GENERATION).asLong(),
        formatVersion < FORMAT_VERSION ? text : null);
  }

  public String toJson() {
    if (outdatedText != null) {
      return outdatedText;
    }
    ObjectNode json =
        Json.object()
            .put("formatVersion", FORMAT_VERSION)
            .put("sourceFormat", sourceFormat.name())
            .put("identity", position.identity())
            .put("position", position.token())
            .put("sourceVersion", position.version())
            .put("seenAt", position.seenAt())
            .set("settings", settings.toJson());
    String text = Json.write(generation == 0 ? json : json.put(GENERATION, generation));
    RECENT.put(text, this);
    return text;
  }

  public Position position() {
    return position;
  }

  public TableFormat sourceFormat() {
    return sourceFormat;
  }

  public MirrorSettings settings() {
    return settings;
  }

  /** Counts the mirror's commits since side files were first allowed. 0 if they never were. */
  public long generation() {
    return generation;
  }

  public Cursor withGeneration(long number) {
    return new Cursor(sourceFormat, position, settings, number, outdatedText);
  }

  /** Whether an earlier release wrote the mirror, whose entries and schema may then be wrong. */
  public boolean isOutdated() {
    return outdatedText != null;
  }

  /** A copy that counts as outdated, which makes the next sync restate a damaged mirror. */
  public Cursor asOutdated() {
    return new Cursor(sourceFormat, position, settings, generation, toJson());
  }

  /** Whether both come from the same table, at whatever versions. */
  public boolean hasSourceOf(Cursor other) {
    return sourceFormat == other.sourceFormat
        && position.identity().equals(other.position.identity());
  }

  @Override
  public boolean equals(@Nullable Object other) {
    if (!(other instanceof Cursor)) {
      return false;
    }
    Cursor that = (Cursor) other;
    return sourceFormat == that.sourceFormat
        && position.equals(that.position)
        && settings.equals(that.settings)
        && generation == that.generation
        && isOutdated() == that.isOutdated();
  }

  @Override
  public int hashCode() {
    return Objects.hash(sourceFormat, position, settings);
  }
}
