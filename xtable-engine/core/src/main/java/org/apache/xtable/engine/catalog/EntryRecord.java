package org.apache.xtable.engine.catalog;

import static java.util.stream.Collectors.toList;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import org.apache.xtable.engine.api.TableFormat;
import org.apache.xtable.engine.model.Location;
import org.apache.xtable.engine.spi.Json;
import org.apache.xtable.engine.spi.TableContext;
import org.apache.xtable.engine.storage.Storage;
import org.apache.xtable.engine.storage.io.Content;
import org.apache.xtable.engine.storage.io.MalformedException;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The file that lists a mirror's entries. It lies beside the mirror's folder, so that it moves with
 * the table and outlasts a rebuild. It only says where to look: the catalog proves whose an entry
 * is.
 */
final class EntryRecord {
  private static final Logger LOG = LoggerFactory.getLogger(EntryRecord.class);

  private final Storage storage;
  private final Location file;

  EntryRecord(TableContext table, TableFormat format) {
    this.storage = table.storage();
    this.file =
        table.mirrorRoot().child(".xtable-entries-" + format.name().toLowerCase(Locale.ROOT));
  }

  /** Empty if there is no file. A damaged one lists nothing. */
  Optional<List<RecordedEntry>> read() {
    return storage.readText(file).map(this::parse);
  }

  private List<RecordedEntry> parse(String text) {
    try {
      JsonNode entries = Json.required(Json.parse(text), "entries");
      return entries.valueStream().map(RecordedEntry::fromJson).collect(toList());
    } catch (MalformedException e) {
      LOG.warn("{} is damaged, so the catalog entries that it listed are forgotten", file);
      return List.of();
    }
  }

  /** Of two drivers that race, one may lose its names. Its next sync adds them again. */
  void write(List<RecordedEntry> entries) {
    if (entries.isEmpty()) {
      storage.delete(file);
      return;
    }
    ObjectNode json = Json.object();
    entries.stream().map(RecordedEntry::toJson).forEach(json.putArray("entries")::add);
    storage.replace(file, Content.of(Json.write(json)));
  }
}
