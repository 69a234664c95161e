package org.apache.xtable.engine.format.hudi.table;

import static java.util.stream.Collectors.toList;
import static org.apache.xtable.engine.format.hudi.table.CommitFile.EXTRA;
import static org.apache.xtable.engine.format.hudi.table.CommitFile.OPERATION;
import static org.apache.xtable.engine.format.hudi.table.CommitFile.REPLACED;
import static org.apache.xtable.engine.format.hudi.table.CommitFile.WRITES;

import com.fasterxml.jackson.core.JsonGenerator;
import java.io.IOException;
import java.io.OutputStream;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.apache.avro.generic.GenericData;
import org.apache.avro.generic.GenericRecord;
import org.apache.avro.generic.GenericRecordBuilder;
import org.apache.hudi.avro.model.HoodieCommitMetadata;
import org.apache.hudi.avro.model.HoodieReplaceCommitMetadata;
import org.apache.hudi.avro.model.HoodieWriteStat;
import org.apache.xtable.engine.spi.Json;
import org.apache.xtable.engine.storage.io.BorrowedOutput;
import org.apache.xtable.engine.storage.io.Content;
import org.jspecify.annotations.Nullable;

/** Writes a commit's file, which is a replace commit's if it replaces any file group. */
public final class CommitEncoding {
  private static final String COMPACTED = "compacted";

  private final String operation;
  private final Map<String, String> extra;

  /** By partition, the fields of a {@code HoodieWriteStat} for each new file. */
  private final Map<String, List<Map<String, Object>>> writes = new HashMap<>();

  private @Nullable Map<String, Collection<String>> replaced;

  public CommitEncoding(String operation, Map<String, String> extra) {
    this.operation = operation;
    this.extra = extra;
  }

  public void addWrite(FileGroup group, String path, long rows, long size) {
    Map<String, Object> write = new LinkedHashMap<>();
    write.put("fileId", group.id());
    write.put("path", path);
    write.put("prevCommit", "null");
    write.put("numWrites", rows);
    write.put("totalWriteBytes", size);
    write.put("partitionPath", group.folder());
    write.put("numInserts", rows);
    write.put("fileSizeInBytes", size);
    writes.computeIfAbsent(group.folder(), folder -> new ArrayList<>()).add(write);
  }

  public void replace(NamesByFolder groupIds) {
    replaced = groupIds.isEmpty() ? null : groupIds.asMap((folder, ids) -> ids);
  }

  public Content content(boolean asAvro) {
    return asAvro ? AvroFiles.of(toAvro()) : this::writeJson;
  }

  private GenericRecord toAvro() {
    Map<String, List<GenericRecord>> records = new HashMap<>();
    writes.forEach(
        (folder, all) ->
            records.put(folder, all.stream().map(CommitEncoding::toAvro).collect(toList())));
    GenericRecordBuilder builder =
        replaced == null
            ? new GenericRecordBuilder(HoodieCommitMetadata.getClassSchema())
            : new GenericRecordBuilder(HoodieReplaceCommitMetadata.getClassSchema())
                .set(REPLACED, replaced);
    builder.set(WRITES, records).set(EXTRA, extra).set(OPERATION, operation);
    return builder.set(COMPACTED, operation.equals("COMPACT")).build();
  }

  private static GenericRecord toAvro(Map<String, Object> write) {
    GenericRecord record = new GenericData.Record(HoodieWriteStat.getClassSchema());
    write.forEach(record::put);
    return record;
  }

  private void writeJson(OutputStream output) throws IOException {
    try (JsonGenerator json = Json.generator(new BorrowedOutput(output))) {
      json.writeStartObject();
      json.writeObjectFieldStart(WRITES);
      for (Map.Entry<String, List<Map<String, Object>>> folder : writes.entrySet()) {
        json.writeArrayFieldStart(folder.getKey());
        for (Map<String, Object> write : folder.getValue()) {
          json.writeStartObject();
          writeFields(write, json);
        }
        json.writeEndArray();
      }
      json.writeEndObject();
      json.writeBooleanField(COMPACTED, operation.equals("COMPACT"));
      json.writeObjectFieldStart(EXTRA);
      writeFields(extra, json);
      json.writeStringField(OPERATION, operation);
      if (replaced != null) {
        json.writeObjectFieldStart(REPLACED);
        for (Map.Entry<String, Collection<String>> folder : replaced.entrySet()) {
          json.writeArrayFieldStart(folder.getKey());
          for (String id : folder.getValue()) {
            json.writeString(id);
          }
          json.writeEndArray();
        }
        json.writeEndObject();
      }
      json.writeEndObject();
    }
  }

  /** Writes the fields of an object that has been started, and ends it. */
  private static void writeFields(Map<String, ?> fields, JsonGenerator json) throws IOException {
    for (Map.Entry<String, ?> field : fields.entrySet()) {
      if (field.getValue() instanceof Long) {
        json.writeNumberField(field.getKey(), (Long) field.getValue());
      } else {
        json.writeStringField(field.getKey(), (String) field.getValue());
      }
    }
    json.writeEndObject();
  }
}
