package org.apache.xtable.engine.catalog;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.google.auto.value.AutoValue;
import java.util.List;
import java.util.Optional;
import org.apache.xtable.engine.api.CatalogSpec;
import org.apache.xtable.engine.api.Publication;
import org.apache.xtable.engine.api.TableFormat;
import org.apache.xtable.engine.spi.Json;

/** A name that a mirror was published under. It holds nothing of the catalog but its name. */
@AutoValue
abstract class RecordedEntry {
  static RecordedEntry of(Publication entry, String location, List<String> source) {
    return new AutoValue_RecordedEntry(
        entry.catalog().name(),
        entry.namespace(),
        entry.table(),
        location,
        entry.template(),
        entry.template().isPresent() ? List.copyOf(source) : List.of());
  }

  static RecordedEntry fromJson(JsonNode json) {
    return new AutoValue_RecordedEntry(
        Json.required(json, "catalog").asText(),
        Json.requiredTexts(json, "namespace"),
        Json.required(json, "table").asText(),
        Json.required(json, "location").asText(),
        Optional.ofNullable(json.path("template").textValue()),
        json.has("source") ? Json.requiredTexts(json, "source") : List.of());
  }

  abstract String catalog();

  abstract List<String> namespace();

  abstract String table();

  /** The folder that the mirror was in. */
  abstract String location();

  abstract Optional<String> template();

  /** The source's name that filled the template, without its catalog. Empty for a path. */
  abstract List<String> source();

  ObjectNode toJson() {
    ObjectNode json = Json.object().put("catalog", catalog());
    namespace().forEach(json.putArray("namespace")::add);
    json.put("table", table()).put("location", location());
    template().ifPresent(text -> json.put("template", text));
    if (!source().isEmpty()) {
      source().forEach(json.putArray("source")::add);
    }
    return json;
  }

  boolean isNamedAs(Publication entry) {
    return catalog().equalsIgnoreCase(entry.catalog().name())
        && namespace().equals(entry.namespace())
        && table().equals(entry.table());
  }

  Publication in(CatalogSpec catalog, TableFormat format) {
    return Publication.of(format, catalog, namespace(), table());
  }

  @Override
  public final String toString() {
    return catalog() + "." + String.join(".", namespace()) + "." + table();
  }
}
